import assert from "node:assert/strict";
import * as binary from "../../../../ops/tf/math/binary.ts";
import * as tf from "../../../../ops/tf/mod.ts";
import * as unary from "../../../../ops/tf/math/unary.ts";
import { inferError, inferOk } from "../../variants.ts";

Deno.test("every op is exported under its own name", () => {
  for (const [name, op] of Object.entries(tf)) assert.equal(op.name, name);
});

Deno.test("functions of one element keep the shape", () => {
  const { IdentityN, ...ops } = unary;
  for (const op of Object.values(ops)) {
    for (const shape of ["[N, C]", "[2, 3]", "?"]) inferOk(op, [shape], {}, shape);
    inferError(op, [], {}, /input 0 is missing/);
  }
  inferOk(IdentityN, ["[N]", "[1] = H"], { T: ["float32", "int64"] }, ["[N]", "[1] = H"]);
  inferError(tf.Softmax, ["[]"], {}, /at least 1/);
});

Deno.test("ops of two inputs broadcast, or need one shape", () => {
  const { Select: _, SelectV2: __, ...ops } = binary;
  for (const op of Object.values(ops)) {
    inferOk(op, ["[N, 3]", "[N, C]"], {}, "[N, 3]");
    inferOk(op, ["?", "?"], {}, "?");
    inferError(op, ["[2, 3]", "[2, 4]"], {}, /must match/);
    if (/Grad$|^AddN|^Accumulate|^Approximate|^Clip|^Betainc/.test(op.name)) {
      inferError(op, ["[2, 3]", "[1, 3]"], {}, /must match/);
    } else inferOk(op, ["[2, 1]", "[3]"], {}, "[2, 3]");
  }
});

Deno.test("each division rounds its own way", () => {
  const operands = ["int32[2] = -7, H", "int32[] = 2"];
  inferOk(tf.FloorDiv, operands, {}, "[2] = -4, floor(H/2)");
  inferOk(tf.FloorMod, operands, {}, "[2] = 1, mod(H, 2)");
  for (const op of [tf.Div, tf.TruncateDiv]) inferOk(op, operands, {}, "[2] = -3, floor(H/2)");
  for (const op of [tf.Mod, tf.TruncateMod]) inferOk(op, operands, {}, "[2] = -1, mod(H, 2)");
  inferOk(tf.FloorDiv, ["float32[] = -7", "float32[] = 2"], {}, "[] = -4");
  inferOk(tf.FloorMod, ["float32[] = -7", "float32[] = 2"], {}, "[] = 1");
});

Deno.test("Equal may give one boolean for shapes that do not broadcast", () => {
  const lenient = { incompatible_shape_error: false };
  inferOk(tf.Equal, ["[N, L]", "[]"], lenient, "bool[N, L]");
  inferOk(tf.Equal, ["[2]", "[3]"], lenient, "bool[]");
  inferOk(tf.NotEqual, ["[N]", "[3]"], lenient, "bool?");
});

Deno.test("Select picks whole, by row or by element", () => {
  inferOk(tf.Select, ["bool[]", "[N, 3]", "[2, C]"], {}, "[2, 3]");
  inferOk(
    tf.Select,
    ["bool[2] = 1, 0", "[2, 2] = 1, 2, 3, 4", "[2, 2] = 5, 6, 7, 8"],
    {},
    "[2, 2] = 1, 2, 7, 8",
  );
  inferOk(tf.Select, ["bool[N, C]", "?", "?"], {}, "float32[N, C]");
  inferOk(tf.Select, ["bool[N]", "?", "?"], {}, "?");
  inferError(tf.Select, ["bool[3]", "[2, 3]", "[2, 3]"], {}, /for each row/);
  inferOk(tf.SelectV2, ["bool[3]", "[2, 1]", "[]"], {}, "[2, 3]");
});

Deno.test("ClipByValue takes scalar bounds, and clips sizes", () => {
  inferOk(tf.ClipByValue, ["[2] = H, 1", "[] = 2", "[] = 8"], {}, "[2] = max(min(H, 8), 2), 2");
});

Deno.test("casts and complex parts change the type", () => {
  inferOk(tf.Cast, ["int32[1] = H"], { DstT: "int64" }, "int64[1] = H");
  inferOk(tf.Complex, ["[N, 1]", "[C]"], {}, "complex64[N, C]");
  for (const op of [tf.Real, tf.Imag, tf.Angle, tf.ComplexAbs]) {
    inferOk(op, ["complex64[N]"], {}, "float32[N]");
  }
});

Deno.test("Bitcast adds or takes away a last axis", () => {
  inferOk(tf.Bitcast, ["[N]"], { type: "uint8" }, "uint8[N, 4]");
  inferOk(tf.Bitcast, ["[3, 2]"], { type: "complex64" }, "complex64[3]");
  inferOk(tf.Bitcast, ["?"], { type: "int64" }, "int64?");
  inferError(
    tf.Bitcast,
    ["[3]"],
    { type: "int64" },
    /one element of int64 \(input 0, axis 0\): expected 2, got 3/,
  );
});

Deno.test("quantization needs one range, or one for each slice", () => {
  inferOk(tf.QuantizeV2, ["[N, C]", "[]", "[]"], { T: "qint8" }, ["qint8[N, C]", "float32[]", "float32[]"]);
  inferOk(tf.QuantizeV2, ["[2, 3]", "[3]", "[3]"], { axis: 1 }, ["[2, 3]", "[3]", "[3]"]);
  inferOk(tf.Dequantize, ["quint8?", "[]", "[]"], {}, "float32?");
  inferOk(tf.Requantize, ["qint32[N]"], {}, ["quint8[N]", "float32[]", "float32[]"]);
  inferOk(tf.FakeQuantWithMinMaxVarsPerChannel, ["[N, C]", "[3]", "[3]"], {}, "[N, 3]");
  inferError(tf.Dequantize, ["quint8[2, 3]", "[2]", "[2]"], { axis: 1 }, /for each slice/);
  inferError(tf.FakeQuantWithMinMaxVars, ["[N]", "[2]", "[2]"], {}, /wrong rank.*: expected 0/);
});
