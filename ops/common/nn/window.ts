/** A window that slides along one axis: the size that it gives, and the padding that it implies. */

import {
  type Condition,
  Dim,
  dim,
  type DimLike,
  type DimLocation,
  ge,
  type InferenceContext,
  InputError,
  isPaddingKeyword,
  type WindowAxis,
} from "../../../lib/rule/mod.ts";
import { requireAtLeast } from "../shape/constraints.ts";

/**
 * `VALID` pads nothing, and a pair is explicit padding before and after. `SAME` pads until the output is
 * `ceil(input/stride)`, with the odd element after; `SAME_LOWER` puts that element before.
 */
export type Padding<Size = DimLike> = "VALID" | "SAME" | "SAME_LOWER" | readonly [Size, Size];

/** How a window slides along one axis. */
export interface WindowOptions<Size = DimLike> {
  /** The number of elements that it reads. */
  readonly kernel: Size;
  /** The distance from one window to the next; 1 by default. */
  readonly stride?: Size;
  /** The distance between the elements that it reads; 1 by default. */
  readonly dilation?: Size;
  /** `VALID` by default. */
  readonly padding?: Padding<Size>;
  /** Keeps a last window that overhangs the padded input, unless it starts past the end of the input. */
  readonly ceil?: boolean;
}

/** A window with every option set. */
export type Window = Required<WindowOptions<Dim>>;

/** What is added at the two ends of an axis. */
export interface Pads {
  /** The padding before the first element. */
  readonly before: Dim;
  /** The padding after the last element. */
  readonly after: Dim;
}

/** What a window gives along one axis. */
export interface WindowedSize extends Pads {
  /** The output's size. */
  readonly size: Dim;
  /** The condition that the window fits the padded input. `size` is meaningless where it is false. */
  readonly fits: Condition;
}

export const ZERO: Dim = Dim.of(0), ONE: Dim = Dim.of(1);

/** A window that pads nothing. */
export const createWindow = (kernel: Dim, stride = ONE, dilation = ONE): Window => ({
  kernel,
  stride,
  dilation,
  padding: "VALID",
  ceil: false,
});

/** One window for each axis of `kernel`. A missing stride or dilation is 1. */
export const createWindows = (
  kernel: readonly Dim[],
  { strides, dilations }: Readonly<Record<"strides" | "dilations", readonly Dim[]>>,
  getPadding: (index: number) => Padding<Dim>,
  ceil = false,
): Window[] =>
  kernel.map((size, i) => ({
    kernel: size,
    stride: strides[i] ?? ONE,
    dilation: dilations[i] ?? ONE,
    padding: getPadding(i),
    ceil,
  }));

export const isSame = (padding: Padding): padding is "SAME" | "SAME_LOWER" =>
  padding === "SAME" || padding === "SAME_LOWER";

/** The input positions from a window's first to its last. */
export const computeExtent = ({ kernel, dilation }: Window): Dim =>
  dilation === ONE ? kernel : kernel.sub(1).mul(dilation).add(1);

const createWindowError = (detail: string): InputError =>
  new InputError(detail, { context: "Cannot slide a window" });

function parseAtLeast(min: number, name: string, source: DimLike): Dim {
  const parsed = dim(source), { value = min } = parsed;
  if (value < min) throw createWindowError(`${name} must be at least ${min}, got ${value}`);
  return parsed;
}

function parsePadding(padding: Padding): Padding<Dim> {
  if (padding === "VALID" || isSame(padding)) return padding;
  if (Array.isArray(padding) && padding.length === 2 && !padding.some(isPaddingKeyword)) {
    return [parseAtLeast(0, "padding", padding[0]), parseAtLeast(0, "padding", padding[1])];
  }
  throw createWindowError("padding must be VALID, SAME, SAME_LOWER or [before, after]");
}

function parseWindow({ kernel, stride = 1, dilation = 1, padding = "VALID", ceil }: WindowOptions): Window {
  return {
    kernel: parseAtLeast(1, "kernel", kernel),
    stride: parseAtLeast(1, "stride", stride),
    dilation: parseAtLeast(1, "dilation", dilation),
    padding: parsePadding(padding),
    ceil: ceil ?? false,
  };
}

function splitPadding(total: Dim, padding: Padding<Dim>): Pads {
  const half = total.floorDiv(2), rest = total.sub(half);
  return padding === "SAME_LOWER" ? { before: rest, after: half } : { before: half, after: rest };
}

const getExplicitPads = ({ padding }: Window): readonly [Dim, Dim] =>
  typeof padding === "string" ? [ZERO, ZERO] : padding;

/** The total padding that windows may cover, for padding other than `SAME`. */
function computeTotalPadding(window: Window, min: (a: Dim, b: Dim) => Dim): Dim {
  const [before, after] = getExplicitPads(window);
  // Rounding up is `stride - 1` more padding, but a window that starts inside ends within `extent - 1`.
  return before.add(window.ceil ? min(after.add(window.stride).sub(1), computeExtent(window).sub(1)) : after);
}

/** `surplus` is the total padding minus the extent. It is usually a number, so `input` takes one addition. */
const countWindows = (input: Dim, surplus: Dim, stride: Dim): Dim =>
  stride.isConstant
    ? input.add(surplus.add(stride)).floorDiv(stride)
    : input.add(surplus).floorDiv(stride).add(1);

/** The length that `count` windows cover. */
const computeCoveredLength = (count: Dim, window: Window): Dim =>
  count.sub(1).mul(window.stride).add(computeExtent(window));

/**
 * The output size of a convolution or a pooling along one axis, and its padding.
 *
 * ```ts
 * windowedSize("H", { kernel: "k", stride: "s", padding: ["p", "p"] }).size; // floor((H + 2p - k)/s) + 1
 * windowedSize(224, { kernel: 7, stride: 2, padding: "SAME" }); // size 112, before 2, after 3
 * ```
 * @param input The input dimension.
 * @param options The kernel size, stride, dilation and padding.
 */
export function windowedSize(input: DimLike, options: WindowOptions): WindowedSize {
  const length = dim(input), window = parseWindow(options), { padding, stride } = window;
  if (isSame(padding)) {
    const size = length.ceilDiv(stride);
    return {
      size,
      fits: true,
      ...splitPadding(computeCoveredLength(size, window).sub(length).max(0), padding),
    };
  }
  const [before, after] = getExplicitPads(window);
  const total = computeTotalPadding(window, (a, b) => a.min(b)), extent = computeExtent(window);
  return {
    size: countWindows(length, total.sub(extent), stride),
    fits: ge(length.add(total), extent),
    before,
    after,
  };
}

/**
 * `windowedSize` for each axis of an image or a volume, under one window or one for each axis.
 * @param inputs The input dimensions.
 * @param options The kernel size, stride, dilation and padding.
 */
export function windowedSizes(
  inputs: readonly DimLike[],
  options: WindowOptions | readonly WindowOptions[],
): WindowedSize[] {
  if ("kernel" in options) return inputs.map((input) => windowedSize(input, options));
  if (options.length !== inputs.length) {
    throw createWindowError(
      `expected one window for each of ${inputs.length} axes, got ${options.length} windows`,
    );
  }
  return inputs.map((input, axis) => windowedSize(input, options[axis]!));
}

/**
 * The padding that a transposed convolution crops to get from `input` to `output`. It is negative where
 * the output is longer than the windows cover. The odd element goes after, except under `SAME_LOWER`.
 *
 * ```ts
 * transposedPadding("H", "2H", { kernel: 4, stride: 2 }); // before 1, after 1
 * ```
 * @param input The input dimension.
 * @param output The output dimension.
 * @param options The kernel size, stride, dilation and padding.
 * @param outputPadding The extra size on one side of the output.
 */
export function transposedPadding(
  input: DimLike,
  output: DimLike,
  options: WindowOptions,
  outputPadding: DimLike = 0,
): Pads {
  const window = parseWindow(options);
  const total = computeCoveredLength(dim(input), window).add(dim(outputPadding)).sub(dim(output));
  return splitPadding(total, window.padding);
}

/** The number of windows along `axis` of `operand`, whose dimension is `input`. At least one must fit. */
export function computeOutputSize(
  c: InferenceContext,
  input: Dim,
  window: Window,
  axis: number,
  operand: DimLocation["operand"] = 0,
): Dim {
  if (isSame(window.padding)) return input.ceilDiv(window.stride);
  const total = computeTotalPadding(window, (a, b) => c.min(a, b)), extent = computeExtent(window);
  const reason = "the padded input must be at least as large as the window";
  requireAtLeast(c, input.add(total), extent, reason, { operand, axis });
  return countWindows(input, total.sub(extent), window.stride);
}

/** The size that a transposed window gives: what `input` windows cover, and `extra`, less the padding. */
export function computeTransposedOutputSize(
  c: InferenceContext,
  input: Dim,
  window: Window,
  extra: Dim = ZERO,
  axis?: number,
): Dim {
  const { padding, stride } = window, full = computeCoveredLength(input, window).add(extra);
  // Padding only crops, so windows that leave gaps fall short of `input * stride`.
  if (isSame(padding)) return c.min(full, input.mul(stride));
  const size = padding === "VALID" ? full : full.sub(padding[0].add(padding[1]));
  requireAtLeast(c, size, 1, "the padding must leave some of the output", { operand: "output", axis });
  return size;
}

/** An op's `window`, for consecutive axes. A transposed window reads at most `ceil(extent/stride)` inputs. */
export const getWindowAxes = (
  windows: readonly Window[],
  firstAxis: number,
  isTransposed = false,
): WindowAxis[] =>
  windows.map((window, i) => {
    const axis = firstAxis + i, extent = computeExtent(window), { kernel, stride, dilation } = window;
    if (!isTransposed) return { axis, extent, stride, kernel, dilation };
    return { axis, extent: extent.ceilDiv(stride), stride: ONE, upsampling: stride, kernel, dilation };
  });

/** `computeTransposedOutputSize` on spatial axis `index`, where only explicit padding crops, and may leave nothing. */
export function computeCroppedSize(
  c: InferenceContext,
  input: Dim,
  window: Window,
  extra: Dim,
  index: number,
): Dim {
  const [before, after] = getExplicitPads(window),
    reason = `the padding cannot crop more than spatial axis ${index} has`;
  return c.subtract(
    computeTransposedOutputSize(c, input, { ...window, padding: "VALID" }, extra),
    before.add(after),
    reason,
    { operand: "output" },
  );
}
