import * as onnx from "../../../../../ops/onnx/standard/mod.ts";
import { inferError, inferOk } from "../../../../support.ts";

const x = "[N, 6, H]", six = "[6]";

Deno.test("norms of channels need an element for each", () => {
  inferOk(onnx.BatchNormalization, ["[N, C, H]", six, six, six, six], {}, [x, six, six]);
  inferOk(onnx.BatchNormalization, ["[N]", "[1]", "[1]", "[1]", "[1]"], {}, "[N]");
  inferOk(onnx.BatchNormalization, [x, ...Array(4).fill("[6, H]")], { spatial: 0 }, x);
  inferOk(onnx.InstanceNormalization, ["?", six, six], {}, "?");
  inferError(onnx.BatchNormalization, [x, six, six, six, "[5]"], {}, /each channel/);
  inferError(onnx.InstanceNormalization, [x, six, "[5]"], {}, /each channel/);
});

Deno.test("GroupNormalization scales groups before opset 21 and channels after", () => {
  inferOk(onnx.GroupNormalization, [x, "[3]", "[3]"], { num_groups: 3 }, x, { opset: 18 });
  inferOk(onnx.GroupNormalization, [x, six, six], { num_groups: 3 }, x);
  inferOk(onnx.GroupNormalization, ["?", six, six], { num_groups: 3 }, "?");
  inferError(
    onnx.GroupNormalization,
    [x, six, six],
    { num_groups: 4 },
    /X axis 1 must be a multiple of num_groups/,
  );
});

Deno.test("layer norms broadcast their scale", () => {
  inferOk(onnx.LayerNormalization, [`float16${x}`, "[6, 1]"], { axis: 1 }, [
    `float16${x}`,
    "float32[N, 1, 1]",
  ]);
  inferOk(onnx.RMSNormalization, ["[2, 6]", "float16[6]"], {}, "float16[2, 6]");
  for (const op of [onnx.LayerNormalization, onnx.RMSNormalization]) {
    inferOk(op, ["?", six], {}, "?");
    inferError(op, ["[N, 5]", six], {}, /match its target/);
    inferError(op, [x, six], { axis: 3 }, /out of range/);
  }
});

Deno.test("the other norms keep the shape", () => {
  for (const op of [onnx.LpNormalization, onnx.MeanVarianceNormalization]) {
    for (const shape of ["[N, 3, H, 5]", "?"]) inferOk(op, [shape], {}, shape);
  }
  inferError(onnx.LpNormalization, [x], { axis: 3 }, /out of range/);
  inferOk(onnx.LRN, ["[N, 3, H, 5]"], {}, "[N, 3, H, 5]");
  inferOk(onnx.LRN, ["?"], {}, "[?, ?, ?, ?]");
  inferError(onnx.LRN, [six], {}, /rank/);
});
