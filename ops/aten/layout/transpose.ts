/** Ops that reorder or repeat elements: https://docs.pytorch.org/docs/stable/torch.html#indexing-slicing-joining-mutating-ops */

import {
  count,
  type Dim,
  eq,
  type InferenceContext,
  int,
  ints,
  offsets,
  oneOf,
  optional,
  Shape,
  size,
  sizes,
  sumDims,
} from "../../../lib/rule/mod.ts";
import { broadcastInputs } from "../../common/builders/elementwise.ts";
import { axisList } from "../../common/builders/list_attributes.ts";
import { rearrangeElements } from "../../common/constant_folding/data_movement.ts";
import { getProgression, sumProgression } from "../../common/constant_folding/progression.ts";
import { broadcastTo } from "../../common/shape/broadcast.ts";
import { divideDim } from "../../common/shape/input_axes.ts";
import {
  computeRotatedShape,
  moveAxes,
  setMeshgrid,
  swapAxes,
  tileFromEnd,
} from "../../common/shape/numpy.ts";
import { depthToSpace, spaceToDepth } from "../../common/shape/space_to_depth.ts";
import * as tiling from "../../common/shape/tile.ts";
import * as transposing from "../../common/shape/transpose.ts";
import { positionList } from "../shared/attributes.ts";
import { defineAtenOp } from "../shared/define.ts";
import { getDims, getRank, requireRank } from "../shared/operands.ts";

export const transpose = defineAtenOp({
  names: "transpose transpose_ transpose_copy swapdims swapdims_",
  attrs: { dim0: int(), dim1: int() },
  isView: true,
  example: { inputs: { self: ["N", "C", "L"] }, attrs: { dim0: 1, dim1: 2 } },
  infer: (c, { dim0, dim1 }) => swapAxes(c, dim0, dim1),
});
export const swapaxes = defineAtenOp({
  names: "swapaxes swapaxes_",
  attrs: { axis0: int(), axis1: int() },
  isView: true,
  infer: (c, { axis0, axis1 }) => swapAxes(c, axis0, axis1),
});
export const t = defineAtenOp({
  names: "t t_ t_copy matrix_H",
  isView: true,
  infer: (c) => swapAxes(c, 0, requireRank(c, 0, 0, 2).length - 1),
});
export const mT = defineAtenOp({
  names: "mT mH adjoint",
  isView: true,
  infer: (c) => swapAxes(c, getRank(c) > 0 ? -2 : 0, -1),
});
export const numpy_T = defineAtenOp({
  names: "numpy_T",
  isView: true,
  infer: (c) => transposing.transpose(c, transposing.createReversedAxes(c.input(0))),
});

export const permute = defineAtenOp({
  names: "permute permute_copy",
  attrs: { dims: ints() },
  isView: true,
  acceptsUnknownRank: true,
  example: { inputs: { self: ["N", "C", "H", "W"] }, attrs: { dims: [0, 2, 3, 1] } },
  infer: (c, { dims }) => transposing.transpose(c, dims.map((axis) => c.axis(axis, dims.length))),
});

export const movedim = defineAtenOp({
  names: "movedim moveaxis",
  attrs: { source: axisList(), destination: axisList() },
  isView: true,
  infer: (c, { source, destination }) =>
    getRank(c) === 0 ? c.forward(0, 0) : moveAxes(c, source, destination),
});

export const flip = defineAtenOp({
  names: "flip",
  attrs: { dims: axisList() },
  infer: (c, { dims }) => getRank(c) === 0 ? c.forward(0, 0) : transposing.reverse(c, dims),
});
export const flipud = defineAtenOp({ names: "flipud", infer: (c) => transposing.reverse(c, [0]) });
export const fliplr = defineAtenOp({ names: "fliplr", infer: (c) => transposing.reverse(c, [1]) });

export const roll = defineAtenOp({
  names: "roll",
  attrs: { shifts: positionList(), dims: axisList([]) },
  infer(c, { shifts, dims }) {
    const numbers = shifts.flatMap((shift) => shift?.value ?? []);
    if (dims.length === 0 || getRank(c) === 0) return rearrangeElements(c, c.input(0), () => undefined);
    transposing.roll(c, { shifts: numbers.length === shifts.length ? numbers : undefined, axes: [...dims] });
  },
});

export const rot90 = defineAtenOp({
  names: "rot90",
  attrs: { k: int(1), dims: ints([0, 1]) },
  infer: (c, { k, dims }) => c.setOutput(0, computeRotatedShape(c, k, dims)),
});

const expandTo = (c: InferenceContext, shape: Shape): void =>
  tiling.expand(c, broadcastTo(c, c.input(0), shape));

export const expand = defineAtenOp({
  names: "expand expand_copy broadcast_to",
  targetShape: "size",
  attrs: { size: offsets() },
  isView: true,
  example: { inputs: { self: [1, "C"] }, attrs: { size: ["N", -1] } },
  infer(c, { size }) {
    const keep = (axis: number): Dim =>
      getDims(c).at(axis - size.length) ?? c.fail(`size cannot be -1 on the new axis ${axis}`);
    expandTo(c, new Shape(size.map((entry, axis) => entry.value === -1 ? keep(axis) : entry)));
  },
});
export const expand_as = defineAtenOp({
  names: "expand_as",
  operands: "self, other",
  isView: true,
  infer: (c) => expandTo(c, c.input(1)),
});

export const broadcast_tensors = defineAtenOp({
  names: "broadcast_tensors",
  operands: "tensors",
  infer(c) {
    const shape = broadcastInputs(c);
    c.inputs.forEach((_, i) => c.setOutput(i, shape, c.dtype(i) ?? null));
  },
});

export const repeat = defineAtenOp({
  names: "repeat",
  attrs: { repeats: sizes() },
  example: { inputs: { self: ["N", "C"] }, attrs: { repeats: [1, "R"] } },
  infer(c, { repeats }) {
    requireRank(c, 0, 0, repeats.length);
    tileFromEnd(c, repeats);
  },
});
export const tile = defineAtenOp({
  names: "tile",
  attrs: { dims: sizes() },
  infer: (c, { dims }) => tileFromEnd(c, dims),
});

/** Repeats each slice along `dim`. With `repeats` alone, repeats its own indices. */
export const repeat_interleave = defineAtenOp({
  names: "repeat_interleave",
  operands: "self, repeats",
  attrs: { dim: optional(int()), output_size: optional(size()) },
  example: { inputs: { self: ["N", "C"], repeats: { dtype: "int64", values: "R" } }, attrs: { dim: 1 } },
  infer(c, { dim, output_size }) {
    const source = c.hasInput(0) ? 0 : 1, count = c.numElements(requireRank(c, 1, 0, 1));
    const shape = dim === undefined ? c.vector(c.numElements(c.input(source))) : c.input(source),
      length = c.dim(shape, dim ?? 0);
    broadcastTo(c, c.vector(count), c.vector(length), "repeats");
    const repeats = c.dims(1), isKnown = repeats?.every((x) => x !== undefined);
    // A vector of length 1 is broadcast, so one with a step must be as long as the axis.
    const given = getProgression(c, 1);
    const progression = given?.step === 0 || c.proves(eq(count, length)) ? given : undefined;
    const total = count.value === 1
      ? length.mul(c.sizeFrom(1))
      : isKnown
      ? sumDims(repeats as Dim[])
      : progression && sumProgression(progression, length);
    const result = output_size && total
      ? c.merge(output_size, total, "output_size must be the sum of repeats")
      : output_size ?? total;
    const unknown = { name: "repeats", reason: "it is the sum of a tensor's values" };
    c.setOutput(0, c.replaceDim(shape, dim ?? 0, result ?? c.freshDim(unknown)), c.dtype(source) ?? null);
  },
});

export const meshgrid = defineAtenOp({
  names: "meshgrid",
  operands: "tensors",
  attrs: { indexing: oneOf("ij", "xy") },
  infer(c, { indexing }) {
    c.inputs.forEach((_, i) => requireRank(c, i, 0, 1));
    setMeshgrid(c, indexing);
  },
});

export const cartesian_prod = defineAtenOp({
  names: "cartesian_prod",
  operands: "tensors",
  infer(c) {
    const count = c.numElements(c.inputs.flatMap((_, i) => requireRank(c, i, 1)));
    c.setOutput(0, c.inputs.length > 1 ? [count, c.inputs.length] : [count]);
  },
});

/** Sets output 0 to input 0 with blocks moved between its last two axes and the one before them. */
function moveBlocks(c: InferenceContext, move: typeof spaceToDepth, block: Dim): void {
  const dims = requireRank(c, 0, 3, Infinity), rank = dims.length;
  c.setOutput(0, move(c, c.makeShape(dims), block, { channel: rank - 3, spatial: [rank - 2, rank - 1] }));
}

export const pixel_shuffle = defineAtenOp({
  names: "pixel_shuffle",
  attrs: { upscale_factor: count() },
  example: { inputs: { self: ["N", "C", "H", "W"] }, attrs: { upscale_factor: "r" } },
  infer: (c, { upscale_factor }) => moveBlocks(c, depthToSpace, upscale_factor),
});
export const pixel_unshuffle = defineAtenOp({
  names: "pixel_unshuffle",
  attrs: { downscale_factor: count() },
  example: { inputs: { self: ["N", "C", "H", "W"] }, attrs: { downscale_factor: "r" } },
  infer: (c, { downscale_factor }) => moveBlocks(c, spaceToDepth, downscale_factor),
});

export const channel_shuffle = defineAtenOp({
  names: "channel_shuffle native_channel_shuffle",
  attrs: { groups: count() },
  example: { inputs: { self: ["N", "C", "H", "W"] }, attrs: { groups: "G" } },
  infer(c, { groups }) {
    c.setOutput(0, requireRank(c, 0, 3, Infinity));
    divideDim(c, 0, 1, groups, "the channels must be a multiple of the groups");
  },
});
