/** Fourier transforms and audio: https://www.tensorflow.org/api_docs/python/tf/raw_ops/RFFT */

import {
  count,
  defineOp,
  Dim,
  dtype,
  eq,
  ge,
  type InferenceContext,
  type NoAttributes,
  type Op,
  type Shape,
} from "../../../lib/rule/mod.ts";
import { expectInput, requireAtLeast } from "../../common/shape/constraints.ts";
import { computeOneSidedLength } from "../../common/nn/fourier.ts";

const defineComplexFft = (name: string, axes: number): Op<NoAttributes> =>
  defineOp({ name, infer: (c) => c.setOutput(0, c.withRankAtLeast(c.input(0), axes)) });

// Complex transforms of the last one to three axes, and their inverses.
export const FFT = defineComplexFft("FFT", 1);
export const FFT2D = defineComplexFft("FFT2D", 2);
export const FFT3D = defineComplexFft("FFT3D", 3);
export const IFFT = defineComplexFft("IFFT", 1);
export const IFFT2D = defineComplexFft("IFFT2D", 2);
export const IFFT3D = defineComplexFft("IFFT3D", 3);

/** The shape of a transform between a real signal, whose lengths input 1 holds, and its one-sided spectrum. */
function computeRealFftShape(c: InferenceContext, axes: number, inverse: boolean): Shape {
  expectInput(c, 1, [axes], "each transformed axis must have a length");
  return c.withRankAtLeast(c.input(0), axes).map((size, axis) => {
    const i = axis - c.input(0).rank! + axes;
    if (i < 0) return size;
    const length = c.sizeFrom(1, i);
    const bins = i < axes - 1 ? length : c.choose(ge(length, 1), computeOneSidedLength(length), 0),
      read = inverse ? bins : length;
    const options = { operand: 0, axis, unless: eq(size, 0) };
    requireAtLeast(c, size, read, "the input must be as long as the transform reads", options);
    return inverse ? length : bins;
  });
}

const REAL_ATTRS = { Treal: dtype("float32"), Tcomplex: dtype("complex64") };

function defineRealFft(name: string, axes: number, inverse = false): Op<typeof REAL_ATTRS> {
  const sizes = ["D", "H", "W"].slice(-axes);
  return defineOp({
    name,
    attrs: REAL_ATTRS,
    infer: (c, { Treal, Tcomplex }) =>
      c.setOutput(0, computeRealFftShape(c, axes, inverse), inverse ? Treal : Tcomplex),
    example: {
      inputs: { input: ["N", ...sizes], fft_length: { values: sizes.map((size) => size.toLowerCase()) } },
    },
  });
}

// The one-sided spectra of the last one to three real axes, and their inverses.
export const RFFT = defineRealFft("RFFT", 1);
export const RFFT2D = defineRealFft("RFFT2D", 2);
export const RFFT3D = defineRealFft("RFFT3D", 3);
export const IRFFT = defineRealFft("IRFFT", 1, true);
export const IRFFT2D = defineRealFft("IRFFT2D", 2, true);
export const IRFFT3D = defineRealFft("IRFFT3D", 3, true);

/** The spectrogram `[channels, frames, bins]` of `[samples, channels]`. Frames are padded to a power of 2. */
export const AudioSpectrogram = defineOp({
  name: "AudioSpectrogram",
  attrs: { window_size: count(), stride: count() },
  infer(c, { window_size, stride }) {
    const [samples, channels] = c.withRank(c.input(0), 2).dims as [Dim, Dim], length = c.valueOf(window_size);
    const frames = c.max(samples.sub(window_size).floorDiv(stride).add(1), 0);
    const bins = length && computeOneSidedLength(Dim.of(2 ** Math.ceil(Math.log2(length))));
    c.setOutput(0, [channels, frames, bins], "float32");
  },
  example: { inputs: { input: ["L", "C"] }, attrs: { window_size: 400, stride: "s" } },
});

/** The mel-frequency cepstral coefficients of each frame of a spectrogram. */
export const Mfcc = defineOp({
  name: "Mfcc",
  attrs: { dct_coefficient_count: count(13) },
  infer: (c, attrs) =>
    c.setOutput(0, c.replaceDim(c.withRank(c.input(0), 3), 2, attrs.dct_coefficient_count), "float32"),
  example: {
    inputs: { spectrogram: ["C", "T", "F"], sample_rate: [] },
    attrs: { dct_coefficient_count: "M" },
  },
});
