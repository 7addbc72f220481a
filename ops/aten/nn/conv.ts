/** Convolutions, and the extraction of their patches: https://docs.pytorch.org/docs/stable/nn.html#convolution-layers */

import {
  type AttributeKind,
  attributeKind,
  type AttributeValues,
  bool,
  count,
  type Dim,
  type DimLike,
  ge,
  type InferenceContext,
  type Op,
  or,
  type Shape,
  size,
} from "../../../lib/rule/mod.ts";
import {
  countList,
  expandList,
  PATCH_ATTRS,
  readWindowLists,
  sizeList,
} from "../../common/builders/list_attributes.ts";
import { getSpatialNames } from "../../common/nn/data_layout.ts";
import { computeColumnDims, computeImageShape } from "../../common/nn/patches.ts";
import { requireLessThan } from "../../common/shape/constraints.ts";
import { type ConvOperands, defineConvOp } from "../../common/nn/conv_op.ts";
import {
  computeCroppedSize,
  computeOutputSize,
  createWindow,
  createWindows,
  getWindowAxes,
} from "../../common/nn/window.ts";
import { expectDim, readRankBetween } from "../../common/shape/input_axes.ts";
import { adaptOp, defineAtenOp, deriveOp } from "../shared/define.ts";
import { getDims, requireRank, requireShape } from "../shared/operands.ts";
import { getLayout } from "../shared/spatial.ts";

/** Explicit padding for both sides of each axis, or a word. */
const convPadding: AttributeKind<readonly Dim[] | "same" | "valid", DimLike | readonly DimLike[]> =
  attributeKind(
    '"same", "valid", or one or more integers or formulas of at least 0',
    (given, declare) => given === "same" || given === "valid" ? given : sizeList().read(given, declare),
  );

const CONV = { stride: countList(1), padding: convPadding(0), dilation: countList(1), groups: count(1) };
const TRANSPOSED = { ...CONV, output_padding: sizeList(0) };
const GENERAL = { ...TRANSPOSED, transposed: bool(false) };

type ConvAttrs = AttributeValues<typeof CONV> & Partial<AttributeValues<typeof GENERAL>>;

/** An op without the attribute `transposed` is transposed if it has `output_padding`. */
function readConvOperands(c: InferenceContext, attrs: ConvAttrs, spatialRank: number): ConvOperands {
  const { padding, groups, output_padding: outputPadding } = attrs, input = c.input(0);
  const isTransposed = attrs.transposed ?? outputPadding !== undefined;
  const expand = (list: readonly Dim[], name: string): readonly Dim[] =>
    expandList(c, list, spatialRank, name);
  return {
    input,
    weights: c.input(1),
    bias: c.inputs[2]?.shape,
    layout: getLayout(input, spatialRank),
    weightLayout: isTransposed ? "IO*" : "OI*",
    spatialRank: input.dims && spatialRank,
    groups,
    isTransposed,
    readWindows(kernel) {
      const strides = expand(attrs.stride, "stride"), dilations = expand(attrs.dilation, "dilation");
      if (padding === "same") {
        for (const stride of strides) c.withValue(stride, 1, 'with padding "same", the stride must be 1');
      }
      const pads = typeof padding === "string" ? undefined : expand(padding, "padding");
      const keyword = padding === "same" ? "SAME" : "VALID";
      return createWindows(kernel, { strides, dilations }, (i) => pads ? [pads[i]!, pads[i]!] : keyword);
    },
    computeSpatialDim: !isTransposed ? undefined : (size, window, i) => {
      const extra = expand(outputPadding!, "output_padding")[i]!,
        limit = c.max(window.stride, window.dilation);
      requireLessThan(c, extra, limit, `output_padding[${i}] must be less than the stride or the dilation`);
      return computeCroppedSize(c, size, window, extra, i);
    },
  };
}

function createExample(spatialRank: number, isTransposed = false): NonNullable<Op<typeof CONV>["example"]> {
  const channels = isTransposed ? ["C", "M"] : ["M", "C"];
  return {
    inputs: {
      input: ["N", "C", ...getSpatialNames(spatialRank)],
      weight: [...channels, ...new Array(spatialRank).fill("k")],
    },
    attrs: { stride: "s", padding: "p", dilation: "d" },
  };
}

/** A transposed convolution may crop some of its spatial axes to 0, but not all. */
function setOutputs(c: InferenceContext, shape: Shape): void {
  const spatial = shape.dims!.slice(2 - c.input(1).rank!);
  if (!spatial.some((size) => c.proves(ge(size, 1)))) {
    c.require(
      or(...spatial.map((size) => ge(size, 1))),
      "the padding must leave some of the output",
      spatial,
    );
  }
  c.setOutput(0, shape);
}

/** Without a `spatialRank`, the rank of the weights determines it. */
const defineConv = <A extends typeof CONV>(name: string, attrs: A, spatialRank?: number): Op<A> =>
  adaptOp(
    defineConvOp<typeof CONV>({
      name,
      attrs,
      example: createExample(spatialRank ?? 2, name.includes("transpose")),
      readOperands: (c, attrs) =>
        readConvOperands(c, attrs, spatialRank ?? requireRank(c, 1, 3, 5).length - 2),
      setOutputs,
    }),
    "input, weight, bias",
  ) as Op<A>;

export const conv1d = defineConv("conv1d", CONV, 1);
export const conv2d = defineConv("conv2d", CONV, 2);
export const conv3d = defineConv("conv3d", CONV, 3);
export const conv_transpose1d = defineConv("conv_transpose1d", TRANSPOSED, 1);
export const conv_transpose2d = defineConv("conv_transpose2d", TRANSPOSED, 2);
export const conv_transpose3d = defineConv("conv_transpose3d", TRANSPOSED, 3);
export const convolution = defineConv("convolution", GENERAL);
export const _convolution = deriveOp("_convolution", convolution);

/** A convolution of `[time, batch, channels]`. */
export const conv_tbc = defineAtenOp({
  names: "conv_tbc",
  operands: "self, weight, bias",
  attrs: { pad: size(0) },
  infer(c, { pad }) {
    const [length, batch] = requireRank(c, 0, 3), [kernel, inputs, outputs] = requireRank(c, 1, 3);
    expectDim(c, 0, 2, inputs!, "input channels must equal weight axis 1");
    requireShape(c, 2, [outputs!], "bias");
    const window = { ...createWindow(kernel!), padding: [pad, pad] as const };
    c.setOutput(0, [computeOutputSize(c, length!, window, 0), batch, outputs]);
  },
  cost: (c) => c.numElements([...c.output(0).dims!, ...getDims(c, 1).slice(0, 2)]),
  window: (c) => getWindowAxes([createWindow(getDims(c, 1)[0]!)], 0),
});

const PATCH_EXAMPLE = { kernel_size: "k", dilation: "d", padding: "p", stride: "s" };

/** `torch.nn.Unfold`: each patch of an image as a column. */
export const im2col = defineAtenOp({
  names: "im2col",
  attrs: PATCH_ATTRS,
  example: { inputs: { self: ["N", "C", "H", "W"] }, attrs: PATCH_EXAMPLE },
  infer: (c, attrs) =>
    c.setOutput(0, computeColumnDims(c, requireRank(c, 0, 3, 4), readWindowLists(c, attrs, 2))),
});

/** `torch.nn.Fold`: the sum of patches as an image. */
export const col2im = defineAtenOp({
  names: "col2im",
  attrs: { output_size: sizeList(), ...PATCH_ATTRS },
  example: { inputs: { self: ["N", "C*k^2", "L"] }, attrs: { ...PATCH_EXAMPLE, output_size: ["H", "W"] } },
  infer(c, attrs) {
    const shape = readRankBetween(c, 0, 2, 3), spatial = expandList(c, attrs.output_size, 2, "output_size");
    c.setOutput(0, computeImageShape(c, shape, spatial, readWindowLists(c, attrs, 2)));
  },
});
