import * as onnx from "../../../../../ops/onnx/standard/mod.ts";
import { inferError, inferOk } from "../../../../support.ts";

Deno.test("losses need a label for each sample", () => {
  for (const op of [onnx.NegativeLogLikelihoodLoss, onnx.SoftmaxCrossEntropyLoss]) {
    inferOk(op, ["[N, C, T]", "[N, T]", "[C]"], { reduction: "none" }, "[N, T]");
    inferOk(op, ["?", "[4]"], { reduction: "none" }, "[4]");
    inferError(op, ["[4, 3]", "[5]"], {}, /a label/);
  }
  inferOk(onnx.SoftmaxCrossEntropyLoss, ["[4, 3]", "[4]"], {}, ["[]", "[4, 3]"]);
});
