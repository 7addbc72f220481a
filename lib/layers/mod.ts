/** Layers without weights, with PyTorch's argument meanings. Each adds nodes to its input's graph. */

export * from "./attention.ts";
export * from "./blocks.ts";
export { einsum, embedding, layerNorm, linear, type LinearOptions, matmul, rmsNorm } from "./dense.ts";
export * from "./elementwise.ts";
export type { LayerOptions, PerAxis } from "./layer.ts";
export * from "./layout.ts";
export * from "./patches.ts";
export * from "./recurrent.ts";
export * from "./resizing.ts";
export * from "./spatial.ts";
export type { WindowLayerOptions } from "./window.ts";
