/** Pools and patches: https://www.tensorflow.org/api_docs/python/tf/raw_ops/MaxPool */

import {
  type AttributeValues,
  counts,
  defineOp,
  type Dim,
  dtype,
  type InferenceContext,
  oneOf,
  type Op,
} from "../../../lib/rule/mod.ts";
import {
  checkPoolPadding,
  computePoolShape,
  definePoolOp,
  type PoolOperands,
} from "../../common/nn/pool_op.ts";
import { createWindow, ONE } from "../../common/nn/window.ts";
import { defineQuantizedOp } from "../shared/builders.ts";
import {
  type DataFormat,
  FORMAT_2D,
  FORMAT_3D,
  getSpatialEntries,
  LAYOUTS,
  readWindows,
  splitAttribute,
  WINDOW_ATTRS,
  type WindowAttrs,
} from "./formats.ts";
import { requireAtLeast } from "../../common/shape/constraints.ts";

const ATTRS_2D = { ...WINDOW_ATTRS, ksize: counts(), data_format: FORMAT_2D };

type PoolAttrs = WindowAttrs & { readonly ksize: readonly Dim[] };

const inputs = { input: ["N", "H", "W", "C"] },
  attrs = { ksize: [1, "k", "k", 1], strides: [1, "s", "s", 1] };
const example = { inputs, attrs };

function readPool(c: InferenceContext, attrs: PoolAttrs): PoolOperands {
  const layout = LAYOUTS[attrs.data_format];
  const windows = readWindows(c, getSpatialEntries(c, "ksize", attrs.ksize, attrs.data_format), attrs);
  windows.forEach(({ kernel, padding }, i) => {
    if (typeof padding === "string") return;
    for (const pad of padding) checkPoolPadding(c, pad, kernel, layout.firstSpatialAxis + i);
  });
  return { input: c.input(0), layout, windows };
}

/** `MaxPool` may pool the channels instead of the spatial axes, in windows that do not overlap. */
function readMaxPool(c: InferenceContext, attrs: PoolAttrs): PoolOperands {
  const { data_format: format } = attrs, kernel = splitAttribute(c, "ksize", attrs.ksize, format);
  if ((kernel.channels.value ?? 1) === 1) return readPool(c, attrs);
  const stride = splitAttribute(c, "strides", attrs.strides, format);
  for (const entry of [...kernel.batch, ...stride.batch, ...kernel.spatial]) {
    c.withValue(entry, 1, "a pool of the channels cannot pool anything else", {
      operand: "ksize or strides",
    });
  }
  c.merge(kernel.channels, stride.channels, "a pool of the channels must step by its kernel", {
    operand: "strides",
  });
  return {
    input: c.input(0),
    layout: LAYOUTS[format],
    windows: kernel.spatial.map(() => ({ ...createWindow(ONE), padding: "SAME" })),
    computeChannels: (channels) =>
      c.divide(channels, kernel.channels, "the channels must be a multiple of the kernel", {
        operand: 0,
        axis: LAYOUTS[format].channelAxis,
      }),
  };
}

const definePool2D = (name: string, readOperands = readPool): Op<typeof ATTRS_2D> =>
  definePoolOp({ name, attrs: ATTRS_2D, readOperands, example });

export const AvgPool = definePool2D("AvgPool");
/** The greatest element of each window, which may lie along the channels. */
export const MaxPool = definePool2D("MaxPool", readMaxPool);

export const AvgPool3D = definePoolOp({
  name: "AvgPool3D",
  attrs: { ...ATTRS_2D, data_format: FORMAT_3D },
  readOperands: readPool,
  example: {
    inputs: { input: ["N", "D", "H", "W", "C"] },
    attrs: { ksize: [1, "k", "k", "k", 1], strides: [1, "s", "s", "s", 1] },
  },
});

export const MaxPool3D = { ...AvgPool3D, name: "MaxPool3D" };

/** `AvgPool` on a quantized tensor, and its range. */
export const QuantizedAvgPool = defineQuantizedOp(definePool2D("QuantizedAvgPool"));

/** `MaxPool` on a quantized tensor, and its range. */
export const QuantizedMaxPool = { ...QuantizedAvgPool, name: "QuantizedMaxPool" };

export const MaxPoolWithArgmax = definePoolOp({
  name: "MaxPoolWithArgmax",
  attrs: { ...ATTRS_2D, Targmax: dtype("int64") },
  outputs: () => 2,
  readOperands: readPool,
  setOutputs(c, y, attrs) {
    c.setOutput(0, y);
    c.setOutput(1, c.output(0), attrs.Targmax);
  },
  example,
});

const V2_ATTRS = { padding: oneOf("VALID", "SAME"), data_format: FORMAT_2D };

/** `MaxPoolV2`'s attributes with the kernel and the strides from its inputs, if those are known. */
function readPoolInputs(
  c: InferenceContext,
  attrs: AttributeValues<typeof V2_ATTRS>,
): AttributeValues<typeof ATTRS_2D> | undefined {
  const [ksize, strides] = [1, 2].map((i) => {
    c.withValue(c.numElements(c.input(i)), 4, "ksize and strides must have 4 elements", { operand: i });
    const entries = c.dims(i);
    for (const entry of entries ?? []) {
      if (entry) requireAtLeast(c, entry, 1, "a kernel or stride must be at least 1", { operand: i });
    }
    return entries?.every((entry) => entry !== undefined) ? entries : undefined;
  });
  return ksize && strides && { ...attrs, ksize, strides, dilations: [], explicit_paddings: [] };
}

/** `MaxPool` with its kernel and strides as inputs. */
export const MaxPoolV2 = defineOp({
  name: "MaxPoolV2",
  attrs: V2_ATTRS,
  infer(c, attrs) {
    const known = readPoolInputs(c, attrs);
    if (known) return c.setOutput(0, computePoolShape(c, readMaxPool(c, known)));
    const layout = LAYOUTS[attrs.data_format], { batch } = layout.split(c, c.input(0), 2);
    const channels = c.unknownDim(), spatial = [c.unknownDim(), c.unknownDim()];
    c.setOutput(0, layout.join(c, { batch, channels, spatial }));
  },
  window(c, attrs) {
    const known = readPoolInputs(c, attrs);
    return known && MaxPool.window!(c, known);
  },
  example: { inputs: { ...inputs, ksize: { values: attrs.ksize }, strides: { values: attrs.strides } } },
});

const PATCH_ATTRS = { ...WINDOW_ATTRS, ksizes: counts(), rates: counts([]) };

function definePatches(name: string, data_format: DataFormat, axes: string[]): Op<typeof PATCH_ATTRS> {
  const createList = (entry: string): (string | number)[] => [1, ...axes.map(() => entry), 1];
  return definePoolOp({
    name,
    attrs: PATCH_ATTRS,
    readOperands: (c, attrs) => ({
      ...readPool(c, { ...attrs, ksize: attrs.ksizes, dilations: attrs.rates, data_format }),
      computeChannels: (channels) => channels.mul(c.numElements(attrs.ksizes)),
    }),
    example: {
      inputs: { images: ["N", ...axes, "C"] },
      attrs: { ksizes: createList("k"), strides: createList("s") },
    },
  });
}

export const ExtractImagePatches = definePatches("ExtractImagePatches", "NHWC", ["H", "W"]);
export const ExtractVolumePatches = definePatches("ExtractVolumePatches", "NDHWC", ["D", "H", "W"]);
