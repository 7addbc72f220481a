/** Ops that read at indices: https://www.tensorflow.org/api_docs/python/tf/raw_ops */

import { defineOp, dtype, int, optional, string } from "../../../lib/rule/mod.ts";
import { computeGatherShape, computeIndexedShape, gather, gatherRows } from "../../common/shape/gather.ts";
import { readVariable } from "../shared/operands.ts";

const range = "positive";
const INDICES = { shape: ["N", "T"], dtype: "int32" }, ROWS = { shape: ["K", 2], dtype: "int32" };

export const Gather = defineOp({
  name: "Gather",
  infer: (c) => gather(c, { axis: 0, range }),
  example: { inputs: { params: ["V", "D"], indices: INDICES } },
});

export const GatherV2 = defineOp({
  name: "GatherV2",
  attrs: { batch_dims: int(0) },
  infer: (c, { batch_dims }) => gather(c, { axis: c.number(2), batchAxes: batch_dims, range }),
  example: { inputs: { params: ["V", "D"], indices: INDICES, axis: { values: 0 } } },
});

export const GatherNd = defineOp({
  name: "GatherNd",
  attrs: { bad_indices_policy: string("") },
  infer: (c, { bad_indices_policy }) =>
    gatherRows(c, { range: bad_indices_policy === "IGNORE" ? "unchecked" : range }),
  example: { inputs: { params: ["H", "W", "C"], indices: ROWS } },
});

/** GatherV2 from a variable, along the axis after the batch axes. */
export const ResourceGather = defineOp({
  name: "ResourceGather",
  attrs: { batch_dims: int(0), dtype: optional(dtype()) },
  infer(c, { batch_dims, dtype }) {
    const variable = readVariable(c),
      shape = computeGatherShape(c, variable.shape, { axis: batch_dims, batchAxes: batch_dims, range });
    c.setOutput(0, shape, dtype ?? variable.dtype ?? null);
  },
  example: { inputs: { resource: ["V", "D"], indices: INDICES } },
});

export const ResourceGatherNd = defineOp({
  name: "ResourceGatherNd",
  attrs: { dtype: optional(dtype()) },
  infer(c, { dtype }) {
    const variable = readVariable(c);
    c.setOutput(0, computeIndexedShape(c, variable.shape, { range }), dtype ?? variable.dtype ?? null);
  },
  example: { inputs: { resource: ["H", "W", "C"], indices: ROWS } },
});
