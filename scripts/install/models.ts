/** A small model of each format that has a dependency of its own. */

import * as keras from "../../tests/formats/keras/build.ts";
import * as onnx from "../../tests/formats/onnx/build.ts";
import * as openvino from "../../tests/formats/openvino/build.ts";
import * as pytorch from "../../tests/formats/pytorch/build.ts";
import * as tflite from "../../tests/formats/tflite/build.ts";
import { createZip } from "../../tests/formats/zip.ts";

const kerasConfig = JSON.stringify(keras.functional([
  keras.input("x", [null, 4]),
  keras.layer("Dense", "y", { units: 3 }, keras.call([keras.tensor("x")])),
]));

/** The contents by file name. */
export const MODEL_FILES: Readonly<Record<string, Uint8Array | string>> = {
  // Its nodes are out of order, so that it needs sorting.
  "model.onnx": onnx.model({
    inputs: ["x: [N, 1, H, W]"],
    initializers: [onnx.tensor("w", "float32", [1, 1, 3, 3], Array(9).fill(0))],
    nodes: [
      onnx.node("Relu", ["conv"], "y"),
      onnx.node("Conv", ["x", "w"], "conv", { strides: [2, 2], pads: [1, 1, 1, 1] }),
    ],
    outputs: ["y"],
  }),
  "model.pt2": pytorch.createArchive({
    inputs: { x: pytorch.meta([2, 3]) },
    nodes: [pytorch.node("t.default", { self: "x" }, "y")],
  }),
  "model.keras": createZip({ "metadata.json": "{}", "config.json": kerasConfig }),
  "model.h5": await keras.createHdf5({ model_config: kerasConfig }),
  "model.tflite": tflite.model([{
    tensors: ["x: [2, 5]", "y: [2, 5]"],
    inputs: ["x"],
    outputs: ["y"],
    operators: [tflite.operator("RELU", ["x"], "y")],
  }]),
  "model.xml": openvino.encodeModel([
    openvino.createParameter("x", "2,6"),
    openvino.createLayer("y", "ReLU", ["x"]),
    openvino.createResult("y"),
  ]).xml,
};
