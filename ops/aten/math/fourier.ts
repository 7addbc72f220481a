/** Fourier transforms: https://docs.pytorch.org/docs/stable/fft.html */

import {
  type AttributeValues,
  bool,
  count,
  type Dim,
  eq,
  type InferenceContext,
  int,
  offset,
  offsets,
  type Op,
  optional,
  size,
  string,
} from "../../../lib/rule/mod.ts";
import { isComplex, toReal } from "../../common/builders/dtypes.ts";
import { axisList } from "../../common/builders/list_attributes.ts";
import { normalizeDistinctAxes, requireLength } from "../../common/constant_folding/data_movement.ts";
import { requireAtLeast, requireAtMost, requireEqual } from "../../common/shape/constraints.ts";
import { computeOneSidedLength } from "../../common/nn/fourier.ts";
import {
  computeOutputSize,
  computeTransposedOutputSize,
  createWindow,
  ZERO,
} from "../../common/nn/window.ts";
import { locateAxis, requireDimAtLeast } from "../../common/shape/input_axes.ts";
import { defineAtenOp } from "../shared/define.ts";
import { getDims, requireRank, requireShape } from "../shared/operands.ts";
import { defineMapOp } from "../shared/pointwise.ts";
import { promoteAll, toComplex } from "../shared/promotion.ts";

/** How the last transformed axis changes: not at all, to one side of a real signal's spectrum, or back from that. */
type Symmetry = "complex" | "real-to-half" | "half-to-real";

/** `lengths` are those of the full signals; -1 is the default. */
function setTransformed(
  c: InferenceContext,
  symmetry: Symmetry,
  givenAxes: readonly number[] | undefined,
  lengths?: readonly Dim[],
): void {
  const dims = [...getDims(c)], lastAxes = [...dims.keys()].slice(-(lengths?.length ?? 0));
  const axes = normalizeDistinctAxes(c, givenAxes ?? lastAxes, dims.length);
  if (lengths) requireLength(c, lengths, axes.length, "s");
  axes.forEach((axis, i) => {
    const kind = i === axes.length - 1 ? symmetry : "complex", given = lengths?.[i];
    const defaultLength = kind === "half-to-real" ? dims[axis]!.sub(1).mul(2) : dims[axis]!;
    const length = given && given.value !== -1 ? given : defaultLength;
    requireAtLeast(c, length, 1, "the signal cannot be empty", { operand: 0, axis });
    dims[axis] = kind === "real-to-half" ? computeOneSidedLength(length) : length;
  });
  const dtype = toComplex(c.dtype(0));
  c.setOutput(0, dims, symmetry === "half-to-real" ? toReal(dtype) : dtype);
}

const ONE_AXIS = { n: optional(offset()), dim: int(-1) },
  SEVERAL_AXES = { s: optional(offsets()), dim: optional(axisList()) };

const defineTransform = (names: string, symmetry: Symmetry): Op<typeof ONE_AXIS> =>
  defineAtenOp({
    names,
    attrs: ONE_AXIS,
    example: { inputs: { self: ["N", "L"] } },
    infer: (c, { n, dim }) => setTransformed(c, symmetry, [dim], n && [n]),
  });

const LAST_TWO_AXES = axisList([-2, -1]);

const defineTransformN = (
  names: string,
  symmetry: Symmetry,
  dim = SEVERAL_AXES.dim,
): Op<typeof SEVERAL_AXES> =>
  defineAtenOp({
    names,
    attrs: { ...SEVERAL_AXES, dim },
    example: { inputs: { self: ["H", "W"] } },
    infer: (c, { s, dim }) => setTransformed(c, symmetry, dim, s),
  });

export const fft_fft = defineTransform("fft_fft fft_ifft", "complex");
export const fft_rfft = defineTransform("fft_rfft fft_ihfft", "real-to-half");
export const fft_irfft = defineTransform("fft_irfft fft_hfft", "half-to-real");
export const fft_fft2 = defineTransformN("fft_fft2 fft_ifft2", "complex", LAST_TWO_AXES);
export const fft_fftn = defineTransformN("fft_fftn fft_ifftn _fft_c2c", "complex");
export const fft_rfft2 = defineTransformN("fft_rfft2 fft_ihfft2", "real-to-half", LAST_TWO_AXES);
export const fft_rfftn = defineTransformN("fft_rfftn fft_ihfftn", "real-to-half");
export const fft_irfft2 = defineTransformN("fft_irfft2 fft_hfft2", "half-to-real", LAST_TWO_AXES);
export const fft_irfftn = defineTransformN("fft_irfftn fft_hfftn", "half-to-real");
export const fft_fftshift = defineMapOp("fft_fftshift fft_ifftshift");

export const _fft_r2c = defineAtenOp({
  names: "_fft_r2c",
  attrs: { dim: axisList(), onesided: bool() },
  infer: (c, { dim, onesided }) => setTransformed(c, onesided ? "real-to-half" : "complex", dim),
});
export const _fft_c2r = defineAtenOp({
  names: "_fft_c2r",
  attrs: { dim: axisList(), last_dim_size: count() },
  infer: (c, { dim, last_dim_size }) => setTransformed(c, "half-to-real", dim.slice(-1), [last_dim_size]),
});

const FRAMES = {
  n_fft: count(),
  hop_length: optional(count()),
  win_length: optional(count()),
  onesided: optional(bool()),
};

/** Checks the window, and returns the distance between frames. */
function readHopLength(
  c: InferenceContext,
  { n_fft, hop_length, win_length = n_fft }: AttributeValues<typeof FRAMES>,
): Dim {
  requireAtMost(c, win_length, n_fft, "win_length cannot exceed n_fft");
  requireShape(c, 1, [win_length], "window");
  return hop_length ?? n_fft.floorDiv(4);
}

/** `torch.stft` pads before it calls the op. `center` is true by default only in the `overload` of that name. */
export const stft = defineAtenOp({
  names: "stft",
  operands: "self, window",
  attrs: {
    ...FRAMES,
    overload: string("default"),
    center: optional(bool()),
    pad_mode: string("reflect"),
    return_complex: optional(bool()),
  },
  example: {
    inputs: { self: ["N", "L"] },
    attrs: { n_fft: "n_fft", hop_length: "hop", return_complex: true },
  },
  infer(c, attrs) {
    const dims = requireRank(c, 0, 1, 2), hasComplexInput = isComplex(promoteAll(c, 0, 2));
    const { n_fft, pad_mode, center = attrs.overload === "center" } = attrs;
    const { onesided = !hasComplexInput, return_complex = hasComplexInput } = attrs;
    const side = center ? n_fft.floorDiv(2) : ZERO, dtype = toComplex(promoteAll(c, 0, 2));
    if (center && pad_mode === "reflect") {
      requireDimAtLeast(c, 0, -1, side.add(1), "the signal must be long enough to mirror");
    }
    const window = { ...createWindow(n_fft, readHopLength(c, attrs)), padding: [side, side] as const };
    const frames = computeOutputSize(c, dims.at(-1)!, window, dims.length - 1);
    const shape = [...dims.slice(0, -1), onesided ? computeOneSidedLength(n_fft) : n_fft, frames];
    c.setOutput(0, return_complex ? shape : [...shape, 2], (return_complex ? dtype : toReal(dtype)) ?? null);
  },
});

export const istft = defineAtenOp({
  names: "istft",
  operands: "self, window",
  attrs: { ...FRAMES, center: bool(true), length: optional(size()), return_complex: bool(false) },
  infer(c, attrs) {
    const dims = requireRank(c, 0, 2, 3),
      { n_fft, center, length, onesided, return_complex } = attrs,
      bins = dims.at(-2)!;
    const expected = onesided === false ? n_fft : computeOneSidedLength(n_fft);
    const options = { ...locateAxis(c, 0, -2), unless: onesided === undefined && eq(bins, n_fft) };
    requireEqual(c, bins, expected, "the frequency axis must match n_fft", options);
    const covered = computeTransposedOutputSize(
      c,
      dims.at(-1)!,
      createWindow(n_fft, readHopLength(c, attrs)),
    );
    const size = length ?? (center ? covered.sub(n_fft.floorDiv(2).mul(2)) : covered);
    requireAtLeast(c, size, 1, "the last output axis cannot be empty");
    c.setOutput(0, [...dims.slice(0, -2), size], return_complex ? c.dtype(0) : toReal(c.dtype(0)));
  },
});
