import { onnx, registry } from "../../../ops/mod.ts";
import { assertTensor, inferError, inferOk } from "../../support.ts";
import { model, node } from "../../formats/onnx/build.ts";
import { inferModel } from "../../formats/support.ts";

const OPSET_1 = { opset: 1 }, OPSET_6 = { opset: 6 };

Deno.test("before opset 7, input 1 broadcasts from the axis attribute", async () => {
  const nodes = [node("Add", ["x", "b"], "y", { broadcast: 1, axis: 1 })];
  const inference = await inferModel(model({ opset: 6, inputs: ["x: [N, 3, H, W]", "b: [3]"], nodes }));
  assertTensor(inference, "y", "[N, 3, H, W]");
  inferOk(onnx.Less, ["[N, 3, W]", "[3]"], { broadcast: true, axis: 1 }, "bool[N, 3, W]", OPSET_6);
  inferOk(
    onnx.Mul,
    ["[2, 2] = 1, 2, 3, 4", "[2] = 1, 10"],
    { broadcast: true, axis: 0 },
    "[2, 2] = 1, 2, 30, 40",
    OPSET_6,
  );
  inferOk(
    onnx.Mul,
    ["[2, 2] = 1, 2, 3, 4", "[2] = 1, 10"],
    { broadcast: true },
    "[2, 2] = 1, 20, 3, 40",
    OPSET_6,
  );
  inferError(onnx.Add, ["[N, 3, 4]", "[4]"], { broadcast: true, axis: 1 }, /expected 3, got 4/, OPSET_6);
  inferError(onnx.Add, ["[N, 3]", "[3, 3]"], { broadcast: true, axis: 1 }, /does not fit/, OPSET_6);
});

Deno.test("ops that did not broadcast yet require equal shapes", () => {
  inferError(onnx.Add, ["[N, 3]", "[3]"], {}, /rank/, OPSET_6);
  for (const op of [onnx.Sum, onnx.Mean, onnx.Min, onnx.Max]) {
    inferError(op, ["[2, 3]", "[1, 3]"], {}, /expected 2, got 1/, { opset: 7 });
    inferOk(op, ["[2, 3]", "[1, 3]"], {}, "[2, 3]", { opset: 8 });
  }
});

Deno.test("attributes and inputs of opset 1 are read as that version defines them", () => {
  inferOk(onnx.Reshape, ["[N, 2, 3]"], { shape: [0, -1] }, "[N, 6]", OPSET_1);
  inferOk(registry.find("ai.onnx", "Concat", 1), ["[N, A]", "[N, B]"], {}, "[N, A + B]", OPSET_1);
  inferError(
    registry.find("ai.onnx", "Concat", 6),
    ["[N, A]", "[N, B]"],
    {},
    /attribute axis must be an integer, but is missing/,
    OPSET_6,
  );
  inferOk(onnx.Cast, ["int64[N]"], { to: "DOUBLE" }, "float64[N]", OPSET_1);
  inferOk(onnx.Cast, ["[N]"], { to: "INT32" }, "int32[N]", OPSET_1);
  inferOk(onnx.Tile, ["[N, C]", "float32[] = 3", "float32[] = 1"], {}, "[N, 3C]", OPSET_1);
  inferOk(onnx.Upsample, ["[N, C, H, W]"], { height_scale: 2, width_scale: 3 }, "[N, C, 2H, 3W]", OPSET_1);
  inferOk(onnx.Pad, ["[H, W]"], {}, "[?, ?]", OPSET_1);
  inferOk(
    onnx.BatchNormalization,
    ["[N, 3, W]", ...Array(4).fill("[3]")],
    { spatial: 0 },
    "[N, 3, W]",
    OPSET_6,
  );
});

Deno.test("LayerNormalization before opset 17 gives the type of its scale", () => {
  inferOk(onnx.LayerNormalization, ["float16[B, 4]", "float32[4]"], {}, "float32[B, 4]", { opset: 14 });
});
