/**
 * Each feature beside reading and inferring, on a small and a large model. For models of your own:
 * `deno task bench tests/bench/features_bench.ts -- MODEL...`
 */

import { readFileSync } from "node:fs";
import { annotate, cost, explain, infer, readModel, render, solve, toCode, validSizes } from "../../mod.ts";
import { decoder } from "./models.ts";

const MODELS = Deno.args.length > 0 ? Deno.args.map((path) => [path, readFileSync(path)]) : [
  ["U-Net", readFileSync(new URL("../../examples/unet.onnx", import.meta.url))],
  ["decoder", decoder(190)],
];

const getLastOutputName = ({ graph }) => graph.outputs.at(-1).name;
const FORMATS = ["text", "markdown", "latex", "mermaid", "html"];

const FEATURES = {
  json: (shapes) => JSON.stringify(shapes),
  ...Object.fromEntries(FORMATS.map((format) => [format, (shapes) => render(shapes, { format })])),
  code: (shapes) => toCode(shapes, { language: "typescript" }),
  valid: (shapes) => validSizes(shapes),
  solve: (shapes) =>
    solve(shapes, {
      [getLastOutputName(shapes)]: shapes.of(getLastOutputName(shapes)).dims.map((_, i) => i ? null : 8),
    }),
  explain: (shapes) => explain(shapes, getLastOutputName(shapes)),
  cost: (shapes) => cost(shapes),
  annotate: (shapes, bytes) => annotate(bytes, shapes),
};

for (const [group, bytes] of MODELS) {
  Deno.bench("read and infer", { group, baseline: true }, async () => void infer(await readModel(bytes)));
  // Analyses keep their work with the inference, so each run gets a new one.
  for (const [name, use] of Object.entries(FEATURES)) {
    Deno.bench(`and ${name}`, { group }, async () => void await use(infer(await readModel(bytes)), bytes));
  }
}
