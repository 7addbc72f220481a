import assert from "node:assert/strict";
import { checkCost, checkLargestSize, checkNearestSizes, checkSolution, checkValidSizes } from "./answers.ts";
import { compareWithRuntime, isTolerated } from "./compare.ts";
import { createRandomGraph } from "./random_graph.ts";

/** For a longer run: `SEEDS=0..1000 deno test -A tests/differential/answers_test.ts`. */
const [FIRST_SEED, END_SEED] = (Deno.env.get("SEEDS") ?? "0..8").split("..").map(Number);
/** Graphs that once failed: an empty operand of Concat, and an iteration number in the peak. */
const REGRESSION_SEEDS = [48, 130, 197, 243];
const SEEDS = [
  ...Array.from({ length: END_SEED - FIRST_SEED }, (_, i) => FIRST_SEED + i),
  ...REGRESSION_SEEDS,
];

/**
 * The inference does not know `flag`, so a dimension that it selects has no value. A branch that `isTolerated` would
 * excuse for refusing a window is taken not to run.
 */
function isDueToFlag({ kind, bindings }, inference) {
  if (!kind.endsWith("once bound")) return false;
  const { symbols, diagnostics } = inference.tryBind(bindings);
  return kind === "open once bound"
    ? symbols.some(({ name }) => name.startsWith("branch_"))
    : diagnostics.some(({ message }) => /^A branch fails.*window/.test(message));
}

Deno.test("on random graphs with If and Loop, every answer agrees with bind, and bind with onnxruntime", async () => {
  const failures = [];
  let runCount = 0;
  for (const seed of SEEDS) {
    const { bytes, bindings, text } = createRandomGraph(seed, { controlFlow: true });
    const { inference, mismatches, runs } = await compareWithRuntime(bytes, bindings, { flag: [seed % 2] });
    const empty = ["N", "H", "W"].map((symbol, i) => ({ ...bindings[i], [symbol]: 0 }));
    const output = inference.graph.outputs.at(-1).name;
    const disagreements = [
      ...mismatches.filter((mismatch) => !isTolerated(mismatch) && !isDueToFlag(mismatch, inference)).map((
        mismatch,
      ) => JSON.stringify(mismatch)),
      ...checkCost(inference, bindings[seed % bindings.length]),
      ...checkLargestSize(inference, bindings[seed % bindings.length]),
      ...checkValidSizes(inference, [...bindings, ...empty]),
      ...[bindings[seed % bindings.length], empty[seed % empty.length]].flatMap((point) => [
        ...checkNearestSizes(inference, point),
        ...checkSolution(inference, point, output),
      ]),
    ];
    if (disagreements.length > 0) failures.push(`seed ${seed}:\n${disagreements.join("\n")}\n${text}`);
    runCount += runs;
  }
  assert(failures.length === 0, failures.join("\n\n"));
  assert(runCount > SEEDS.length, `only ${runCount} runs were compared`);
});
