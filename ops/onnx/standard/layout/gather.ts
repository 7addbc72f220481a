/** Ops that read or write at indices: https://onnx.ai/onnx/operators/ */

import { defineOp, int, oneOf } from "../../../../lib/rule/mod.ts";
import { gather, gatherElements, gatherRows } from "../../../common/shape/gather.ts";
import { scatterElements, scatterRows } from "../../../common/shape/scatter.ts";
import { requireAtMost } from "../../../common/shape/constraints.ts";

const reduction = oneOf("none", "add", "mul", "max", "min");

export const Gather = defineOp({
  name: "Gather",
  attrs: { axis: int(0) },
  infer: (c, { axis }) => gather(c, { axis, range: "signed" }),
  example: { inputs: { data: ["V", "D"], indices: { shape: ["N", "T"], dtype: "int64" } } },
});

export const GatherElements = defineOp({
  name: "GatherElements",
  attrs: { axis: int(0) },
  infer: (c, { axis }) => gatherElements(c, { axis }),
  example: { inputs: { data: ["V", "D"], indices: { shape: ["K", "D"], dtype: "int64" } } },
});

export const GatherND = defineOp({
  name: "GatherND",
  attrs: { batch_dims: int(0) },
  infer: (c, { batch_dims }) => gatherRows(c, { range: "signed", batchAxes: batch_dims }),
  example: { inputs: { data: ["H", "W", "C"], indices: { shape: ["K", 2], dtype: "int64" } } },
});

export const ScatterElements = defineOp({
  name: "ScatterElements",
  attrs: { axis: int(0), reduction },
  infer: (c, { axis, reduction }) => scatterElements(c, { axis, reduction }),
});

/** ScatterElements before opset 11. */
export const Scatter = defineOp({
  name: "Scatter",
  attrs: { axis: int(0) },
  infer: (c, { axis }) => scatterElements(c, { axis }),
});

export const ScatterND = defineOp({
  name: "ScatterND",
  attrs: { reduction },
  infer: (c, { reduction }) => scatterRows(c, { range: "signed", reduction }),
});

/** A cache with an update written along `axis`, at an index for each sample. */
export const TensorScatter = defineOp({
  name: "TensorScatter",
  attrs: { axis: int(-2), mode: oneOf("linear", "circular") },
  infer(c, { axis, mode }) {
    const cache = c.withRankAtLeast(c.input(0), 2), update = c.input(1);
    if (!cache.dims) return c.setOutput(0, cache);
    if (c.axis(axis, cache.dims) === 0) c.fail("the axis cannot be the batch axis");
    const capacity = c.dim(cache, axis), length = c.dim(update, axis);
    requireAtMost(c, length, capacity, `update axis ${axis} must not exceed that of past_cache`);
    if (c.hasInput(2)) {
      c.merge(c.input(2), c.subshape(cache, 0, 1), "each sample must have one write index");
      if (mode === "linear") {
        c.requireElements(2, 0, capacity.sub(length), "the update must fit in the cache");
      }
    }
    c.setOutput(0, c.merge(cache, c.replaceDim(update, axis, capacity), "the update must match the cache"));
  },
});
