import * as onnx from "../../../../../ops/onnx/standard/mod.ts";
import { inferError, inferOk } from "../../../../support.ts";

Deno.test("DFT transforms one axis, whose default depends on the opset", () => {
  inferOk(onnx.DFT, ["[N, H, W, 1]"], { onesided: 1 }, "[N, H, W/2 + 1, 2]");
  inferOk(onnx.DFT, ["[N, H, W, 1]"], { onesided: 1 }, "[N, H/2 + 1, W, 2]", { opset: 17 });
  inferOk(onnx.DFT, ["[2, 9, 2]"], { onesided: 1, inverse: 1 }, "[2, 16, 1]");
  inferOk(onnx.DFT, ["[N, L, 2]", "[] = 8", "[] = 0"], {}, "[8, L, 2]");
  inferOk(onnx.DFT, ["[N, L, 1]", undefined, "int64[]"], {}, "[N, L, 2]");
  inferOk(onnx.DFT, ["?"], {}, "?");
  inferError(onnx.DFT, ["[N, L, 3]"], {}, /real/);
});

Deno.test("STFT slides a frame", () => {
  inferOk(onnx.STFT, ["[N, L, 1]", "[] = 160", "[400]"], {}, "[N, (L - 400)/160 + 1, 201, 2]");
  inferOk(onnx.STFT, ["[1, 16]", "[] = 4", undefined, "[] = 8"], { onesided: 0 }, "[1, 3, 8, 2]");
  inferOk(onnx.STFT, ["?", "[] = 4", "[8]"], {}, "[?, ?, 5, 2]");
  inferError(onnx.STFT, ["[N, L, 1]", "[] = 4", "[8]", "[] = 6"], {}, /must equal frame_length/);
});

Deno.test("windows and mel weights take their sizes from their inputs", () => {
  for (const op of [onnx.BlackmanWindow, onnx.HammingWindow, onnx.HannWindow]) {
    inferOk(op, ["[] = n"], {}, "float32[n]");
    inferOk(op, ["int64?"], { output_datatype: 11 }, "float64[?]");
    inferError(op, ["[] = -1"], {}, /negative/);
  }
  inferOk(onnx.MelWeightMatrix, ["[] = M", "[] = 400"], {}, "float32[201, M]");
});
