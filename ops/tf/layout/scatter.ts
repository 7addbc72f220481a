/** Ops that write at indices: https://www.tensorflow.org/api_docs/python/tf/raw_ops */

import {
  and,
  defineOp,
  ge,
  type InferenceContext,
  type Op,
  or,
  type Shape,
  string,
} from "../../../lib/rule/mod.ts";
import { computeGatherShape, createRowReader, type IndexRange } from "../../common/shape/gather.ts";
import { getZeroElement } from "../../common/shape/pad.ts";
import { type Reduction, requireRowUpdates, scatterRows, scatterValues } from "../../common/shape/scatter.ts";
import { readVariable } from "../shared/operands.ts";
import { containsZero, requireAtLeast } from "../../common/shape/constraints.ts";

const POLICY = { bad_indices_policy: string("") };

const getIndexRange = (policy: string): IndexRange => policy === "IGNORE" ? "unchecked" : "positive";

/** TensorFlow's kernels read a vector of indices as a column and its shape functions as a row, so it is not checked. */
const hasRows = (indices: Shape): boolean => indices.rank !== 1;

/**
 * Requires what every ScatterNd kernel does of input `indices` and of the updates that follow it, whatever the
 * `bad_indices_policy`: both have an axis, and either both are empty or neither they nor `data` are.
 */
function requireScatterOperands(c: InferenceContext, data: Shape, indices: number): void {
  const operands = [indices, indices + 1].map((index) => c.withRankAtLeast(c.input(index), 1));
  const allEmpty = operands.map(({ dims }) => !dims || containsZero(dims));
  const noneEmpty = [data, ...operands].flatMap(({ dims }) => dims ?? []).map((dim) => ge(dim, 1));
  c.require(
    or(and(...noneEmpty), and(...allEmpty)),
    "the indices and the updates must both be empty if either of them or the output is",
  );
}

/** Zeros of a given shape, with the updates added to the slices that the rows of the indices select. */
export const ScatterNd = defineOp({
  name: "ScatterNd",
  attrs: POLICY,
  infer(c, { bad_indices_policy }) {
    const shape = c.withRankAtLeast(c.shapeFromTensor(2), 1), dtype = c.dtype(1);
    c.setOutput(0, shape, dtype ?? null);
    requireScatterOperands(c, shape, 0);
    if (!hasRows(c.input(0))) return;
    requireRowUpdates(c, shape, { indices: 0, range: getIndexRange(bad_indices_policy) });
    c.setValues(0, () => {
      const zeros = new Array(c.numElements(shape).value).fill(getZeroElement(dtype));
      return c.values(0) && scatterValues(c, zeros, 1, createRowReader(c, 0, shape), "add");
    });
  },
  example: {
    inputs: {
      indices: { shape: ["K", 1], dtype: "int32" },
      updates: ["K", "C"],
      shape: { values: ["V", "C"] },
    },
  },
});

const defineScatterOp = (name: string, reduction: Reduction): Op<typeof POLICY> =>
  defineOp({
    name,
    attrs: POLICY,
    infer(c, { bad_indices_policy }) {
      requireScatterOperands(c, c.input(0), 1);
      if (hasRows(c.input(1))) scatterRows(c, { range: getIndexRange(bad_indices_policy), reduction });
      else c.setOutput(0, c.input(0));
    },
  });

/** An op that updates a variable. It returns a reference variable, and has no output for a resource. */
function defineUpdateOp(
  name: string,
  check: (c: InferenceContext, data: Shape, range: IndexRange) => void,
): Op<typeof POLICY> {
  return defineOp({
    name,
    attrs: POLICY,
    outputs: () => name.startsWith("Resource") ? 0 : 1,
    infer(c, { bad_indices_policy }) {
      check(c, c.withRankAtLeast(readVariable(c).shape, 1), getIndexRange(bad_indices_policy));
      c.setOutput(0, c.input(0));
    },
  });
}

function checkNdUpdate(c: InferenceContext, data: Shape, range: IndexRange): void {
  requireScatterOperands(c, data, 1);
  if (hasRows(c.input(1))) requireRowUpdates(c, data, { range });
}

function checkRowUpdate(c: InferenceContext, data: Shape, range: IndexRange): void {
  const rows = computeGatherShape(c, data, { axis: 0, range }), updates = c.input(2);
  const indices = c.input(1).dims;
  if (data.dims && indices && range !== "unchecked") {
    const options = { operand: 0, axis: 0, unless: containsZero(indices) };
    requireAtLeast(c, c.dim(data, 0), 1, "a variable without rows takes no indices", options);
  }
  if (updates.rank !== 0) c.merge(rows, updates, "the updates must match the selected rows", { operand: 2 });
}

// These return the tensor with some slices updated.
export const TensorScatterUpdate = defineScatterOp("TensorScatterUpdate", "none");
export const TensorScatterAdd = defineScatterOp("TensorScatterAdd", "add");
export const TensorScatterSub = defineScatterOp("TensorScatterSub", "sub");
export const TensorScatterMin = defineScatterOp("TensorScatterMin", "min");
export const TensorScatterMax = defineScatterOp("TensorScatterMax", "max");
export const ScatterNdNonAliasingAdd = defineScatterOp("ScatterNdNonAliasingAdd", "add");

// These update slices of a reference variable.
export const ScatterNdUpdate = defineUpdateOp("ScatterNdUpdate", checkNdUpdate);
export const ScatterNdAdd = defineUpdateOp("ScatterNdAdd", checkNdUpdate);
export const ScatterNdSub = defineUpdateOp("ScatterNdSub", checkNdUpdate);
export const ScatterNdMin = defineUpdateOp("ScatterNdMin", checkNdUpdate);
export const ScatterNdMax = defineUpdateOp("ScatterNdMax", checkNdUpdate);

// These update rows of a reference variable.
export const ScatterUpdate = defineUpdateOp("ScatterUpdate", checkRowUpdate);
export const ScatterAdd = defineUpdateOp("ScatterAdd", checkRowUpdate);
export const ScatterSub = defineUpdateOp("ScatterSub", checkRowUpdate);
export const ScatterMul = defineUpdateOp("ScatterMul", checkRowUpdate);
export const ScatterDiv = defineUpdateOp("ScatterDiv", checkRowUpdate);
export const ScatterMin = defineUpdateOp("ScatterMin", checkRowUpdate);
export const ScatterMax = defineUpdateOp("ScatterMax", checkRowUpdate);

// These update slices of a resource variable.
export const ResourceScatterNdUpdate = defineUpdateOp("ResourceScatterNdUpdate", checkNdUpdate);
export const ResourceScatterNdAdd = defineUpdateOp("ResourceScatterNdAdd", checkNdUpdate);
export const ResourceScatterNdSub = defineUpdateOp("ResourceScatterNdSub", checkNdUpdate);
export const ResourceScatterNdMin = defineUpdateOp("ResourceScatterNdMin", checkNdUpdate);
export const ResourceScatterNdMax = defineUpdateOp("ResourceScatterNdMax", checkNdUpdate);

// These update rows of a resource variable.
export const ResourceScatterUpdate = defineUpdateOp("ResourceScatterUpdate", checkRowUpdate);
export const ResourceScatterAdd = defineUpdateOp("ResourceScatterAdd", checkRowUpdate);
export const ResourceScatterSub = defineUpdateOp("ResourceScatterSub", checkRowUpdate);
export const ResourceScatterMul = defineUpdateOp("ResourceScatterMul", checkRowUpdate);
export const ResourceScatterDiv = defineUpdateOp("ResourceScatterDiv", checkRowUpdate);
export const ResourceScatterMin = defineUpdateOp("ResourceScatterMin", checkRowUpdate);
export const ResourceScatterMax = defineUpdateOp("ResourceScatterMax", checkRowUpdate);
