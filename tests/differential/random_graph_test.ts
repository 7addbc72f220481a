import assert from "node:assert/strict";
import { compareWithRuntime, isTolerated } from "./compare.ts";
import { createRandomGraph } from "./random_graph.ts";

const SEEDS = 80;

Deno.test("formulas and bound sizes agree with onnxruntime on random graphs", async () => {
  let total = 0;
  for (let seed = 0; seed < SEEDS; seed++) {
    const { bytes, bindings, text } = createRandomGraph(seed),
      { mismatches, runs } = await compareWithRuntime(bytes, bindings);
    assert.deepEqual(mismatches.filter((mismatch) => !isTolerated(mismatch)), [], `seed ${seed}:\n${text}`);
    total += runs;
  }
  assert(total > 3 * SEEDS, `only ${total} runs were compared`);
});
