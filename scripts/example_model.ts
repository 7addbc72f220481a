// Writes the models in examples/, which the docs show, with their weights left out.
// Run: deno run -W scripts/example_model.ts

import { writeFileSync } from "node:fs";
import { model, node, tensor } from "../tests/formats/onnx/build.ts";

/** A U-Net with dynamic axes, or with `staticSize` one whose Resize nodes hard-code that image size. */
function buildUnet(staticSize?: number): Uint8Array {
  const nodes: Uint8Array[] = [], initializers: Uint8Array[] = [];

  function addNode(name: string, op: string, inputs: string[], attrs: object, weight?: number[]): string {
    const weightName = `weight${initializers.length}`;
    if (weight) initializers.push(tensor(weightName, "float32", weight, { location: "unet.weights" }));
    nodes.push(node(op, weight ? [...inputs, weightName] : inputs, name, attrs, { name }));
    return name;
  }

  const addConv = (name: string, x: string, from: number, to: number): string =>
    addNode(
      `${name}/relu`,
      "Relu",
      [addNode(`${name}/conv`, "Conv", [x], { pads: [1, 1, 1, 1] }, [to, from, 3, 3])],
      {},
    );

  /** Doubles the resolution of `x` and halves its channels to `channels`. */
  function addUpsampling(level: number, x: string, channels: number): string {
    const up = `up${level}`, twice = 2 * channels;
    if (staticSize === undefined) {
      return addNode(`${up}/grow`, "ConvTranspose", [x], { strides: [2, 2] }, [twice, channels, 2, 2]);
    }
    const size = staticSize >> (level - 1);
    initializers.push(tensor(`${up}/sizes`, "int64", [4], [1, twice, size, size]));
    const resized = addNode(`${up}/resize`, "Resize", [x, "", "", `${up}/sizes`], {});
    return addNode(`${up}/project`, "Conv", [resized], {}, [channels, twice, 1, 1]);
  }

  /** Adds the U-Net levels from `level` down, and returns their output, which has `channels` channels. */
  function addLowerLevels(level: number, skip: string, channels: number): string {
    if (level > 3) return skip;
    const [down, up, twice] = [`down${level}`, `up${level}`, 2 * channels];
    const small = addNode(`${down}/pool`, "MaxPool", [skip], { kernel_shape: [2, 2], strides: [2, 2] });
    const inner = addLowerLevels(level + 1, addConv(down, small, channels, twice), twice);
    const large = addUpsampling(level, inner, channels);
    return addConv(up, addNode(`${up}/join`, "Concat", [skip, large], { axis: 1 }), twice, channels);
  }

  addNode("mask", "Conv", [addLowerLevels(1, addConv("stem", "image", 3, 32), 32)], {}, [2, 32, 1, 1]);
  const input = staticSize === undefined
    ? "image: [N, 3, H, W]"
    : `image: [1, 3, ${staticSize}, ${staticSize}]`;
  return model({ inputs: [input], outputs: ["mask: [?, ?, ?, ?]"], nodes, initializers });
}

writeFileSync(new URL("../examples/unet.onnx", import.meta.url), buildUnet());
writeFileSync(new URL("../examples/static_unet.onnx", import.meta.url), buildUnet(64));
