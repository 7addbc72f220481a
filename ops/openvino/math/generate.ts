/** Ranges and generated tensors: https://docs.openvino.ai/2025/documentation/openvino-ir-format/operation-sets.html */

import { defineOp, int, isFloat, optional, tensor } from "../../../lib/rule/mod.ts";
import { castElement } from "../../common/constant_folding/cast.ts";
import { computeStackShape } from "../../common/shape/concat.ts";
import { getOnlyElement, setRange } from "../../common/shape/fill.ts";
import { readShapeVector } from "../../common/shape/operands.ts";
import { openvinoType } from "../shared/element_type.ts";

export const Constant = defineOp({
  name: "Constant",
  attrs: { value: tensor() },
  infer: (c, { value }) => c.setInfo(0, value),
});

/** The numbers from a start up to a stop, by a step. The operands are converted to `output_type` first. */
export const Range = defineOp({
  name: "Range",
  attrs: { output_type: optional(openvinoType()) },
  infer(c, { output_type }) {
    const dtype = output_type ?? c.dtype(0);
    const [start, limit, delta] = [0, 1, 2].map((i) => {
      const element = getOnlyElement(c, i);
      return !dtype || isFloat(dtype) && isFloat(c.dtype(i)) ? element : castElement(c, element, dtype);
    });
    setRange(c, { start, limit, delta, dtype });
  },
  example: { inputs: { start: { values: "a" }, stop: { values: "b" }, step: { values: "s" } } },
});

export const OneHot = defineOp({
  name: "OneHot",
  attrs: { axis: int(-1) },
  infer: (c, { axis }) =>
    c.setOutput(0, computeStackShape(c, c.input(0), c.sizeFrom(1), axis), c.dtype(2) ?? null),
  example: {
    inputs: { indices: { shape: ["N", "L"], dtype: "int64" }, depth: { values: "D" }, on: [], off: [] },
  },
});

/** Matrices with ones on a diagonal. Input 3 may hold the batch dimensions. */
export const Eye = defineOp({
  name: "Eye",
  attrs: { output_type: openvinoType("f32") },
  infer(c, { output_type }) {
    const batch = c.hasInput(3) ? c.shapeFromTensor(3) : [];
    c.setOutput(0, c.concatenate(batch, [c.sizeFrom(0), c.sizeFrom(1)]), output_type);
  },
  example: {
    inputs: { num_rows: { values: "R" }, num_columns: { values: "C" }, diagonal_index: { values: 0 } },
  },
});

export const RandomUniform = defineOp({
  name: "RandomUniform",
  attrs: { output_type: openvinoType("f32") },
  infer: (c, { output_type }) => c.setOutput(0, readShapeVector(c, 0), output_type),
  example: { inputs: { shape: { values: ["N", "C"] }, minval: [], maxval: [] } },
});

/** Classes drawn from each row of probabilities. */
export const Multinomial = defineOp({
  name: "Multinomial",
  attrs: { convert_type: openvinoType("i64") },
  infer: (c, { convert_type }) =>
    c.setOutput(0, [c.withRank(c.input(0), 2).dims[0], c.sizeFrom(1)], convert_type),
  example: { inputs: { probs: ["N", "C"], num_samples: { values: "S" } } },
});
