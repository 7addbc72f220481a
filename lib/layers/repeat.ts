/** One copy of a block that stands for a number of consecutive copies. */

import { onnx } from "../../ops/mod.ts";
import { createArgumentError } from "../base/mod.ts";
import type { Dim } from "../dim/mod.ts";
import { getBuilder, getConsumedTensors, getSubgraphs, type Node, type Tensor } from "../graph/mod.ts";
import { count, defineOp } from "../rule/mod.ts";
import { MAX_RANK, VariadicShape } from "../shape/mod.ts";
import type { Layer } from "./layer.ts";

/**
 * The output of the last copy. Input 0 is the first copy's output, and input 1 holds the block's input dimensions
 * after any `*batch`. The other inputs are outer tensors that every copy reads, which therefore stay live until this node.
 */
const RepeatBlock = defineOp({
  name: "RepeatBlock",
  attrs: { count: count() },
  infer(c) {
    const expected = c.shapeFromTensor(1), actual = c.input(0);
    const leading = c.subshape(actual, 0, (actual.rank ?? 0) - (expected.rank ?? 0));
    c.setOutput(
      0,
      c.merge(c.concatenate(leading, expected), actual, "a repeated block must keep its input's shape"),
    );
  },
});

/** For a block with sliding windows: the first copy's receptive field is not that of the last. */
const RepeatWindowedBlock = defineOp({ ...RepeatBlock, infer: RepeatBlock.infer!, window: () => undefined });

const mayHaveWindow = ({ op, attrs }: Node): boolean =>
  !!op.window || !op.infer || getSubgraphs(attrs).some(({ nodes }) => nodes.some(mayHaveWindow));

/** Adds what `build` adds to `x` as the children of `layer`, repeated `copyCount` times. `depth` must be at least 1. */
export function addRepeated(
  layer: Layer,
  x: Tensor,
  copyCount: Dim,
  build: (x: Tensor) => Tensor,
  depth: Dim = copyCount,
): Tensor {
  const builder = getBuilder(x.graph), inputShape = layer.getShape(x, 0);
  const isVariadic = inputShape instanceof VariadicShape;
  return layer.addChildren(() => {
    // Reading `x` itself in the last node would keep it live, and so raise the peak memory.
    const inputDims = layer.addNode(
      onnx.Shape,
      [x],
      isVariadic ? { start: 1 - inputShape.rank || MAX_RANK } : {},
    );
    const firstNodeId = builder.nodes.length, y = build(x);
    if (y?.graph !== x.graph) {
      throw createArgumentError("layers.repeatBlock", "build", "a function that returns a Tensor", y);
    }
    const outputShape = layer.getShape(y, 0);
    const hasSameLeadingAxes = outputShape instanceof VariadicShape
      ? outputShape.leadingName === inputShape.at(0)?.name
      : !isVariadic;
    if (outputShape.rank !== inputShape.rank || !hasSameLeadingAxes) {
      layer.fail(`a repeated block must keep its input's shape: expected ${inputShape}, got ${outputShape}`);
    }
    const nodes = builder.nodes.slice(firstNodeId).filter((node) => node !== undefined);
    const outerTensors = new Set(
      copyCount.value === 1
        ? []
        : nodes.flatMap(getConsumedTensors).filter((tensor) =>
          tensor && tensor !== x && tensor.id < inputDims.id
        ),
    );
    const op = nodes.some(mayHaveWindow) ? RepeatWindowedBlock : RepeatBlock;
    return layer.addOutputNode(op, [y, inputDims, ...outerTensors], { count: depth });
  }, copyCount);
}
