/** Scores the corpus in the directory that the first argument names, and fails where a suite is below its minimum. */

import { spawnSync } from "node:child_process";
import { join } from "node:path";
import process from "node:process";

/** Each figure as its numerator and its denominator in the scorer's tally. */
const FIGURES = {
  exact: ["exact", "tensors"],
  dynamic: ["dynamicExact", "dynamic"],
  exactOnceBound: ["boundExact", "bindings"],
  invalidCaught: ["invalidCaught", "invalid"],
  badBindingsCaught: ["rejectedCaught", "rejected"],
  recognised: ["recognised", "pairs"],
} as const;

/** Minimum percentages by suite. A figure that is not listed must be 100. */
const MINIMUMS: Record<string, Partial<Record<keyof typeof FIGURES, number>>> = {
  "algebra.json": {},
  "keras-models": {},
  "onnx-backend.jsonl.gz": {},
  "onnx-reports.jsonl.gz": {},
  "tf-models": {},
  "tf-ops.jsonl.gz": {},
  "torch-models": {},
  "tflite-models": {},
  "openvino-models": {},
  // The remaining dimensions have no integer formula: they depend on data, on float rounding or on a varying rank.
  "onnx-ops.jsonl.gz": { exact: 99.5, dynamic: 98 },
  "torch-ops.jsonl.gz": { exact: 99.3, dynamic: 99.2 },
  "onnx-models": { exact: 98.5, dynamic: 95.8 },
  "user-reports.jsonl.gz": { exact: 97.9, dynamic: 95.6 },
};

const sharedDirectory = process.argv[2]!;

for (const [suite, minimums] of Object.entries(MINIMUMS)) {
  const scorer = join(sharedDirectory, "tools/score.ts"), path = join(sharedDirectory, "corpus", suite);
  const { status, stdout } = spawnSync(process.execPath, ["run", "-A", scorer, "--json", path], {
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  });
  const tally: Record<string, number | undefined> = JSON.parse(stdout);
  const failures = status === 0 ? [] : [`wrong ${tally.wrong}, refused ${tally.refused}`];
  const figures = Object.entries(FIGURES).flatMap(([name, [numerator, denominator]]) => {
    const count = tally[numerator] ?? 0, total = tally[denominator] ?? 0;
    const minimum = minimums[name as keyof typeof FIGURES] ?? 100;
    if (100 * count < minimum * total) failures.push(`${name} is below ${minimum}%`);
    return total > 0 ? [`${name} ${count}/${total}`] : [];
  });
  console.log(`${suite}: ${figures.join(", ")}`);
  for (const failure of failures) console.error(`${suite}: ${failure}`);
  if (failures.length > 0) process.exitCode = 1;
}
