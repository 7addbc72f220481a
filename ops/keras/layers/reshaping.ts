/** Reshaping layers: https://keras.io/api/layers/reshaping_layers/ */

import {
  type Dim,
  type InferenceContext,
  ints,
  offsets,
  type Op,
  size,
  sumDims,
} from "../../../lib/rule/mod.ts";
import { countList, expandList } from "../../common/builders/list_attributes.ts";
import { getResizeWindow } from "../../common/nn/resize.ts";
import { requireDimAtLeast } from "../../common/shape/input_axes.ts";
import { PLAIN_ZEROS, reshape } from "../../common/shape/reshape.ts";
import { transpose } from "../../common/shape/transpose.ts";
import { DATA_FORMAT, expandPairs, pairList, readLayout } from "../shared/attributes.ts";
import { isKeras2 } from "../shared/dtypes.ts";
import { defineLayer, LAYER } from "../shared/layer.ts";
import { createFeatureMapExample, mapSpatialDims } from "../shared/windows.ts";

const SEQUENCE = { inputs: ["N", "T", "C"] };

export const Reshape = defineLayer({
  name: "Reshape",
  attrs: { ...LAYER, target_shape: offsets() },
  infer(c, { target_shape }) {
    const input = c.withRankAtLeast(c.input(0), 1);
    const sample = reshape(c, c.subshape(input, 1), target_shape, PLAIN_ZEROS);
    c.forward(0, 0, c.concatenate([c.dim(input, 0)], sample));
  },
  example: { inputs: createFeatureMapExample(2), attrs: { target_shape: [-1, "C"] } },
});

export const Flatten = defineLayer({
  name: "Flatten",
  attrs: LAYER,
  infer: (c) => c.setOutput(0, [c.dim(c.input(0), 0), c.numElements(c.subshape(c.input(0), 1))]),
  example: { inputs: createFeatureMapExample(2) },
});

export const Permute = defineLayer({
  name: "Permute",
  attrs: { ...LAYER, dims: ints() },
  infer: (c, { dims }) => transpose(c, [0, ...dims]),
  example: { inputs: SEQUENCE, attrs: { dims: [2, 1] } },
});

export const RepeatVector = defineLayer({
  name: "RepeatVector",
  attrs: { ...LAYER, n: size() },
  infer: (c, { n }) => c.setOutput(0, c.withRank(c.input(0), 2).dims.toSpliced(1, 0, n)),
  example: { inputs: { inputs: ["N", "C"] }, attrs: { n: "n" } },
});

const PADDING = { ...LAYER, ...DATA_FORMAT, padding: pairList(1) };
const CROPPING = { ...LAYER, ...DATA_FORMAT, cropping: pairList(1) };
const UPSAMPLING = { ...LAYER, ...DATA_FORMAT, size: countList(2) };

/** The sum of the amounts before and after each axis. With one axis, `pairs` is the pair itself. */
function sumPairs(
  c: InferenceContext,
  pairs: readonly (readonly Dim[])[],
  rank: number,
  name: string,
): Dim[] {
  return expandPairs(c, rank === 1 ? [pairs.flat()] : pairs, rank, name).map(sumDims);
}

function defineZeroPadding(name: string, rank: number): Op<typeof PADDING> {
  return defineLayer({
    name,
    attrs: PADDING,
    infer(c, attrs) {
      const totals = sumPairs(c, attrs.padding, rank, "padding");
      mapSpatialDims(c, readLayout(attrs), rank, (input, index) => input.add(totals[index]!));
    },
    example: { inputs: createFeatureMapExample(rank), attrs: { padding: "p" } },
  });
}

function defineCropping(name: string, rank: number): Op<typeof CROPPING> {
  return defineLayer({
    name,
    attrs: CROPPING,
    infer(c, attrs) {
      const totals = sumPairs(c, attrs.cropping, rank, "cropping");
      mapSpatialDims(c, readLayout(attrs), rank, (input, index, axis) => {
        if (rank === 3 && isKeras2(c)) return c.max(input.sub(totals[index]!), 0);
        requireDimAtLeast(c, 0, axis, totals[index]!.add(1), "the input must be larger than the cropping");
        return input.sub(totals[index]!);
      });
    },
    example: { inputs: createFeatureMapExample(rank), attrs: { cropping: "c" } },
  });
}

function defineUpSampling(name: string, rank: number): Op<typeof UPSAMPLING> {
  return defineLayer({
    name,
    attrs: UPSAMPLING,
    infer(c, attrs) {
      const factors = expandList(c, attrs.size, rank, "size");
      mapSpatialDims(c, readLayout(attrs), rank, (input, index) => input.mul(factors[index]!));
    },
    window: (c) => getResizeWindow(c, 1),
    example: { inputs: createFeatureMapExample(rank), attrs: { size: "s" } },
  });
}

export const ZeroPadding1D = defineZeroPadding("ZeroPadding1D", 1);
export const ZeroPadding2D = defineZeroPadding("ZeroPadding2D", 2);
export const ZeroPadding3D = defineZeroPadding("ZeroPadding3D", 3);
export const Cropping1D = defineCropping("Cropping1D", 1);
export const Cropping2D = defineCropping("Cropping2D", 2);
export const Cropping3D = defineCropping("Cropping3D", 3);
export const UpSampling1D = defineUpSampling("UpSampling1D", 1);
export const UpSampling2D = defineUpSampling("UpSampling2D", 2);
export const UpSampling3D = defineUpSampling("UpSampling3D", 3);
