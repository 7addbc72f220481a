/** Slices, windows and diagonals: https://docs.pytorch.org/docs/stable/tensor_view.html */

import {
  type Attributes,
  count,
  type Dim,
  type InferenceContext,
  int,
  offset,
  type Op,
  optional,
  size,
} from "../../../lib/rule/mod.ts";
import { normalizeDistinctAxes } from "../../common/constant_folding/data_movement.ts";
import { computeOutputSize, createWindow } from "../../common/nn/window.ts";
import {
  computeDiagonalMatrixShape,
  computeDiagonalShape,
  computeDiagShape,
} from "../../common/shape/numpy.ts";
import * as slicing from "../../common/shape/slice.ts";
import { position } from "../shared/attributes.ts";
import { defineAtenOp, deriveOp } from "../shared/define.ts";
import { getAxisDim, getDims, replaceAxisDim, requireShape, wrapAxis } from "../shared/operands.ts";
import { locateAxis } from "../../common/shape/input_axes.ts";
import { requireIndexRange } from "../../common/shape/gather.ts";
import { selectSlice } from "../../common/shape/split.ts";

/** An attribute is undefined if it is omitted and `null` if it is unknown; a `Bound` is the reverse. */
const toBound = (value: Dim | null | undefined): slicing.Bound =>
  value === undefined ? null : value ?? undefined;

const setSlice = (c: InferenceContext, axis: number, part: slicing.AxisSlice): void =>
  slicing.slice(c, c.input(0), getDims(c).map((_, i) => i === wrapAxis(c, axis) ? part : undefined));

export const slice = defineAtenOp({
  names: "slice slice_copy",
  attrs: { dim: int(0), start: optional(position()), end: optional(position()), step: count(1) },
  isView: true,
  example: { inputs: { self: ["N", "L"] }, attrs: { dim: 1, start: 1, step: 2 } },
  infer: (c, { dim, start, end, step }) =>
    setSlice(c, dim, slicing.sliceAxis(c, c.dim(c.input(0), dim), toBound(start), toBound(end), step)),
});

export const narrow = defineAtenOp({
  names: "narrow narrow_copy",
  attrs: { dim: int(), start: position(), length: size() },
  isView: true,
  example: { inputs: { self: ["N", "L"] }, attrs: { dim: 1, start: "S", length: "K" } },
  infer(c, { dim, start, length }) {
    const size = c.dim(c.input(0), dim), from = start && slicing.wrapIndex(c, start, size);
    setSlice(c, dim, from ? slicing.sliceInBounds(c, size, from, length, dim) : { length });
  },
});

export const select = defineAtenOp({
  names: "select select_copy",
  attrs: { dim: int(), index: position() },
  isView: true,
  example: { inputs: { self: ["N", "T", "C"] }, attrs: { dim: 1, index: -1 } },
  infer(c, { dim, index }) {
    const size = c.dim(c.input(0), dim);
    if (index) requireIndexRange(c, { min: index, max: index }, size, "signed", locateAxis(c, 0, dim));
    const offset = index && c.info(0).hasValues ? slicing.wrapIndex(c, index, size).value : undefined;
    selectSlice(c, 0, dim, offset ?? NaN);
  },
});

/** `Tensor.unfold`: the windows along one axis, with their elements on a new last axis. */
export const unfold = defineAtenOp({
  names: "unfold unfold_copy",
  attrs: { dimension: int(), size: size(), step: count() },
  isView: true,
  example: { inputs: { self: ["N", "L"] }, attrs: { dimension: 1, size: "k", step: "s" } },
  infer(c, { dimension, size, step }) {
    const window = createWindow(size, step),
      count = computeOutputSize(c, getAxisDim(c, dimension), window, wrapAxis(c, dimension));
    c.setOutput(0, c.concatenate(replaceAxisDim(c, dimension, count), [size]));
  },
});

const DIAGONAL = { offset: offset(0), dim1: int(0), dim2: int(1) };

export const diagonal = defineAtenOp({
  names: "diagonal diagonal_copy",
  attrs: DIAGONAL,
  isView: true,
  example: { inputs: { self: ["M", "N"] } },
  infer: (c, { offset, dim1, dim2 }) => c.setOutput(0, computeDiagonalShape(c, offset, [dim1, dim2])),
});
export const linalg_diagonal = deriveOp("linalg_diagonal", diagonal, {
  operands: "A",
  attrs: { ...DIAGONAL, dim1: int(-2), dim2: int(-1) },
});

/** The op that returns input 0 with `src` in the part that `view` selects. */
const defineScatterOp = <A extends Attributes>(view: Op<A>): Op<A> =>
  deriveOp(`${view.name}_scatter`, view, {
    operands: "self, src",
    isView: false,
    example: undefined,
    infer(c, attrs) {
      view.infer!(c, attrs);
      requireShape(c, 1, c.output(0), "src");
      c.setOutput(0, c.input(0));
    },
  });

export const slice_scatter = defineScatterOp(slice);
export const select_scatter = defineScatterOp(select);
export const diagonal_scatter = defineScatterOp(diagonal);

export const diag_embed = defineAtenOp({
  names: "diag_embed",
  attrs: { ...DIAGONAL, dim1: int(-2), dim2: int(-1) },
  infer(c, { offset, dim1, dim2 }) {
    const side = computeDiagonalMatrixShape(c, offset, c.dim(c.input(0), -1)).at(0)!,
      dims = getDims(c).slice(0, -1);
    const axes = normalizeDistinctAxes(c, [dim1, dim2], dims.length + 2).sort((a, b) => a - b);
    c.setOutput(0, axes.reduce((all, axis) => all.toSpliced(axis, 0, side), dims));
  },
});

export const diagflat = defineAtenOp({
  names: "diagflat",
  attrs: { offset: offset(0) },
  infer: (c, { offset }) => c.setOutput(0, computeDiagonalMatrixShape(c, offset)),
});
export const diag = defineAtenOp({
  names: "diag",
  attrs: { diagonal: offset(0) },
  infer: (c, { diagonal }) => c.setOutput(0, computeDiagShape(c, diagonal)),
});

export const tril = defineAtenOp({
  names: "tril tril_ triu triu_ fill_diagonal_",
  acceptsUnknownRank: true,
  infer: (c) => c.setOutput(0, c.withRankAtLeast(c.input(0), 2)),
});
