/** Ops that select or locate elements by their values: https://docs.openvino.ai/2025/documentation/openvino-ir-format/operation-sets.html */

import { defineOp, int, oneOf } from "../../../lib/rule/mod.ts";
import {
  countNonZero,
  countUnique,
  getNonZeroIndices,
  setTopK,
} from "../../common/constant_folding/data_dependent.ts";
import { tabulate } from "../../common/constant_folding/indexing.ts";
import { foldSorted } from "../../common/constant_folding/ordering.ts";
import { ZERO } from "../../common/nn/window.ts";
import { computeSearchShape } from "../../common/shape/numpy.ts";
import { openvinoType } from "../shared/element_type.ts";

/** The indices of the elements that are not 0, one column each. */
export const NonZero = defineOp({
  name: "NonZero",
  attrs: { output_type: openvinoType("i64") },
  infer(c, { output_type }) {
    const { dims } = c.input(0), found = countNonZero(c, 0), indices = getNonZeroIndices(c, 0);
    // A scalar gives [1, 1] or [0, 0].
    c.setOutput(0, [dims && (dims.length || found), found], output_type);
    c.setValues(0, (sizes) => indices && tabulate(sizes, ([axis, i]) => indices[i!]![axis!] ?? ZERO));
  },
  example: { inputs: { data: ["H", "W"] } },
});

/** The `k` largest or smallest elements along an axis, and their indices. */
export const TopK = defineOp({
  name: "TopK",
  attrs: {
    axis: int(-1),
    mode: oneOf("max", "min"),
    sort: oneOf("value", "index", "none"),
    index_element_type: openvinoType("i32"),
  },
  outputs: () => 2,
  infer(c, { axis, mode, sort, index_element_type: indexType }) {
    setTopK(c, { input: 0, k: c.sizeFrom(1), axis, indexType });
    if (sort === "value") foldSorted(c, mode === "max");
  },
  example: { inputs: { data: ["N", "C"], k: { values: "k" } } },
});

/** The distinct elements, or slices along the axis in input 1, their first indices, the inverse indices and the counts. */
export const Unique = defineOp({
  name: "Unique",
  attrs: { index_element_type: openvinoType("i64"), count_element_type: openvinoType("i64") },
  outputs: () => 4,
  infer(c, { index_element_type, count_element_type }) {
    const isFlat = !c.hasInput(1) || c.input(0).rank === 0, axis = isFlat ? 0 : c.number(1);
    const data = isFlat ? c.vector(c.numElements(c.input(0))) : c.input(0);
    const total = axis === undefined ? c.unknownDim() : c.dim(data, axis), found = countUnique(c, total);
    c.setOutput(0, axis === undefined ? c.unknownShapeOfRank(data.rank) : c.replaceDim(data, axis, found));
    c.setOutput(1, [found], index_element_type);
    c.setOutput(2, [total], index_element_type);
    c.setOutput(3, [found], count_element_type);
  },
  example: { inputs: { data: ["N"] } },
});

/** The index of each element's interval among the boundaries in input 1. */
export const Bucketize = defineOp({
  name: "Bucketize",
  attrs: { output_type: openvinoType("i64") },
  infer(c, { output_type }) {
    c.withRank(c.input(1), 1);
    c.setOutput(0, c.input(0), output_type);
  },
});

/** The index at which each element of input 1 would be inserted into the sorted last axis of input 0. */
export const SearchSorted = defineOp({
  name: "SearchSorted",
  attrs: { output_type: openvinoType("i64") },
  infer(c, { output_type }) {
    c.withRankAtLeast(c.input(0), 1);
    c.setOutput(0, computeSearchShape(c, { sorted: 0, values: 1 }), output_type);
  },
});
