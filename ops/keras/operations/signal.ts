/** The Fourier transforms and framing functions of `keras.ops`. A complex tensor is a pair of real ones. */

import {
  type Attributes,
  type AttributeValues,
  bool,
  count,
  type Dim,
  type InferenceContext,
  type NoAttributes,
  oneOf,
  type Op,
  type OpDefinition,
  optional,
  type Shape,
  size,
} from "../../../lib/rule/mod.ts";
import { renameOp } from "../../common/builders/standard_rules.ts";
import { computeOneSidedLength } from "../../common/nn/fourier.ts";
import { ZERO } from "../../common/nn/window.ts";
import { expectDim, requireDimAtLeast } from "../../common/shape/input_axes.ts";
import { mergeInputs, readVectorLength } from "../../common/shape/operands.ts";
import { computeResultType, TO_FLOAT } from "../shared/dtypes.ts";
import { defineOperation, defineShapeOperation, setOutputs } from "../shared/operations.ts";
import { countFrames } from "../shared/windows.ts";

/** Input 0's shape with its last `axisCount` axes replaced by `dims`. */
const replaceTrailingAxes = (c: InferenceContext, axisCount: number, dims: readonly Dim[]): Shape =>
  c.concatenate(c.subshape(c.input(0), 0, -axisCount), dims);

const readLength = (c: InferenceContext): Dim => c.dim(c.input(0), -1);

/** A function whose outputs are the real and the imaginary part of a tensor. */
function defineComplexResult<A extends Attributes = NoAttributes>(
  definition: Omit<OpDefinition<A>, "infer">,
  computeShape: (c: InferenceContext, attrs: AttributeValues<A>) => Shape,
): Op<A> {
  return defineOperation<A>({
    ...definition,
    outputs: () => 2,
    infer: (c, attrs) => setOutputs(c, new Array(2).fill(computeShape(c, attrs)), computeResultType(c)),
  });
}

export const FFT = defineComplexResult({ name: "FFT" }, (c) => mergeInputs(c));
export const FFT2 = renameOp("FFT2", FFT);
export const IFFT2 = renameOp("IFFT2", FFT);

const FFT_LENGTH = { fft_length: optional(count()) };
const FRAMES = { sequence_length: count(), sequence_stride: count() };
const SHORT_TIME = { ...FRAMES, fft_length: count(), center: bool(true) };

export const RFFT = defineComplexResult(
  { name: "RFFT", attrs: FFT_LENGTH, example: { inputs: { x: ["N", "T"] } } },
  (c, { fft_length }) => replaceTrailingAxes(c, 1, [computeOneSidedLength(fft_length ?? readLength(c))]),
);

export const IRFFT = defineShapeOperation({ name: "IRFFT", attrs: FFT_LENGTH }, (c, { fft_length }) => {
  if (!fft_length) requireDimAtLeast(c, 0, -1, 2, "the spectrum must have at least 2 frequencies");
  return replaceTrailingAxes(c, 1, [fft_length ?? readLength(c).sub(1).mul(2)]);
});

export const ExtractSequences = defineShapeOperation(
  { name: "ExtractSequences", attrs: FRAMES },
  (c, { sequence_length: frame, sequence_stride: step }) =>
    replaceTrailingAxes(c, 1, [countFrames(c, frame, step, false), frame]),
);

export const STFT = defineComplexResult(
  {
    name: "STFT",
    attrs: SHORT_TIME,
    example: {
      inputs: { x: ["N", "T"] },
      attrs: { sequence_length: 400, sequence_stride: 160, fft_length: 512 },
    },
  },
  (c, { sequence_stride, fft_length, center }) =>
    replaceTrailingAxes(c, 1, [
      countFrames(c, fft_length, sequence_stride, center),
      computeOneSidedLength(fft_length),
    ]),
);

export const ISTFT = defineShapeOperation(
  { name: "ISTFT", attrs: { ...SHORT_TIME, length: optional(size()) } },
  (c, { sequence_stride, fft_length, center, length }) => {
    const full = c.dim(c.input(0), -2).sub(1).mul(sequence_stride).add(fft_length),
      margin = center ? fft_length.floorDiv(2) : ZERO;
    return replaceTrailingAxes(c, 2, [length ? c.min(length, full.sub(margin)) : full.sub(margin.mul(2))]);
  },
);

export const Correlate = defineShapeOperation({
  name: "Correlate",
  attrs: { mode: oneOf("valid", "same", "full") },
}, (c, { mode }) => {
  const a = readVectorLength(c, 0), b = readVectorLength(c, 1), longer = c.max(a, b);
  return [mode === "same" ? longer : mode === "full" ? a.add(b).sub(1) : longer.sub(c.min(a, b)).add(1)];
}, TO_FLOAT);

export const ViewAsComplex = defineShapeOperation({ name: "ViewAsComplex" }, (c) => {
  expectDim(c, 0, -1, 2, "the last axis must hold a real and an imaginary part");
  return replaceTrailingAxes(c, 1, []);
}, () => "complex64");

export const ViewAsReal = defineShapeOperation(
  { name: "ViewAsReal" },
  (c) => c.concatenate(c.input(0), [2]),
  (type) => type === "complex128" ? "float64" : "float32",
);
