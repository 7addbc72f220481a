/** TensorFlow's layouts of images and filters, and the attributes that describe its windows. */

import {
  type AttributeValues,
  counts,
  type Dim,
  eq,
  type InferenceContext,
  oneOf,
  or,
  type Shape,
  sizes,
  withExample,
} from "../../../lib/rule/mod.ts";
import { requireLength } from "../../common/constant_folding/data_movement.ts";
import {
  CHANNELS_FIRST,
  CHANNELS_LAST,
  DataLayout,
  type FeatureMapDims,
} from "../../common/nn/data_layout.ts";
import { createWindows, type Window } from "../../common/nn/window.ts";
import { addExplicitPaddings, vectorizeData, vectorizeFilter } from "../shared/examples.ts";

export const FORMAT_2D = withExample(oneOf("NHWC", "NCHW", "NCHW_VECT_C", "NHWC_VECT_W"), vectorizeData);
export const FORMAT_3D = oneOf("NDHWC", "NCDHW");
export const FILTER_FORMAT = withExample(oneOf("HWIO", "OIHW", "OIHW_VECT_I"), vectorizeFilter);

/** In a `VECT` format, a last axis holds vectors of the channels or of the width. */
export type DataFormat = NonNullable<(typeof FORMAT_2D | typeof FORMAT_3D)["defaultValue"]>;
export type FilterFormat = NonNullable<typeof FILTER_FORMAT["defaultValue"]>;

export const getSpatialRank = (format: DataFormat): number => format.includes("D") ? 3 : 2;

/** A vectorized `shape` of rank 5, with its last axis multiplied into `axis`. */
export function unpackVectors(c: InferenceContext, shape: Shape, axis: number): Shape {
  const packed = c.withRank(shape, 5), width = packed.dims[4]!;
  c.require(or(eq(width, 4), eq(width, 32)), "axis 4 of a vectorized format must be 4 or 32", [width]);
  return c.replaceDim(c.subshape(packed, 0, 4), axis, c.dim(packed, axis).mul(width));
}

/** NCHW_VECT_C or NHWC_VECT_W. An output has the vector width of input 0. */
class VectorizedLayout extends DataLayout {
  readonly #packedAxis = this.isChannelsLast ? 2 : 1;

  override split(c: InferenceContext, shape: Shape): FeatureMapDims {
    return super.split(c, unpackVectors(c, shape, this.#packedAxis), 2);
  }

  override join(c: InferenceContext, dims: FeatureMapDims): Shape {
    const shape = super.join(c, dims), axis = this.#packedAxis, width = c.dim(c.input(0), 4);
    const reason = `output axis ${axis} must be a multiple of the vector width`;
    const vectorCount = c.divide(c.dim(shape, axis), width, reason);
    return c.concatenate(c.replaceDim(shape, axis, vectorCount), [width]);
  }
}

export const LAYOUTS: Readonly<Record<DataFormat, DataLayout>> = {
  NHWC: CHANNELS_LAST,
  NDHWC: CHANNELS_LAST,
  NCHW: CHANNELS_FIRST,
  NCDHW: CHANNELS_FIRST,
  NHWC_VECT_W: new VectorizedLayout(true),
  NCHW_VECT_C: new VectorizedLayout(false),
};

export const WINDOW_ATTRS = {
  strides: counts(),
  dilations: counts([]),
  padding: withExample(oneOf("VALID", "SAME", "EXPLICIT"), addExplicitPaddings),
  explicit_paddings: sizes([]),
};

export type WindowAttrs = AttributeValues<typeof WINDOW_ATTRS> & { readonly data_format: DataFormat };

/** Splits an attribute that has one entry for each axis of `format`. */
export const splitAttribute = (
  c: InferenceContext,
  name: string,
  list: readonly Dim[],
  format: DataFormat,
): FeatureMapDims => LAYOUTS[format].splitList(requireLength(c, list, getSpatialRank(format) + 2, name));

/** The spatial entries of such an attribute, whose other entries must equal `neutral`. */
export function getSpatialEntries(
  c: InferenceContext,
  name: string,
  list: readonly Dim[],
  format: DataFormat,
  neutral = 1,
): readonly Dim[] {
  const { batch, channels, spatial } = splitAttribute(c, name, list, format);
  for (const entry of [...batch, channels]) {
    if (entry.value !== neutral) {
      c.withValue(entry, neutral, `${name} must be ${neutral} for the batch and the channels`);
    }
  }
  return spatial;
}

/** The window along each spatial axis. */
export function readWindows(c: InferenceContext, kernel: readonly Dim[], attrs: WindowAttrs): Window[] {
  const { data_format: format, padding, explicit_paddings: pads } = attrs;
  const strides = getSpatialEntries(c, "strides", attrs.strides, format);
  const dilations = attrs.dilations.length > 0
    ? getSpatialEntries(c, "dilations", attrs.dilations, format)
    : [];
  requireLength(c, pads, padding === "EXPLICIT" ? 2 * (kernel.length + 2) : 0, "explicit_paddings");
  const getPads = (end: number): readonly Dim[] =>
    getSpatialEntries(c, "explicit_paddings", pads.filter((_, i) => i % 2 === end), format, 0);
  if (padding !== "EXPLICIT") return createWindows(kernel, { strides, dilations }, () => padding);
  const before = getPads(0), after = getPads(1);
  return createWindows(kernel, { strides, dilations }, (i) => [before[i]!, after[i]!]);
}
