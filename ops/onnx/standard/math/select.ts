/** Ops that select elements by their values: https://onnx.ai/onnx/operators/ */

import { bool, defineOp, Dim, int, optional, size, sumDims } from "../../../../lib/rule/mod.ts";
import { tabulate } from "../../../common/constant_folding/indexing.ts";
import { foldSorted } from "../../../common/constant_folding/ordering.ts";
import { setProgression } from "../../../common/constant_folding/progression.ts";
import {
  countKeptBoxes,
  countNonZero,
  countUnique,
  getDistinctElements,
  getNonZeroFlags,
  getNonZeroIndices,
  setTopK,
} from "../../../common/constant_folding/data_dependent.ts";
import { readVectorLength } from "../../../common/shape/operands.ts";

/** The indices of the elements that are not 0, one column each. A scalar counts as a vector. */
export const NonZero = defineOp({
  name: "NonZero",
  example: { inputs: { x: ["H", "W"] } },
  infer(c) {
    const { dims } = c.input(0), found = countNonZero(c, 0), indices = getNonZeroIndices(c, 0);
    c.setOutput(0, [dims && Math.max(dims.length, 1), found], "int64");
    if (indices) c.setValues(0, (sizes) => tabulate(sizes, ([axis, i]) => indices[i!]![axis!] ?? Dim.of(0)));
    // Exporters wrote a range this way before there was an op for it.
    else if (dims?.length === 1 && found.structurallyEquals(dims[0]!)) {
      setProgression(c, { first: Dim.of(0), last: found.sub(1), step: 1 });
    }
  },
});

/** The slices along an axis, or the elements, for which a condition is true. */
export const Compress = defineOp({
  name: "Compress",
  attrs: { axis: optional(int()) },
  example: { inputs: { input: ["N", "C"], condition: { shape: ["N"], dtype: "bool" } }, attrs: { axis: 0 } },
  infer(c, { axis }) {
    const x = c.input(0), length = c.numElements(c.input(1)), flags = getNonZeroFlags(c, 1);
    const available = axis === undefined ? c.numElements(x) : c.dim(x, axis);
    // A condition may be longer than the axis, in which case it is truncated.
    const kept = flags
      ? sumDims(flags.map((flag, i) => flag.mul(c.min(c.max(available.sub(i), 0), 1))))
      : c.freshDim({
        name: "selected",
        reason: "it is the number of true conditions",
        max: c.min(length, available),
      });
    c.setOutput(0, axis === undefined ? c.vector(kept) : c.replaceDim(x, axis, kept));
    if (axis === undefined || x.rank === 1) {
      c.setValues(0, () => flags && c.values(0)?.filter((_, i) => flags[i]?.value === 1));
    }
  },
});

/** The distinct elements or slices, where each first occurs, which each input is, and how often each occurs. */
export const Unique = defineOp({
  name: "Unique",
  attrs: { axis: optional(int()), sorted: bool(true) },
  outputs: () => 4,
  example: { inputs: { x: ["N"] } },
  infer(c, { axis, sorted }) {
    const x = c.input(0), total = axis === undefined ? c.numElements(x) : c.dim(x, axis);
    const distinct = axis === undefined || x.rank === 1 ? getDistinctElements(c, 0, sorted) : undefined;
    const found = distinct?.length ?? countUnique(c, total);
    c.setOutput(0, axis === undefined ? c.vector(found) : c.replaceDim(x, axis, found));
    c.setValues(0, () => distinct);
    [found, total, found].forEach((length, i) => c.setOutput(i + 1, [length], "int64"));
  },
});

/** The `k` largest or smallest elements along an axis, and their indices. `k` is an input from opset 10. */
export const TopK = defineOp({
  name: "TopK",
  requiredInputs: (opset) => opset < 10 ? [0] : [0, 1],
  attrs: { axis: int(-1), k: optional(size()), largest: bool(true), sorted: bool(true) },
  outputs: () => 2,
  example: { inputs: { x: ["N", "C"], k: { values: ["k"] } } },
  infer(c, { axis, k, largest, sorted }) {
    if (!k) c.withValue(readVectorLength(c, 1), 1, "K axis 0 must be 1");
    setTopK(c, { input: 0, k: k ?? c.sizeFrom(1), axis, indexType: "int64" });
    if (sorted) foldSorted(c, largest);
  },
});

/** The batch, class and index of each box that overlaps no better one. */
export const NonMaxSuppression = defineOp({
  name: "NonMaxSuppression",
  example: {
    inputs: { boxes: ["N", "B", 4], scores: ["N", "C", "B"], max_output_boxes_per_class: { values: ["M"] } },
  },
  infer(c) {
    const boxes = c.withRank(c.input(0), 3), scores = c.withRank(c.input(1), 3);
    const batch = c.merge(c.dim(boxes, 0), c.dim(scores, 0), "scores must match boxes on batch axis 0");
    const count = c.merge(c.dim(boxes, 1), c.dim(scores, 2), "scores axis 2 must equal boxes axis 1");
    c.withValue(c.dim(boxes, 2), 4, "boxes axis 2 must be 4");
    const limit = c.hasInput(2) ? c.dims(2)?.[0] : Dim.of(0);
    c.setOutput(0, [countKeptBoxes(c, count, limit, batch.mul(c.dim(scores, 1))), 3], "int64");
  },
});
