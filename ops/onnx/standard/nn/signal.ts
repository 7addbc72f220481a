/** Signal processing: https://onnx.ai/onnx/operators/onnx__DFT.html */

import {
  bool,
  defineOp,
  type Dim,
  eq,
  type InferenceContext,
  int,
  optional,
  or,
} from "../../../../lib/rule/mod.ts";
import { computeOneSidedLength } from "../../../common/nn/fourier.ts";
import { computeOutputSize, createWindow } from "../../../common/nn/window.ts";
import { elementType } from "../../shared/element_type.ts";
import { readVectorLength } from "../../../common/shape/operands.ts";
import { requireAtLeast } from "../../../common/shape/constraints.ts";

function requireComplexAxis(c: InferenceContext, parts: Dim): void {
  c.require(or(eq(parts, 1), eq(parts, 2)), "input axis -1 must be 1 (real) or 2 (complex)", [parts]);
}

/** The discrete Fourier transform along one axis. The last axis holds real and imaginary parts. */
export const DFT = defineOp({
  name: "DFT",
  attrs: { axis: optional(int()), inverse: bool(false), onesided: bool(false) },
  infer(c, { axis, inverse, onesided }) {
    const x = c.withRankAtLeast(c.input(0), 2), toReal = inverse && onesided;
    if (!x.dims) return c.setOutput(0, x);
    if (toReal) c.withValue(c.dim(x, -1), 2, "input axis -1 must be 2 in an inverse one-sided transform");
    else requireComplexAxis(c, c.dim(x, -1));
    const y = c.replaceDim(x, -1, toReal ? 1 : 2), last = x.dims.length - 1;
    const along = c.hasInput(2) ? c.number(2) : axis ?? (c.opset < 20 ? 1 : -2);
    if (along === undefined) {
      const resizes = onesided || c.hasInput(1);
      const shape = y.map((dim, i) => resizes && i < last ? c.unknownDim("the axis is not known") : dim);
      return c.setOutput(0, shape);
    }
    if (c.axis(along, last + 1) === last) {
      c.fail("the last axis holds real and imaginary parts, not the signal");
    }
    const given = c.dim(x, along),
      length = c.hasInput(1) ? c.sizeFrom(1) : toReal ? given.sub(1).mul(2) : given;
    const location = c.hasInput(1) ? { operand: 1 } : { operand: 0, axis: along };
    requireAtLeast(c, length, 1, "the transform's length must be at least 1", location);
    c.setOutput(0, c.replaceDim(y, along, onesided && !inverse ? computeOneSidedLength(length) : length));
  },
  example: { inputs: { input: ["N", "L", 1] }, attrs: { onesided: true } },
});

/** The Fourier transform of each frame of `[N, L, 1 or 2]`. */
export const STFT = defineOp({
  name: "STFT",
  attrs: { onesided: bool(true) },
  infer(c, { onesided }) {
    // Exporters also leave out the last axis of a real signal.
    const x = c.input(0),
      [batch, length, parts] = c.withRank(x, x.rank === 2 ? 2 : 3).dims as [Dim, Dim, Dim?];
    if (parts) requireComplexAxis(c, parts);
    const windowLength = c.hasInput(2) ? readVectorLength(c, 2) : undefined;
    const frameLength = c.hasInput(3) ? c.sizeFrom(3) : undefined, stride = c.sizeFrom(1);
    const kernel = frameLength && windowLength
      ? c.merge(frameLength, windowLength, "window axis 0 must equal frame_length")
      : frameLength ?? windowLength ?? length;
    requireAtLeast(c, stride, 1, "frame_step must be at least 1", { operand: 1 });
    const frames = computeOutputSize(c, length, createWindow(kernel, stride), 1);
    c.setOutput(0, [batch, frames, onesided ? computeOneSidedLength(kernel) : kernel, 2]);
  },
  example: { inputs: { signal: ["N", "L", 1], frame_step: { values: "hop" }, window: ["n"] } },
});

const OUTPUT_TYPE = { output_datatype: elementType("float32") };

export const BlackmanWindow = defineOp({
  name: "BlackmanWindow",
  attrs: OUTPUT_TYPE,
  infer: (c, { output_datatype }) => c.setOutput(0, [c.sizeFrom(0)], output_datatype),
  example: { inputs: { size: { values: "n" } } },
});

export const HammingWindow = { ...BlackmanWindow, name: "HammingWindow" };
export const HannWindow = { ...BlackmanWindow, name: "HannWindow" };

/** The matrix that takes a one-sided spectrum to mel bins. */
export const MelWeightMatrix = defineOp({
  name: "MelWeightMatrix",
  requiredInputs: [0, 1, 2, 3, 4],
  attrs: OUTPUT_TYPE,
  infer(c, { output_datatype }) {
    c.setOutput(0, [computeOneSidedLength(c.sizeFrom(1)), c.sizeFrom(0)], output_datatype);
  },
  example: {
    inputs: {
      num_mel_bins: { values: "M" },
      dft_length: { values: "n" },
      sample_rate: [],
      lower_edge_hertz: [],
      upper_edge_hertz: [],
    },
  },
});
