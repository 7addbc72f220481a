/** Merging layers: https://keras.io/api/layers/merging_layers/ */

import { type DType, int, isFloat, type Op, Shape } from "../../../lib/rule/mod.ts";
import { axisList, expandList } from "../../common/builders/list_attributes.ts";
import { ONE } from "../../common/nn/window.ts";
import { concat } from "../../common/shape/concat.ts";
import { computeContractionCost } from "../../common/shape/contraction.ts";
import { expectDim } from "../../common/shape/input_axes.ts";
import { computeResultType, setOutputType } from "../shared/dtypes.ts";
import { defineLayer, LAYER } from "../shared/layer.ts";
import { broadcastPair } from "../../common/shape/broadcast.ts";

/** The inputs broadcast, after axes of 1 are inserted after the batch axis of those with a lower rank. */
function defineMerge(name: string, mapType = (type: DType): DType | null => type): Op<typeof LAYER> {
  return defineLayer({
    name,
    attrs: LAYER,
    infer(c) {
      const shapes = c.inputShapes(),
        rank = Math.max(c.input(0).rank ?? 0, ...shapes.map((shape) => shape.rank ?? 0));
      const aligned = shapes.map((shape) =>
        shape.dims && shape.dims.length < rank
          ? new Shape(shape.dims.toSpliced(1, 0, ...new Array(rank - shape.dims.length).fill(ONE)))
          : shape
      );
      const promoted = computeResultType(c);
      const shape = aligned.reduce((a, b, i) =>
        broadcastPair(c, a, b, b === shapes[i] ? i : `aligned input ${i}`)
      );
      c.setOutput(0, shape, promoted && mapType(promoted));
    },
    example: { inputs: { a: ["N", "T", "C"], b: ["N", "C"] } },
  });
}

export const Add: Op<typeof LAYER> = { ...defineMerge("Add"), isAddition: true };
export const Subtract = defineMerge("Subtract");
export const Multiply = defineMerge("Multiply");
export const Maximum = defineMerge("Maximum");
export const Minimum = defineMerge("Minimum");
/** Backends differ in the mean of integers. */
export const Average = defineMerge("Average", (type) => isFloat(type) ? type : null);

export const Concatenate = defineLayer({
  name: "Concatenate",
  attrs: { ...LAYER, axis: int(-1) },
  infer(c, { axis }) {
    concat(c, axis);
    setOutputType(c, computeResultType(c));
  },
  example: { inputs: { a: ["N", "A"], b: ["N", "B"] } },
});

/** Contracts one axis of each input, sample by sample. */
export const Dot = defineLayer({
  name: "Dot",
  attrs: { ...LAYER, axes: axisList() },
  infer(c, attrs) {
    const [a, b] = [0, 1].map((i) => c.withRankAtLeast(c.input(i), 2).dims), type = computeResultType(c);
    if (!a || !b) return c.setOutput(0, Shape.UNKNOWN, type);
    const axes = expandList(c, attrs.axes, 2, "axes");
    const axisA = c.axis(axes[0]!, a), axisB = c.axis(axes[1]!, b);
    if (axisA === 0 || axisB === 0) c.fail("axes cannot include the batch axis, 0");
    expectDim(c, 1, axisB, a[axisA]!, "the contracted axes must match");
    const batch = expectDim(c, 1, 0, a[0]!, "the batch sizes must match");
    const free = [...a.toSpliced(axisA, 1).slice(1), ...b.toSpliced(axisB, 1).slice(1)];
    c.setOutput(0, [batch, ...free.length > 0 ? free : [ONE]], type);
  },
  cost: (c, { axes }) => computeContractionCost(c, axes.slice(0, 1)),
  example: { inputs: { a: ["N", "T", "C"], b: ["N", "S", "C"] }, attrs: { axes: 2 } },
});
