/** Audio preprocessing layers: https://keras.io/api/layers/preprocessing_layers/audio_preprocessing/ */

import {
  type AttributeValues,
  bool,
  count,
  Dim,
  type InferenceContext,
  oneOf,
  optional,
  string,
} from "../../../lib/rule/mod.ts";
import { computeOneSidedLength } from "../../common/nn/fourier.ts";
import { computeOutputSize, createWindow } from "../../common/nn/window.ts";
import { DATA_FORMAT, readLayout } from "../shared/attributes.ts";
import { defineLayer, LAYER } from "../shared/layer.ts";
import { countFrames, createFeatureMapExample } from "../shared/windows.ts";

export const MelSpectrogram = defineLayer({
  name: "MelSpectrogram",
  attrs: { ...LAYER, fft_length: count(2048), sequence_stride: count(512), num_mel_bins: count(128) },
  infer(c, { fft_length, sequence_stride, num_mel_bins }) {
    const input = c.withRankAtLeast(c.input(0), 1);
    const frames = countFrames(c, fft_length, sequence_stride, true);
    c.setOutput(0, c.concatenate(c.subshape(input, 0, -1), [num_mel_bins, frames]));
  },
  example: { inputs: { inputs: ["N", "T"] } },
}, "all");

const STFT = {
  ...LAYER,
  ...DATA_FORMAT,
  mode: string("log"),
  frame_length: count(256),
  frame_step: optional(count()),
  fft_length: optional(count()),
  padding: oneOf("valid", "same"),
  expand_dims: bool(false),
};

/** The FFT length defaults to the frame length, rounded up to a power of 2. */
function countFrequencies(c: InferenceContext, attrs: AttributeValues<typeof STFT>): Dim {
  const { value } = attrs.frame_length, rounded = value && Dim.of(2 ** Math.ceil(Math.log2(value)));
  return computeOneSidedLength(attrs.fft_length ?? (rounded || c.unknownDim()));
}

/** It convolves each channel with a real kernel, an imaginary one, or both. */
export const STFTSpectrogram = defineLayer({
  name: "STFTSpectrogram",
  attrs: STFT,
  infer(c, attrs) {
    const layout = readLayout(attrs), { batch, channels, spatial } = layout.split(c, c.input(0), 1);
    const { frame_length, frame_step = c.max(frame_length.floorDiv(2), 1) } = attrs;
    const padding = attrs.padding === "same" ? "SAME" : "VALID", frequencies = countFrequencies(c, attrs);
    const window = { ...createWindow(frame_length, frame_step), padding } as const;
    const frames = computeOutputSize(c, spatial[0]!, window, layout.firstSpatialAxis);
    const output = attrs.expand_dims
      ? { batch, channels, spatial: [frames, frequencies] }
      : { batch, channels: channels.mul(frequencies), spatial: [frames] };
    c.setOutput(0, layout.join(c, output));
  },
  parameters: (c, attrs) =>
    countFrequencies(c, attrs).mul(attrs.frame_length).mul(["real", "imag"].includes(attrs.mode) ? 1 : 2),
  example: { inputs: createFeatureMapExample(1) },
});
