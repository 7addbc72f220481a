/** Fourier transforms: https://docs.openvino.ai/2025/documentation/openvino-ir-format/operation-sets.html */

import { bool, defineOp, type Dim, type InferenceContext, type Shape } from "../../../lib/rule/mod.ts";
import { renameOp } from "../../common/builders/standard_rules.ts";
import { requireAtLeast } from "../../common/shape/constraints.ts";
import { computeOneSidedLength } from "../../common/nn/fourier.ts";
import { resizeAxes } from "../../common/nn/resize.ts";
import {
  computeOutputSize,
  computeTransposedOutputSize,
  createWindow,
  type Window,
  ZERO,
} from "../../common/nn/window.ts";
import { expectDim, readRankBetween, requireDimAtMost } from "../../common/shape/input_axes.ts";

/** Input 0 without its last axis, which must be 2. */
function readComplexShape(c: InferenceContext): Shape {
  const shape = c.withRankAtLeast(c.input(0), 2);
  expectDim(c, 0, -1, 2, "the last axis must hold a real and an imaginary part");
  return c.subshape(shape, 0, -1);
}

/** `shape` with the lengths in input 2 on the axes in input 1. `mapLast` gives the dimension of the last of those. */
function transformAxes(
  c: InferenceContext,
  shape: Shape,
  mapLast = (length: Dim, _isGiven: boolean): Dim => length,
): Shape {
  const axes = c.numbers(1);
  if (!axes) return c.unknownShapeOfRank(shape.rank);
  const lengths = c.hasInput(2) ? c.dims(2) ?? axes.map(() => undefined) : undefined;
  return resizeAxes(c, shape, axes, lengths?.length, (dims) =>
    dims.map((dim, i) => {
      if (lengths && !lengths[i]) return c.unknownDim();
      const isGiven = lengths !== undefined && lengths[i]!.value !== -1, length = isGiven ? lengths[i]! : dim;
      return i === dims.length - 1 ? mapLast(length, isGiven) : length;
    }));
}

const axes = { values: [1] }, complexExample = { inputs: { data: ["N", "T", 2], axes } };

/** The discrete Fourier transform of complex numbers. */
export const DFT = defineOp({
  name: "DFT",
  infer: (c) => c.setOutput(0, c.concatenate(transformAxes(c, readComplexShape(c)), [2])),
  example: complexExample,
});
export const IDFT = renameOp("IDFT", DFT);

/** The one-sided transform of real numbers. */
export const RDFT = defineOp({
  name: "RDFT",
  infer: (c) => c.setOutput(0, c.concatenate(transformAxes(c, c.input(0), computeOneSidedLength), [2])),
  example: { inputs: { data: ["N", "T"], axes } },
});

export const IRDFT = defineOp({
  name: "IRDFT",
  infer(c) {
    const restoreLength = (length: Dim, isGiven: boolean): Dim => isGiven ? length : length.sub(1).mul(2);
    c.setOutput(0, transformAxes(c, readComplexShape(c), restoreLength));
  },
  example: complexExample,
});

/** The frame size in input 2 and the frame step in input 3. The window in input 1 must fit in a frame. */
function readFrame(c: InferenceContext): Window {
  const frameSize = c.sizeFrom(2), frameStep = c.sizeFrom(3);
  requireAtLeast(c, frameStep, 1, "frame_step must be positive");
  c.withRank(c.input(1), 1);
  requireDimAtMost(c, 1, 0, frameSize, "the window must fit in frame_size");
  return createWindow(frameSize, frameStep);
}

const frameInputs = { window: ["F"], frame_size: { values: "F" }, frame_step: { values: "S" } };

/** The one-sided transform of each frame of a signal. */
export const STFT = defineOp({
  name: "STFT",
  attrs: { transpose_frames: bool(false) },
  infer(c, { transpose_frames }) {
    const signal = readRankBetween(c, 0, 1, 2), frame = readFrame(c);
    const frames = computeOutputSize(c, c.dim(signal, -1), frame, (signal.rank ?? 1) - 1);
    const bins = computeOneSidedLength(frame.kernel),
      spectrum = transpose_frames ? [bins, frames] : [frames, bins];
    c.setOutput(0, c.concatenate(c.subshape(signal, 0, -1), spectrum, [2]));
  },
  example: { inputs: { signal: ["N", "T"], ...frameInputs } },
});

/** The inverse of `STFT`, from `[N, bins, frames, 2]`. Input 4 may hold the signal's length. */
export const ISTFT = defineOp({
  name: "ISTFT",
  attrs: { center: bool(false) },
  infer(c, { center }) {
    const data = readRankBetween(c, 0, 3, 4), frame = readFrame(c);
    expectDim(c, 0, -3, computeOneSidedLength(frame.kernel), "there must be floor(frame_size/2) + 1 bins");
    const margin = center ? frame.kernel.floorDiv(2) : ZERO;
    const length = c.hasInput(4)
      ? c.sizeFrom(4)
      : computeTransposedOutputSize(c, c.dim(data, -2), { ...frame, padding: [margin, margin] });
    c.setOutput(0, c.concatenate(c.subshape(data, 0, -3), [length]));
  },
  example: { inputs: { data: ["N", "floor(F/2) + 1", "L", 2], ...frameInputs } },
});
