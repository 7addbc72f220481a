import assert from "node:assert/strict";
import { Graph } from "../../../../lib/graph/mod.ts";
import { infer } from "../../../../lib/report/messages/mod.ts";
import * as onnx from "../../../../ops/onnx/standard/mod.ts";
import * as unary from "../../../../ops/onnx/standard/math/unary.ts";
import { assertTensor, inferError, inferOk } from "../../../support.ts";

Deno.test("every op is exported under its own name", () => {
  for (const [name, op] of Object.entries(onnx)) assert.equal(op.name, name.replace(/^ConcatV1$/, "Concat"));
});

Deno.test("functions of one element keep the shape", () => {
  const { PRelu: _, ...ops } = unary;
  for (const op of Object.values(ops)) {
    for (const shape of ["[N, C]", "[2, 3]", "?"]) inferOk(op, [shape], {}, shape);
    inferError(op, [], {}, /input 0 is missing/);
  }
  inferOk(onnx.IsNaN, ["[N]"], {}, "bool[N]");
});

Deno.test("ops of two inputs broadcast", () => {
  const numeric = "Add Sub Mul Div Mod Pow Sum Mean Min Max PRelu BitShift BitwiseAnd BitwiseOr BitwiseXor";
  const boolean = "Equal Less LessOrEqual Greater GreaterOrEqual And Or Xor";
  for (const [names, dtype] of [[numeric, "int32"], [boolean, "bool"]]) {
    for (const op of names.split(" ").map((name) => onnx[name])) {
      inferOk(op, ["int32[N, 1, C]", "int32[L, 1]"], {}, `${dtype}[N, L, C]`);
      inferOk(op, ["int32[2, 3]", "int32[]"], {}, `${dtype}[2, 3]`);
      inferOk(op, ["int32?", "int32[3]"], {}, `${dtype}?`);
      inferError(op, ["[2, 3]", "[2]"], {}, /must match or be 1/);
    }
  }
  inferError(onnx.Add, ["[2]"], {}, /input 1 is missing/);
  inferError(onnx.SwiGLU, ["[2, 3]", "[1, 3]"], {}, /must match/);
});

Deno.test("the softmaxes check their axis, whose default changed at opset 13", () => {
  inferOk(onnx.Softmax, ["[N]"], {}, "[N]");
  inferError(onnx.Softmax, ["[N]"], {}, /axis 1 is out of range/, { opset: 11 });
});

Deno.test("Dropout's mask is boolean from opset 10", () => {
  inferOk(onnx.Dropout, ["[N]"], {}, ["float32[N]", "bool[N]"]);
  inferOk(onnx.Dropout, ["[N]"], {}, ["float32[N]", "float32[N]"], { opset: 7 });
});

Deno.test("sizes go through arithmetic", () => {
  inferOk(onnx.Add, ["[2] = H, ?", "[] = 1"], {}, "[2] = H + 1, ?");
  inferOk(onnx.Mul, ["[2, 1] = H, 2", "[2] = W, 3"], {}, "[2, 2] = H*W, 3H, 2W, 6");
  inferOk(onnx.Pow, ["[2] = H, 3", "float32[] = 2"], {}, "int64[2] = H^2, 9");
  inferOk(onnx.Max, ["[] = H", "[] = 4", "[] = W"], {}, "[] = max(H, 4, W)");
  inferOk(onnx.Abs, ["[1] = H - 3"], {}, "[1] = max(H - 3, 3 - H)");
  inferOk(onnx.Sign, ["[2] = H + 1, -4"], {}, "[2] = 1, -1");
  inferOk(onnx.Clip, ["[1] = H", undefined, "[] = 8"], {}, "[1] = min(H, 8)");
  inferOk(onnx.Clip, ["float32[2] = -3, 9"], { min: 0, max: 6 }, "[2] = 0, 6");
  inferOk(onnx.BitShift, ["uint64[1] = H", "uint64[1] = 3"], { direction: "RIGHT" }, "[1] = floor(H/8)");
});

Deno.test("integer division truncates, and a remainder's sign follows fmod", () => {
  inferOk(onnx.Div, ["[4] = 7, -7, H, -H", "[4] = -2, 2, 2, 2"], {}, "[4] = -3, -3, floor(H/2), -floor(H/2)");
  inferOk(onnx.Mod, ["[3] = -7, 7, -H", "[3] = 3, -3, 8"], {}, "[3] = 2, -2, mod(-H, 8)");
  inferOk(onnx.Mod, ["[2] = -7, 7", "[2] = 3, -3"], { fmod: 1 }, "[2] = -1, 1");
  inferError(onnx.Div, ["[] = H", "[] = 0"], {}, /divided by 0/);
});

Deno.test("a quotient is right whatever the signs turn out to be", () => {
  const g = new Graph(), quotient = g.add(onnx.Div, [g.constant("A - 9"), g.constant("2B - 5")]);
  const [formula] = infer(g).info(quotient).values;
  for (let A = 0; A < 20; A++) {
    for (let B = 0; B < 6; B++) {
      assert.equal(formula.evaluate({ A, B }), Math.trunc((A - 9) / (2 * B - 5)) + 0);
    }
  }
});

Deno.test("integers wrap around", () => {
  inferOk(onnx.Add, ["[] = 9223372036854775807", "[] = 1"], {}, "[] = -9223372036854775808");
  inferOk(onnx.Mul, ["uint8[] = 16", "uint8[] = 17"], {}, "[] = 16");
  inferOk(onnx.Sub, ["uint8[] = 3", "uint8[] = 4"], {}, "[] = 255");
});

Deno.test("floats round as their type does", () => {
  inferOk(onnx.Sub, ["float32[] = 16777216", "float32[] = -1"], {}, "[] = 16777216");
  inferOk(onnx.Round, ["float32[3] = 0.5, 1.5, 2.5"], {}, "[3] = 0, 2, 2");
  inferOk(onnx.Pow, ["float32[1] = 2", "float32[1] = 5"], {}, "[1] = 32");
});

Deno.test("comparisons and logic are settled where the facts allow", () => {
  inferOk(onnx.Equal, ["[3] = H, -1, ?", "[] = -1"], {}, "bool[3] = 0, 1, ?");
  inferOk(onnx.Less, ["float32[2] = 1, 2.5", "float32[] = 2"], {}, "bool[2] = 1, 0");
  inferOk(onnx.Greater, ["float32[] = H", "float32[] = -0.5"], {}, "bool[] = 1");
  inferOk(onnx.And, ["bool[2] = 0, 1", "bool[2] = ?, ?"], {}, "bool[2] = 0, ?");
});

Deno.test("Where broadcasts three inputs and picks known elements", () => {
  inferOk(onnx.Where, ["bool[N, 1]", "int32[C]", "int32[]"], {}, "int32[N, C]");
  inferOk(onnx.Where, ["bool[2] = 1, 0", "[2] = H, W", "int64[2]"], {}, "[2] = H, ?");
  inferOk(onnx.Where, ["bool?", "[2]", "[2]"], {}, "?");
  inferError(onnx.Where, ["bool[3]", "[2]", "[2]"], {}, /must match or be 1/);
});

Deno.test("a choice by a comparison of sizes is a short formula", () => {
  const g = new Graph(), [H, W] = [g.constant("H"), g.constant("W")];
  const larger = g.add(onnx.Where, [g.add(onnx.Not, [g.add(onnx.Less, [H, W])]), H, W]);
  assertTensor(infer(g), larger, "[] = max(H, W)");
});
