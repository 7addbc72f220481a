/** Reading and writing by index: https://docs.pytorch.org/docs/stable/generated/torch.gather.html */

import {
  bool,
  type Dim,
  type InferenceContext,
  int,
  offset,
  optional,
  Shape,
} from "../../../lib/rule/mod.ts";
import { countNonZero } from "../../common/constant_folding/data_dependent.ts";
import { getInputValueRange } from "../../common/constant_folding/data_movement.ts";
import { isEmpty } from "../../common/shape/constraints.ts";
import { ONE } from "../../common/nn/window.ts";
import { broadcast, broadcastTo } from "../../common/shape/broadcast.ts";
import * as gathering from "../../common/shape/gather.ts";
import { expectDim, requireDimAtLeast, requireDimAtMost } from "../../common/shape/input_axes.ts";
import { defineAtenOp } from "../shared/define.ts";
import {
  getAxisDim,
  getDims,
  getRank,
  replaceAxisDim,
  requireRank,
  requireShape,
} from "../shared/operands.ts";
import { defineMapOp } from "../shared/pointwise.ts";
import { promoteAll } from "../shared/promotion.ts";

const INDICES = { dtype: "int64", shape: ["N", "T"] };

export const embedding = defineAtenOp({
  names: "embedding",
  operands: "weight, indices",
  acceptsUnknownRank: true,
  example: { inputs: { weight: ["V", "D"], indices: INDICES } },
  infer(c) {
    requireRank(c, 0, 2);
    gathering.gather(c, { axis: 0, range: "positive" });
  },
});
export const embedding_renorm = defineMapOp("embedding_renorm embedding_renorm_", {}, "self, indices");

/** Its last three outputs serve the gradient, and their shapes depend on the device. */
export const embedding_bag = defineAtenOp({
  names: "embedding_bag _embedding_bag _embedding_bag_forward_only",
  operands: "weight, indices, offsets, per_sample_weights",
  attrs: { include_last_offset: bool(false) },
  outputs: () => 4,
  example: {
    inputs: {
      weight: ["V", "D"],
      indices: { ...INDICES, shape: ["L"] },
      offsets: { ...INDICES, shape: ["N"] },
    },
  },
  infer(c, { include_last_offset }) {
    const [rows, width] = requireRank(c, 0, 2), [offsetCount] = requireRank(c, 2, 1);
    gathering.requireIndices(c, 1, rows!, "positive");
    requireShape(c, 3, c.input(1), "per_sample_weights");
    if (include_last_offset) requireDimAtLeast(c, 2, 0, 1, "offsets must include the last offset");
    c.setOutput(0, [offsetCount!.sub(+include_last_offset), width]);
    for (const i of [1, 2]) {
      c.setOutput(i, [c.unknownDim("it depends on the device")], promoteAll(c, 1, 3) ?? null);
    }
    c.setOutput(3, Shape.UNKNOWN, promoteAll(c, 1, 3) ?? null);
  },
});

const DIM = { dim: int() };

/** The number of indices in input 1, a vector or a scalar, which must be valid on `axis`. */
function countIndices(c: InferenceContext, axis: number, range: gathering.IndexRange): Dim {
  gathering.requireIndices(c, 1, getAxisDim(c, axis), range);
  return c.numElements(requireRank(c, 1, 0, 1));
}

export const index_select = defineAtenOp({
  names: "index_select",
  operands: "self, index",
  attrs: DIM,
  example: { inputs: { self: ["N", "C"], index: { ...INDICES, shape: ["K"] } }, attrs: { dim: 1 } },
  infer(c, { dim }) {
    if (getRank(c) > 0 && getRank(c, 1) === 1) gathering.gather(c, { axis: dim, range: "positive" });
    else c.setOutput(0, replaceAxisDim(c, dim, countIndices(c, dim, "positive")));
  },
});

export const index_add = defineAtenOp({
  names: "index_add index_add_ index_copy index_copy_ index_reduce index_reduce_",
  operands: "self, index, source",
  attrs: DIM,
  infer(c, { dim }) {
    const shape = replaceAxisDim(c, dim, countIndices(c, dim, "positive"));
    if (getRank(c) > 0 && getRank(c, 2) > 0) requireShape(c, 2, shape, "source");
    c.setOutput(0, c.input(0));
  },
});

export const index_fill = defineAtenOp({
  names: "index_fill index_fill_",
  operands: "self, index, value",
  attrs: DIM,
  infer(c, { dim }) {
    countIndices(c, dim, "signed");
    c.setOutput(0, c.input(0));
  },
});

/** Requires the indices in input 1 to be valid on `axis` of input 0, and to fit it on the other axes. */
function requireElementIndices(c: InferenceContext, axis: number): void {
  gathering.requireIndices(c, 1, getAxisDim(c, axis), "positive");
  if (getRank(c) > 0 && getRank(c, 1) > 0 && !isEmpty(c, c.input(1))) {
    gathering.requireElementIndices(c, c.input(1), { axis });
  }
}

export const gather = defineAtenOp({
  names: "gather",
  operands: "self, index",
  attrs: DIM,
  example: { inputs: { self: ["N", "C"], index: INDICES }, attrs: { dim: 1 } },
  infer(c, { dim }) {
    requireElementIndices(c, dim);
    if (c.info(0).hasValues && getRank(c) === getRank(c, 1) && getRank(c) > 0) {
      gathering.gatherElements(c, { axis: dim });
    } else c.setOutput(0, c.input(1));
  },
});

export const scatter = defineAtenOp({
  names: "scatter scatter_ scatter_add scatter_add_ scatter_reduce scatter_reduce_",
  operands: "self, index, src|value",
  attrs: DIM,
  infer(c, { dim }) {
    requireElementIndices(c, dim);
    if (getRank(c, 1) > 0 && getRank(c, 2) > 0 && !isEmpty(c, c.input(1))) {
      requireRank(c, 2, getRank(c, 1)).forEach((size, axis) =>
        requireDimAtMost(c, 1, axis, size, "index cannot be larger than src")
      );
    }
    c.setOutput(0, c.input(0));
  },
});

export const take = defineAtenOp({
  names: "take",
  operands: "self, index",
  infer(c) {
    gathering.requireIndices(c, 1, c.numElements(c.input(0)), "signed");
    c.setOutput(0, c.input(1));
  },
});
export const put = defineMapOp("put put_", {}, "self, index, source");

export const take_along_dim = defineAtenOp({
  names: "take_along_dim",
  operands: "self, indices",
  attrs: { dim: optional(int()) },
  infer(c, { dim }) {
    if (dim === undefined) return c.setOutput(0, [c.numElements(c.input(1))]);
    const indices = c.withRank(c.input(1), getRank(c));
    c.setOutput(0, broadcast(c, replaceAxisDim(c, dim, ONE), indices));
  },
});

/** The shape of input 0 under NumPy's advanced indexing by the inputs from 1 up to `end`. An absent one is `:`. */
function computeIndexedShape(c: InferenceContext, end: number): Shape {
  const dims = getDims(c), indexedAxes: number[] = [], shapes: Shape[] = [];
  for (let i = 1, axis = 0; i < end; i++) {
    if (!c.hasInput(i)) {
      axis++;
      continue;
    }
    if (c.dtype(i) === undefined) return Shape.UNKNOWN;
    const isMask = c.dtype(i) === "bool" || c.dtype(i) === "uint8";
    if (!isMask) gathering.requireIndices(c, i, c.dim(c.input(0), axis), "signed");
    shapes.push(isMask ? c.vector(countNonZero(c, i)) : c.input(i));
    for (const maskAxis of isMask ? getDims(c, i).keys() : [0]) {
      if (isMask) {
        expectDim(c, i, maskAxis, c.dim(c.input(0), axis), "a mask must match the axes that it indexes");
      }
      indexedAxes.push(axis++);
    }
  }
  const [first = 0] = indexedAxes, isAdjacent = indexedAxes.every((axis, i) => axis === first + i);
  const kept = dims.filter((_, axis) => !indexedAxes.includes(axis));
  return new Shape(kept.toSpliced(isAdjacent ? first : 0, 0, ...broadcast(c, ...shapes).dims!));
}

export const index = defineAtenOp({
  names: "index _unsafe_index",
  operands: "self, indices",
  example: { inputs: { self: ["V", "D"], indices: INDICES } },
  infer(c) {
    if (c.inputs.length === 2 && c.dtype(1) === "int64") gathering.gather(c, { axis: 0, range: "signed" });
    else c.setOutput(0, computeIndexedShape(c, c.inputs.length));
  },
});

export const index_put = defineAtenOp({
  names: "index_put index_put_ _unsafe_index_put",
  operands: "self, indices, values",
  infer(c) {
    const last = c.inputs.length - 1;
    broadcastTo(c, c.input(last), computeIndexedShape(c, last));
    c.setOutput(0, c.input(0));
  },
});

export const one_hot = defineAtenOp({
  names: "one_hot",
  attrs: { num_classes: offset(-1) },
  example: { inputs: { self: INDICES }, attrs: { num_classes: "C" } },
  infer(c, { num_classes }) {
    const isInferred = num_classes.value === -1, range = getInputValueRange(c, 0);
    if (!isInferred) gathering.requireIndices(c, 0, num_classes, "positive");
    const classCount = !isInferred ? num_classes : range?.max.add(1) ??
      c.freshDim({ name: "classes", reason: "it is the largest index plus 1", min: 1 });
    c.setOutput(0, [...getDims(c), classCount], "int64");
  },
});
