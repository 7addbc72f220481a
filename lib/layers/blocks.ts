/** Modules that contain other layers. */

import { createArgumentError } from "../base/mod.ts";
import type { DimLike } from "../formula/mod.ts";
import type { Tensor } from "../graph/mod.ts";
import { Layer, type LayerOptions } from "./layer.ts";
import { addRepeated } from "./repeat.ts";

function checkBuild(caller: string, build: unknown): void {
  if (typeof build !== "function") throw createArgumentError(caller, "build", "a function", build);
}

/**
 * Makes the layers and nodes that `build` adds one module, and returns the result of `build`.
 * @param x The input.
 * @param name The module's name, which prefixes the names of its layers, as in `encoder.conv1`.
 * @param build Adds the module's layers to `x`.
 * @param options The `className`; `Block` by default.
 */
export function nameBlock<Result>(
  x: Tensor,
  name: string,
  build: (x: Tensor) => Result,
  options: Omit<LayerOptions, "name"> = {},
): Result {
  const layer = new Layer("block", x, { ...options, name });
  checkBuild("layers.nameBlock", build);
  return layer.addChildren(() => build(x));
}

/**
 * `count` consecutive copies of a block that keeps its shape, each with its own weights. The graph holds one copy.
 * @param x The input.
 * @param count The number of copies, which `cost` multiplies by.
 * @param build Adds one copy to `x`, and returns its output.
 * @param options The name, and the `className` of one copy; `Block` by default.
 */
export function repeatBlock(
  x: Tensor,
  count: DimLike,
  build: (x: Tensor) => Tensor,
  options: LayerOptions = {},
): Tensor {
  const layer = new Layer("block", x, options);
  checkBuild("layers.repeatBlock", build);
  return addRepeated(layer, x, layer.readCount("count", count), build);
}
