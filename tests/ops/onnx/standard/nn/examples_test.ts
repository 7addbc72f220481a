import * as onnx from "../../../../../ops/onnx/standard/nn/mod.ts";
import { assertExamples } from "../../../hooks.ts";

Deno.test("each example gives a formula", () => {
  assertExamples(onnx);
});
