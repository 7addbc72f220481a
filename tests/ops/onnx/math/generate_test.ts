import { TensorInfo } from "../../../../lib/rule/mod.ts";
import * as onnx from "../../../../ops/onnx/standard/mod.ts";
import { inferError, inferOk } from "../../../support.ts";

Deno.test("Constant takes each form of value", () => {
  inferOk(onnx.Constant, [], { value: TensorInfo.constant([[1, 2]], "int32") }, "int32[1, 2] = 1, 2");
  inferOk(onnx.Constant, [], { value_int: 0 }, "int64[] = 0");
  inferOk(onnx.Constant, [], { value_ints: [-1, "N"] }, "int64[2] = -1, N");
  inferOk(onnx.Constant, [], { value_float: 0.5 }, "float32[] = 0.5");
  inferOk(onnx.Constant, [], { value_floats: [] }, "float32[0]");
  inferOk(onnx.Constant, [], { value_string: "" }, "string[]");
  inferOk(onnx.Constant, [], { value_strings: ["a", "b"] }, "string[2]");
  inferError(onnx.Constant, [], {}, /must be given/);
});

Deno.test("ConstantOfShape reads its shape from values", () => {
  inferOk(onnx.ConstantOfShape, ["[2] = N, ?"], {}, "float32[N, ?]");
  inferOk(onnx.ConstantOfShape, ["[1] = 2"], { value: TensorInfo.constant([1]) }, "int64[2] = 1, 1");
  inferOk(onnx.ConstantOfShape, ["int64[R]"], {}, "float32?");
  inferError(onnx.ConstantOfShape, ["[1] = -2"], {}, /negative/);
});

Deno.test("Range counts its steps in either direction", () => {
  inferOk(onnx.Range, ["[] = P", "[] = P + S", "[] = 1"], {}, "int64[S]");
  inferOk(onnx.Range, ["[] = 3", "[] = S", "[] = 2"], {}, "[max(ceil((S - 3)/2), 0)]");
  inferOk(onnx.Range, ["[] = 10", "[] = 4", "[] = -2"], {}, "[3] = 10, 8, 6");
  inferOk(onnx.Range, ["[] = 10", "[] = 4", "[] = 1"], {}, "[0]");
  inferOk(onnx.Range, ["int64?", "int64?", "int64?"], {}, "[?]");
  inferError(onnx.Range, ["[] = 0", "[] = 4", "[] = 0"], {}, /cannot be 0/);
  inferError(onnx.Range, ["[2] = 0, 1", "[] = 4", "[] = 1"], {}, /one element/);
});

Deno.test("a float Range divides in float64", () => {
  inferOk(onnx.Range, ["float32[] = 0", "float32[] = S", "float32[] = 0.5"], {}, "float32[2S]");
  inferOk(onnx.Range, ["float32[] = 0", "float32[] = 7", "float32[] = 0.7"], {}, "[11]");
  inferOk(onnx.Range, ["float32[] = 1", "float32[] = 4", "float32[] = 2"], {}, "[2] = 1, 3");
});

Deno.test("OneHot adds an axis", () => {
  inferOk(onnx.OneHot, ["int64[N, L]", "[] = D", "int32[2]"], { axis: 1 }, "int32[N, D, L]");
  inferOk(onnx.OneHot, ["int64[2]", "float32[1] = 3.5", "[2]"], {}, "[2, 3]");
  inferOk(onnx.OneHot, ["int64?", "[] = 3", "[2]"], {}, "?");
  inferError(onnx.OneHot, ["int64[2]", "[] = 3", "[3]"], {}, /values axis 0 must be 2/);
});

Deno.test("OneHot carries sizes, as the repeats of repeat_interleave need", () => {
  inferOk(onnx.OneHot, ["[1] = 1", "[] = 3", "[2] = 1, N"], {}, "[1, 3] = 1, N, 1");
  inferOk(onnx.OneHot, ["[3] = -1, 0, 2", "[] = 2", "[2] = 0, N"], { axis: 0 }, "[2, 3] = 0, N, 0, N, 0, 0");
});

Deno.test("random tensors take their shape from an input or an attribute", () => {
  for (const op of [onnx.RandomNormalLike, onnx.RandomUniformLike, onnx.Bernoulli]) {
    inferOk(op, ["float16[N, 3]"], {}, "float16[N, 3]");
    inferOk(op, ["?"], { dtype: 11 }, "float64?");
  }
  for (const op of [onnx.RandomNormal, onnx.RandomUniform]) {
    inferOk(op, [], { shape: ["N", 3] }, "float32[N, 3]");
    inferError(op, [], { shape: [-1] }, /at least 0/);
  }
  inferOk(onnx.Multinomial, ["[N, C]"], { sample_size: 4 }, "int32[N, 4]");
  inferError(onnx.Multinomial, ["[N]"], {}, /wrong rank.*: expected 2/);
});

Deno.test("functions of matrices need two axes", () => {
  inferOk(onnx.EyeLike, ["?"], { dtype: "int32" }, "int32[?, ?]");
  inferOk(onnx.Trilu, ["[N, R, C]", "[] = 1"], {}, "[N, R, C]");
  inferOk(onnx.Det, ["[N, 3, M]"], {}, "[N]");
  inferOk(onnx.Det, ["?"], {}, "?");
  inferError(onnx.Det, ["[2, 3]"], {}, /square/);
  for (const op of [onnx.EyeLike, onnx.Trilu, onnx.Det]) inferError(op, ["[N]"], {}, /wrong rank/);
});
