import * as onnx from "../../../../ops/onnx/standard/mod.ts";
import { inferError, inferOk } from "../../../support.ts";

Deno.test("reductions take their axes from an attribute or an input", () => {
  for (const op of Object.values(onnx).filter(({ name }) => name.startsWith("Reduce"))) {
    inferOk(op, ["[N, C, H, W]"], { axes: [2, -1] }, "[N, C, 1, 1]");
    inferOk(op, ["[2, 3]", "[2] = 0, -2"], { keepdims: 0 }, "[3]");
    inferOk(op, ["?", "[1] = 0"], {}, "?");
    inferError(op, ["[2, 3]", "[1] = 2"], {}, /axis 2 is out of range/);
  }
});

Deno.test("no axes means all of them, unless it means none", () => {
  inferOk(onnx.ReduceSum, ["[N, C]", "int64[0]"], {}, "[1, 1]");
  inferOk(onnx.ReduceSum, ["?"], { keepdims: 0 }, "[]");
  inferOk(onnx.ReduceSum, ["[N, C]"], { noop_with_empty_axes: 1 }, "[N, C]");
});

Deno.test("unknown axes still give the rank", () => {
  inferOk(onnx.ReduceMean, ["[N, 1, C]", "int64[1]"], {}, "[?, 1, ?]");
  inferOk(onnx.ReduceMean, ["[N, L, C]", "int64[1]"], { keepdims: 0 }, "[?, ?]");
  inferOk(onnx.ReduceMean, ["[N, L, C]", "int64[A]"], { keepdims: 0 }, "?");
});

Deno.test("sizes go through reductions", () => {
  inferOk(onnx.ReduceProd, ["[3] = C, H, W"], { keepdims: 0 }, "[] = C*H*W");
  inferOk(onnx.ReduceProd, ["[0] ="], {}, "[1] = 1");
  inferOk(onnx.ReduceSum, ["[2, 2] = H, 1, W, ?"], { axes: [0] }, "[1, 2] = H + W, ?");
  inferOk(onnx.ReduceMin, ["[2] = H, W"], {}, "[1] = min(H, W)");
  inferOk(onnx.ReduceMax, ["float32[3] = 1.5, 4, 2"], {}, "[1] = 4");
});

Deno.test("a float sum whose order matters is unknown", () => {
  inferOk(onnx.ReduceSum, ["float32[3] = 1, 2, 3"], {}, "[1] = 6");
  inferOk(onnx.ReduceSum, ["float32[3] = 0.1, 0.2, 0.7"], {}, "[1] = ?");
});

Deno.test("ArgMax and ArgMin give positions along an axis that is not empty", () => {
  for (const op of [onnx.ArgMax, onnx.ArgMin]) {
    inferOk(op, ["[N, C]"], { axis: -1, keepdims: 0 }, "int64[N]");
    inferOk(op, ["[2, 3]"], {}, "int64[1, 3]");
    inferOk(op, ["?"], {}, "int64?");
    inferError(op, ["[0, 3]"], {}, /cannot be empty \(input 0, axis 0\)/);
  }
});

Deno.test("running totals keep the shape and compute sizes", () => {
  inferOk(onnx.CumSum, ["[3] = A, B, C", "[] = 0"], { exclusive: 1 }, "[3] = 0, A, A + B");
  inferOk(onnx.CumProd, ["[3] = A, B, C", "[1] = -1"], { exclusive: 1, reverse: 1 }, "[3] = B*C, C, 1");
  inferOk(onnx.CumSum, ["[N, L]", "int64[]"], {}, "[N, L]");
  inferOk(onnx.CumSum, ["?", "[] = 3"], {}, "?");
  inferError(onnx.CumSum, ["[N]", "[] = 1"], {}, /out of range/);
});
