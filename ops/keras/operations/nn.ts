/** The neural network functions of `keras.ops`: https://keras.io/api/ops/nn/ */

import { count, type InferenceContext, int, oneOf, type Op } from "../../../lib/rule/mod.ts";
import { broadcastInputs } from "../../common/builders/elementwise.ts";
import {
  countList,
  expandList,
  PATCH_ATTRS,
  readWindowLists,
} from "../../common/builders/list_attributes.ts";
import { renameOp } from "../../common/builders/standard_rules.ts";
import { attend, computeAttentionCost, type Heads } from "../../common/nn/attention.ts";
import { defineConvOp } from "../../common/nn/conv_op.ts";
import { computeColumnDims, computeImageShape } from "../../common/nn/patches.ts";
import { definePoolOp } from "../../common/nn/pool_op.ts";
import { ONE, ZERO } from "../../common/nn/window.ts";
import { expectDim } from "../../common/shape/input_axes.ts";
import { mergeInputs } from "../../common/shape/operands.ts";
import { computeReducedShape } from "../../common/shape/reduce.ts";
import { depthToSpace, spaceToDepth } from "../../common/shape/space_to_depth.ts";
import { DATA_FORMAT, readLayout } from "../shared/attributes.ts";
import { countPositions, halveAxis } from "../shared/layer.ts";
import { defineOperation, defineShapeOperation } from "../shared/operations.ts";
import {
  ADAPTIVE_POOL,
  CONV_WINDOW,
  createConvOperands,
  createFeatureMapExample,
  createTransposedOperands,
  POOL_WINDOW,
  poolAdaptively,
  readPoolOperands,
  TRANSPOSED_WINDOW,
} from "../shared/windows.ts";

const EXAMPLE = { inputs: { inputs: ["N", "H", "W", "C"], kernel: ["k", "k", "C", "F"] } };

const defineConv = (name: string, groups: "inferred" | "depthwise"): Op<typeof CONV_WINDOW> =>
  defineConvOp({
    name,
    attrs: CONV_WINDOW,
    readOperands: (c, attrs) => createConvOperands(c, attrs, c.input(1), groups),
    parameters: () => ZERO,
    example: EXAMPLE,
  });

export const Conv = defineConv("Conv", "inferred");
export const DepthwiseConv = defineConv("DepthwiseConv", "depthwise");

export const SeparableConv = defineConvOp({
  name: "SeparableConv",
  attrs: CONV_WINDOW,
  readOperands: (c, attrs) => createConvOperands(c, attrs, c.input(1), "depthwise"),
  setOutputs(c, shape, attrs) {
    const { channelAxis } = readLayout(attrs);
    expectDim(c, 2, -2, c.dim(shape, channelAxis), "the pointwise kernel must read the depthwise channels");
    c.setOutput(0, c.replaceDim(shape, channelAxis, c.dim(c.input(2), -1)));
  },
  cost: (c, attrs) =>
    countPositions(c, c.output(0), readLayout(attrs).channelAxis)?.mul(
      c.numElements(c.input(1)).add(c.numElements(c.input(2))),
    ),
  parameters: () => ZERO,
});

export const ConvTranspose = defineConvOp({
  name: "ConvTranspose",
  attrs: TRANSPOSED_WINDOW,
  readOperands: (c, attrs) => createTransposedOperands(c, attrs, c.input(1)),
  parameters: () => ZERO,
  example: { inputs: { ...EXAMPLE.inputs, kernel: ["k", "k", "F", "C"] }, attrs: { strides: "s" } },
});

export const MaxPool = definePoolOp({
  name: "MaxPool",
  attrs: POOL_WINDOW,
  readOperands(c, attrs) {
    const rank = readLayout(attrs).getSpatialRank(c, c.input(0));
    return rank ? readPoolOperands(c, attrs, rank) : undefined;
  },
  parameters: () => ZERO,
  example: { inputs: createFeatureMapExample(2), attrs: { pool_size: "k", strides: "s" } },
});
export const AveragePool = renameOp("AveragePool", MaxPool);

export const AdaptiveMaxPool = defineOperation({
  name: "AdaptiveMaxPool",
  attrs: ADAPTIVE_POOL,
  infer(c, attrs) {
    const rank = readLayout(attrs).getSpatialRank(c, c.input(0));
    if (rank) poolAdaptively(c, attrs, rank);
  },
});
export const AdaptiveAveragePool = renameOp("AdaptiveAveragePool", AdaptiveMaxPool);

export const Glu = defineShapeOperation(
  { name: "Glu", attrs: { axis: int(-1) } },
  (c, { axis }) => halveAxis(c, c.input(0), axis),
);

/** The queries, keys and values, which are `[B, T, heads, width]`. */
function readHeads(c: InferenceContext): [Heads, Heads, Heads] {
  return [0, 1, 2].map((i) => {
    const [batch, length, heads, width] = c.withRank(c.input(i), 4).dims;
    return { batch, length, heads, width, axes: { length: 1, heads: 2, width: 3 } };
  }) as [Heads, Heads, Heads];
}

export const DotProductAttention = defineOperation({
  name: "DotProductAttention",
  infer(c) {
    const { batch, length, heads, width } = attend(c, ...readHeads(c));
    c.setOutput(0, [batch, length, heads, width]);
  },
  heads: (c) => readHeads(c)[0].heads,
  cost: (c) => computeAttentionCost(...readHeads(c)),
  example: {
    inputs: { query: ["N", "T", "h", "d"], key: ["N", "S", "h", "d"], value: ["N", "S", "h", "d"] },
  },
});

const BLOCKS = { ...DATA_FORMAT, block_size: count() };

function defineBlockMove(name: string, moveBlocks: typeof spaceToDepth): Op<typeof BLOCKS> {
  return defineShapeOperation({ name, attrs: BLOCKS }, (c, { data_format, block_size }) => {
    const axes = data_format === "channels_last"
      ? { channel: 3, spatial: [1, 2] }
      : { channel: 1, spatial: [2, 3] };
    return moveBlocks(c, c.withRank(c.input(0), 4), block_size, axes);
  });
}

export const SpaceToDepth = defineBlockMove("SpaceToDepth", spaceToDepth);
export const DepthToSpace = defineBlockMove("DepthToSpace", depthToSpace);

export const Unfold = defineShapeOperation(
  { name: "Unfold", attrs: PATCH_ATTRS },
  (c, attrs) => computeColumnDims(c, c.withRank(c.input(0), 4).dims, readWindowLists(c, attrs, 2)),
);

export const Fold = defineShapeOperation(
  { name: "Fold", attrs: { ...PATCH_ATTRS, output_size: countList() } },
  (c, attrs) => {
    const spatial = expandList(c, attrs.output_size, 2, "output_size");
    return computeImageShape(c, c.withRank(c.input(0), 3), spatial, readWindowLists(c, attrs, 2));
  },
);

export const BinaryCrossentropy = defineShapeOperation({ name: "BinaryCrossentropy" }, broadcastInputs);

export const CategoricalCrossentropy = defineShapeOperation(
  { name: "CategoricalCrossentropy", attrs: { axis: int(-1) } },
  (c, { axis }) => computeReducedShape(c, mergeInputs(c), [axis], false),
);

export const SparseCategoricalCrossentropy = defineShapeOperation(
  { name: "SparseCategoricalCrossentropy", attrs: { axis: int(-1) } },
  (c, { axis }) => computeReducedShape(c, c.input(1), [axis], false),
);

export const CTCLoss = defineShapeOperation({ name: "CTCLoss" }, (c) => [
  c.inputs.reduce(
    (batch, _, i) => expectDim(c, i, 0, batch, "the batch sizes must match"),
    c.dim(c.input(0), 0),
  ),
]);

export const CTCDecode = defineOperation({
  name: "CTCDecode",
  attrs: { strategy: oneOf("greedy", "beam_search"), top_paths: count(1) },
  outputs: () => 2,
  infer(c, { strategy, top_paths }) {
    const [batch, steps] = c.withRank(c.input(0), 3).dims, paths = strategy === "greedy" ? ONE : top_paths;
    c.setOutput(0, [paths, batch, steps], "int32");
    c.setOutput(1, [batch, paths]);
  },
});
