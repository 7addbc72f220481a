/** Ops that crop or pad axes: https://onnx.ai/onnx/operators/ */

import {
  defineOp,
  Dim,
  ge,
  type InferenceContext,
  ints,
  le,
  offsets,
  oneOf,
  optional,
  or,
} from "../../../../lib/rule/mod.ts";
import { isEmpty, requireAtLeast } from "../../../common/shape/constraints.ts";
import { pad, type Pads, readPadValue } from "../../../common/shape/pad.ts";
import {
  normalizeDistinctAxes,
  type PartialDims,
  requireLength,
} from "../../../common/constant_folding/data_movement.ts";
import { sliceAxes } from "../../../common/shape/slice.ts";

/** onnxruntime treats these ends as omitted, also for a negative step. */
const isOpenEnd = (end: Dim | undefined): boolean =>
  end !== undefined && end.isConstant &&
  (end.constantTerm === 0x7fffffffn || end.constantTerm === 0x7fffffffffffffffn);

export const Slice = defineOp({
  name: "Slice",
  requiredInputs: (opset) => opset < 10 ? [0] : [0, 1, 2],
  attrs: { starts: optional(offsets()), ends: optional(offsets()), axes: optional(ints()) },
  infer(c, attrs) {
    for (let i = 1; i < c.inputs.length; i++) if (c.hasInput(i)) c.withRank(c.input(i), 1);
    sliceAxes(c, {
      starts: attrs.starts ?? c.dims(1),
      ends: (attrs.ends ?? c.dims(2))?.map((end) => isOpenEnd(end) ? null : end),
      axes: attrs.axes ?? (c.hasInput(3) ? c.numbers(3) : null),
      steps: c.hasInput(4) ? c.dims(4) : null,
    });
  },
  example: {
    inputs: {
      data: ["T", "C"],
      starts: { values: ["a"] },
      ends: { values: ["b"] },
      axes: { values: [0] },
      steps: { values: [2] },
    },
  },
});

/** The pads of every axis, from those of the axes in input 3, or of all: first each start, then each end. */
function readPads(c: InferenceContext, amounts: PartialDims | undefined): Pads | undefined {
  const { dims } = c.input(0);
  if (!c.hasInput(3)) {
    const rank = dims?.length ?? Math.ceil((amounts?.length ?? 0) / 2);
    return amounts &&
      { before: requireLength(c, amounts, 2 * rank, "pads").slice(0, rank), after: amounts.slice(rank) };
  }
  const given = c.numbers(3);
  if (!dims || !given) return undefined;
  const axes = normalizeDistinctAxes(c, given, dims);
  if (amounts) requireLength(c, amounts, 2 * axes.length, "pads");
  const selectPads = (first: number): PartialDims =>
    dims.map((_, axis) => axes.includes(axis) ? amounts?.[first + axes.indexOf(axis)] : Dim.of(0));
  return { before: selectPads(0), after: selectPads(axes.length) };
}

/** onnxruntime crops first, so the padding of `mode` can copy only the elements that remain. */
function requireCroppedSource(c: InferenceContext, { before, after }: Pads, mode: string): void {
  c.input(0).dims?.forEach((size, axis) => {
    const start = before[axis], end = after[axis];
    if (!start || !end || c.proves(ge(start, 0)) && c.proves(ge(end, 0))) return;
    const remaining = size.add(c.min(start, 0)).add(c.min(end, 0)), location = { operand: 0, axis };
    requireAtLeast(c, remaining, 1, `negative pads must leave an element in ${mode} mode`, location);
    for (const amount of mode === "reflect" ? [start, end] : []) {
      const reason = "a reflect pad must be smaller than the cropped axis";
      const mismatch = { ...location, actual: amount, relation: "less than", expected: remaining } as const;
      c.require(or(le(amount, 0), le(amount, remaining.sub(1))), reason, mismatch);
    }
  });
}

/** Pads axes at both ends, or crops them where a pad is negative. */
export const Pad = defineOp({
  name: "Pad",
  requiredInputs: (opset) => opset < 11 ? [0] : [0, 1],
  attrs: { mode: oneOf("constant", "reflect", "edge", "wrap"), pads: optional(offsets()) },
  infer(c, { mode, pads }) {
    // The specification of opset 1 gives two different orders for its `paddings`.
    if (c.opset < 2 && !pads && !c.hasInput(1)) return pad(c, undefined, mode);
    if (c.hasInput(2)) c.withValue(c.numElements(c.input(2)), 1, "constant_value must have one element");
    const amounts = readPads(c, pads ?? c.dims(1)), copies = mode !== "constant" && !isEmpty(c, c.input(0));
    if (amounts && copies) requireCroppedSource(c, amounts, mode);
    // An empty tensor has nothing to mirror, so its reflect pads may have any length.
    pad(c, amounts, mode === "reflect" && !copies ? "edge" : mode, readPadValue(c, 2));
    // Before opset 11 the padding value is an attribute, and only floats are padded.
    if (pads) c.setOutput(0, c.output(0));
  },
  example: { inputs: { data: ["H", "W"], pads: { values: ["t", "l", "b", "r"] } } },
});

/** Crops or pads some axes about their centres, to given sizes. */
export const CenterCropPad = defineOp({
  name: "CenterCropPad",
  attrs: { axes: optional(ints()) },
  infer(c, { axes }) {
    const target = c.shapeFromTensor(1), x = c.input(0);
    if (!axes) return c.setOutput(0, x.dims ? c.withRank(target, x.dims.length, 1) : target);
    const { dims } = c.withRank(target, axes.length, 1),
      normalized = x.dims && normalizeDistinctAxes(c, axes, x.dims);
    c.setOutput(0, x.map((size, axis) => dims[normalized!.indexOf(axis)] ?? size));
  },
  example: { inputs: { input: ["H", "W", "C"], shape: { values: ["h", "w"] } }, attrs: { axes: [0, 1] } },
});
