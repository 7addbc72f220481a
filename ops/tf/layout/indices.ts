/** Row updates and index conversions: https://www.tensorflow.org/api_docs/python/tf/raw_ops. */

import { defineOp, Dim, string } from "../../../lib/rule/mod.ts";
import { requireIndices } from "../../common/shape/gather.ts";
import { moveValues } from "../../common/constant_folding/indexing.ts";
import { readVectorLength } from "../../common/shape/operands.ts";

/** Replaces the rows of `x` at the indices `i` with the rows of `v`. */
export const InplaceUpdate = defineOp({
  name: "InplaceUpdate",
  infer(c) {
    const rows = readVectorLength(c, 1), x = c.withRankAtLeast(c.input(0), 1);
    c.merge(c.replaceDim(x, 0, rows), c.input(2), "v must have one row of x for each index in i", {
      operand: 2,
    });
    c.setOutput(0, x);
  },
});
export const InplaceAdd = { ...InplaceUpdate, name: "InplaceAdd" };
export const InplaceSub = { ...InplaceUpdate, name: "InplaceSub" };

/** Converts flat indices to coordinates in the shape in input 1, with one row for each axis. */
export const UnravelIndex = defineOp({
  name: "UnravelIndex",
  example: { inputs: { indices: { shape: ["K"], dtype: "int64" }, dims: { values: ["H", "W"] } } },
  infer(c) {
    requireIndices(c, 0, c.numElements(c.shapeFromTensor(1)), "positive");
    c.setOutput(0, c.concatenate(c.withRank(c.input(1), 1), c.withRankAtMost(c.input(0), 1)));
  },
});

const FORMATS = { src_format: string("NHWC"), dst_format: string("NCHW") };

/** Reorders a list that has an entry for each axis, or for each spatial one, from one layout to another. */
export const DataFormatVecPermute = defineOp({
  name: "DataFormatVecPermute",
  attrs: FORMATS,
  infer(c, { src_format, dst_format }) {
    const list = c.withRankAtLeast(c.withRankAtMost(c.input(0), 2), 1);
    c.setOutput(0, list);
    const [from, to] = [src_format, dst_format].map((format) =>
      list.at(0)?.value === format.length ? format : format.replace(/[NC]/g, "")
    );
    moveValues(c, 0, 0, (index) => {
      const source = from!.indexOf(to![index[0]!] ?? "?");
      return source < 0 ? undefined : index.with(0, source);
    });
  },
});

export const DataFormatDimMap = defineOp({
  name: "DataFormatDimMap",
  attrs: FORMATS,
  infer(c, { src_format, dst_format }) {
    c.setOutput(0, c.input(0));
    const mapAxis = (axis: number): Dim =>
      Dim.of(dst_format.indexOf(src_format[c.axis(axis, src_format.length)]!));
    c.setValues(0, () => c.numbers(0)?.map(mapAxis));
  },
});
