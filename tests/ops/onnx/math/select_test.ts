import assert from "node:assert/strict";
import { Graph } from "../../../../lib/graph/mod.ts";
import { infer } from "../../../../lib/report/messages/mod.ts";
import { dim, TensorInfo } from "../../../../lib/rule/mod.ts";
import * as onnx from "../../../../ops/onnx/standard/mod.ts";
import { assertTensor, inferError, inferOk } from "../../../support.ts";

function assertAtMost(inference, bound) {
  const { max } = inference.symbols.findLast(({ kind }) => kind === "unknown");
  assert(max.is("==", dim(bound), inference.facts), `expected ${bound}, got ${max}`);
}

Deno.test("NonZero has a column for each element found", () => {
  assertAtMost(inferOk(onnx.NonZero, ["[H, W]"], {}, "int64[2, ?]"), "H*W");
  inferOk(onnx.NonZero, ["[2, 2] = 0, 5, 7, 0"], {}, "[2, 2] = 0, 1, 1, 0");
  inferOk(onnx.NonZero, ["[] = 3"], {}, "[1, 1] = 0");
  inferOk(onnx.NonZero, ["?"], {}, "[?, ?]");
});

Deno.test("NonZero finds every element of a tensor of ones", () => {
  const g = new Graph();
  const ones = g.add(onnx.ConstantOfShape, [g.constant(["S"])], { value: TensorInfo.constant([1]) });
  const found = g.add(onnx.NonZero, [ones]);
  assertTensor(infer(g), found, "int64[1, S]");
});

Deno.test("Compress keeps no more than both the axis and the condition have", () => {
  assertAtMost(inferOk(onnx.Compress, ["[N, C]", "bool[K]"], { axis: 0 }, "[?, C]"), "min(N, K)");
  inferOk(onnx.Compress, ["[2] = H, W", "bool[3] = 0, 1, 1"], {}, "[1] = W");
  inferOk(onnx.Compress, ["?", "bool[3]"], {}, "[?]");
  inferError(onnx.Compress, ["[N]", "bool[3]"], { axis: 1 }, /out of range/);
});

Deno.test("Unique's outputs share one count", () => {
  const outputs = ["[unique_1]", "int64[unique_1]", "int64[N*C]", "int64[unique_1]"];
  assertAtMost(inferOk(onnx.Unique, ["[N, C]"], {}, outputs), "N*C");
  inferOk(onnx.Unique, ["[N, C]"], { axis: 1 }, ["[N, ?]", "[?]", "[C]"]);
  inferOk(onnx.Unique, ["[3] = 4, 1, 4"], {}, "[2] = 1, 4");
  inferOk(onnx.Unique, ["[3] = 4, 1, 4"], { sorted: 0 }, "[2] = 4, 1");
  inferOk(onnx.Unique, ["?"], {}, "[?]");
  inferError(onnx.Unique, ["[N]"], { axis: 1 }, /out of range/);
});

Deno.test("TopK needs k to fit the axis", () => {
  inferOk(onnx.TopK, ["[N, C]", "[1] = min(C, 100)"], {}, ["[N, min(C, 100)]", "int64[N, min(C, 100)]"]);
  inferOk(onnx.TopK, ["[5, 3]"], { k: 2, axis: 0 }, "[2, 3]");
  inferOk(onnx.TopK, ["[N, C]", "int64[1]"], {}, "[N, ?]");
  inferOk(onnx.TopK, ["?", "[1] = 2"], {}, "?");
  inferError(onnx.TopK, ["[3]", "[1] = 4"], {}, /cannot exceed/);
});

Deno.test("NonMaxSuppression keeps a bounded number of boxes", () => {
  const inference = inferOk(
    onnx.NonMaxSuppression,
    ["[N, B, 4]", "[N, 2, B]", "[1] = 10"],
    {},
    "int64[?, 3]",
  );
  assertAtMost(inference, "2N*min(B, 10)");
  inferOk(onnx.NonMaxSuppression, ["?", "?"], {}, "[0, 3]");
  inferError(onnx.NonMaxSuppression, ["[1, 5, 4]", "[1, 2, 6]"], {}, /scores axis 2 must equal boxes axis 1/);
});
