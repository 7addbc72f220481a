/** Sorting, searching, and ops whose sizes depend on data: https://docs.pytorch.org/docs/stable/torch.html#comparison-ops */

import {
  bool,
  checkRankLimit,
  count,
  Dim,
  int,
  type Op,
  optional,
  Shape,
  size,
} from "../../../lib/rule/mod.ts";
import { broadcastInputs } from "../../common/builders/elementwise.ts";
import { countNonZero, countUnique, setTopK } from "../../common/constant_folding/data_dependent.ts";
import { requireDimAtLeast } from "../../common/shape/input_axes.ts";
import { computeSearchShape } from "../../common/shape/numpy.ts";
import { defineAtenOp } from "../shared/define.ts";
import {
  getAxisDim,
  getRank,
  replaceAxisDim,
  requireRank,
  requireShape,
  setNonZeroVectors,
  setWithIndices,
  wrapAxis,
} from "../shared/operands.ts";
import { defineMapOp } from "../shared/pointwise.ts";

export const sort = defineAtenOp({
  names: "sort",
  attrs: { dim: int(-1) },
  outputs: () => 2,
  infer(c, { dim }) {
    wrapAxis(c, dim);
    setWithIndices(c, c.input(0));
  },
});
export const argsort = defineMapOp("argsort", { dtype: "int64" });
export const msort = defineMapOp("msort");

export const topk = defineAtenOp({
  names: "topk",
  attrs: { k: size(), dim: int(-1) },
  outputs: () => 2,
  example: { inputs: { self: ["N", "C"] }, attrs: { k: "k" } },
  infer: (c, { k, dim }) =>
    getRank(c) === 0
      ? setWithIndices(c, c.input(0))
      : setTopK(c, { input: 0, k, axis: dim, indexType: "int64" }),
});

export const nonzero = defineAtenOp({
  names: "nonzero argwhere",
  example: { inputs: { self: ["N", "C"] } },
  infer: (c) => c.setOutput(0, [countNonZero(c, 0), getRank(c)], "int64"),
});
export const nonzero_numpy = defineAtenOp({ names: "nonzero_numpy", infer: setNonZeroVectors });
export const nonzero_static = defineAtenOp({
  names: "nonzero_static",
  attrs: { size: size() },
  infer: (c, { size }) => c.setOutput(0, [size, getRank(c)], "int64"),
});

export const masked_select = defineAtenOp({
  names: "masked_select",
  operands: "self, mask",
  infer(c) {
    const shape = broadcastInputs(c), max = c.numElements(shape);
    const request = { name: "nonzero", reason: "it counts a mask's true elements", max };
    c.setOutput(0, [shape.structurallyEquals(c.input(1)) ? countNonZero(c, 1) : c.freshDim(request)]);
  },
});

const UNIQUE = { dim: optional(int()), return_inverse: bool(false), return_counts: bool(false) };

/** The distinct elements or slices, each one's index among them, and their counts. */
const defineUniqueOp = (names: string, outputCount = 3): Op<typeof UNIQUE> =>
  defineAtenOp({
    names,
    attrs: UNIQUE,
    outputs: () => outputCount,
    infer(c, { dim, return_inverse, return_counts }) {
      const inverse = dim === undefined ? c.input(0) : c.vector(getAxisDim(c, dim)),
        count = countUnique(c, c.numElements(inverse));
      c.setOutput(0, dim === undefined ? [count] : replaceAxisDim(c, dim, count));
      // Whether an output that is not requested is empty depends on the device and on the algorithm.
      c.setOutput(1, return_inverse ? inverse : Shape.UNKNOWN, "int64");
      c.setOutput(2, [return_counts ? count : c.unknownDim("it is not requested")], "int64");
    },
  });

export const _unique = defineUniqueOp("_unique", 2);
export const _unique2 = defineUniqueOp("_unique2 unique_dim unique_consecutive unique_dim_consecutive");

export const bincount = defineAtenOp({
  names: "bincount",
  operands: "self, weights",
  attrs: { minlength: size(0) },
  infer(c, { minlength }) {
    requireShape(c, 1, requireRank(c, 0, 1), "weights");
    const weightType = c.inputs[1]?.dtype,
      dtype = !c.hasInput(1) ? "int64" : weightType && (weightType === "float32" ? weightType : "float64");
    const bins = c.freshDim({ name: "bins", reason: "it is the largest value plus 1", min: minlength });
    c.setOutput(0, [bins], dtype ?? null);
  },
});
export const histc = defineAtenOp({
  names: "histc",
  attrs: { bins: count(100) },
  infer: (c, { bins }) => c.setOutput(0, [bins]),
});

export const bucketize = defineAtenOp({
  names: "bucketize searchsorted",
  operands: "self, boundaries|sorted_sequence, sorter",
  attrs: { out_int32: bool(false) },
  infer: (c, { out_int32 }) =>
    c.setOutput(0, computeSearchShape(c, { sorted: 1, values: 0 }), out_int32 ? "int32" : "int64"),
});
export const isin = defineMapOp("isin", { dtype: "bool" }, "elements|element, test_elements|test_element");

export const multinomial = defineAtenOp({
  names: "multinomial",
  attrs: { num_samples: count(), replacement: bool(false) },
  infer(c, { num_samples, replacement }) {
    const dims = requireRank(c, 0, 1, 2);
    const reason = "without replacement, there must be a category for each of num_samples";
    if (!replacement) requireDimAtLeast(c, 0, -1, num_samples, reason);
    c.setOutput(0, dims.with(-1, num_samples), "int64");
  },
});

export const combinations = defineAtenOp({
  names: "combinations",
  attrs: { r: int(2), with_replacement: bool(false) },
  infer(c, { r, with_replacement }) {
    const [length] = requireRank(c, 0, 1);
    if (r === 0) return c.setOutput(0, [0]);
    checkRankLimit(r);
    let count = Dim.of(1), factorial = 1n;
    for (let i = 0; i < r; i++) {
      [count, factorial] = [count.mul(length!.add(with_replacement ? i : -i)), factorial * BigInt(i + 1)];
    }
    c.setOutput(0, [count.floorDiv(Dim.of(factorial)), r]);
  },
});
