/** Multi-head and grouped-query attention. */

import { Rearrange } from "../../ops/common/shape/rearrange.ts";
import { onnx } from "../../ops/mod.ts";
import type { Dim } from "../dim/mod.ts";
import type { DimLike } from "../formula/mod.ts";
import type { Tensor } from "../graph/mod.ts";
import { count, defineOp } from "../rule/mod.ts";
import { addLinear, linear } from "./dense.ts";
import { Layer, type LayerOptions } from "./layer.ts";

/** The options of `torch.nn.MultiheadAttention`, and those of grouped-query attention. */
export interface AttentionOptions extends LayerOptions {
  /** The source of the keys and values; `x` by default. */
  readonly context?: Tensor;
  /** True by default. */
  readonly bias?: boolean;
  /** The number of key and value heads, which must divide `numHeads`; `numHeads` by default. */
  readonly kvHeads?: DimLike;
  /** The width of one head; `embed_dim/numHeads` by default. */
  readonly headDim?: DimLike;
}

/** Repeats the key or value heads, on axis -3, to one for each query head. */
const RepeatHeads = defineOp({
  name: "RepeatHeads",
  attrs: { heads: count() },
  infer(c, { heads }) {
    c.divide(heads, c.dim(c.input(0), -3), "numHeads must be a multiple of kvHeads");
    c.setOutput(0, c.replaceDim(c.input(0), -3, heads));
  },
});

/**
 * `torch.nn.MultiheadAttention` with `batch_first`. The attention weights are the tensor `NAME.scores`.
 * @param x The source of the queries, `[..., seq, embed_dim]`.
 * @param numHeads The number of query heads, which must divide `embed_dim` unless `headDim` is given.
 * @param options The name, `context`, `bias`, `kvHeads` and `headDim`.
 */
export function attention(x: Tensor, numHeads: DimLike, options: AttentionOptions = {}): Tensor {
  const layer = new Layer("attention", x, options, ["context", "bias", "kvHeads", "headDim"]);
  const { context = x, bias } = options, width = layer.getDims(x, 2).at(-1)!;
  const heads = layer.readCount("numHeads", numHeads),
    kvHeads = layer.readCount("kvHeads", options.kvHeads ?? heads);
  const headDim = options.headDim === undefined ? undefined : layer.readCount("headDim", options.headDim);
  const isGrouped = !kvHeads.structurallyEquals(heads), queryWidth = headDim?.mul(heads) ?? width;
  const keyWidth = isGrouped ? kvHeads.mul(queryWidth.floorDiv(heads)) : queryWidth;
  layer.className = isGrouped ? "GroupedQueryAttention" : "MultiheadAttention";
  if (queryWidth.mod(heads).is("==", 0) === false) {
    layer.fail(`the input's last dimension, ${width}, must be a multiple of numHeads, ${heads}`);
  }

  const project = (
    name: string,
    input: Tensor,
    features: Dim,
    headCount: Dim,
    outputAxes: string,
  ): Tensor => {
    const attrs = { pattern: `... t (heads d) -> ... ${outputAxes}`, axes: ["heads"], sizes: [headCount] };
    const split = layer.addNode(Rearrange, [linear(input, features, { bias, name })], attrs);
    return headCount.structurallyEquals(heads) ? split : layer.addNode(RepeatHeads, [split], { heads });
  };
  return layer.addChildren(() => {
    const query = project("q_proj", x, queryWidth, heads, "heads t d");
    const key = project("k_proj", context, keyWidth, kvHeads, "heads d t");
    const value = project("v_proj", context, keyWidth, kvHeads, "heads t d");
    layer.outputName = `${layer.name}.scores`;
    const scores = layer.addOutputNode(onnx.Softmax, [layer.addNode(onnx.MatMul, [query, key])]);
    const pattern = "... heads t d -> ... t (heads d)";
    const merged = layer.addNode(Rearrange, [layer.addNode(onnx.MatMul, [scores, value])], { pattern });
    const projection = new Layer("linear", merged, { name: "out_proj" });
    projection.outputName = layer.name;
    return addLinear(projection, merged, width, { bias, inFeatures: queryWidth });
  });
}
