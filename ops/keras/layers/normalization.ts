/** Normalization layers: https://keras.io/api/layers/normalization_layers/ */

import {
  type AttributeValues,
  bool,
  type Dim,
  type InferenceContext,
  offset,
  optional,
} from "../../../lib/rule/mod.ts";
import { axisList } from "../../common/builders/list_attributes.ts";
import { unchangedShape } from "../../common/builders/standard_rules.ts";
import { ZERO } from "../../common/nn/window.ts";
import { anyValue } from "../shared/attributes.ts";
import { countIf, defineLayer, defineSameShapeLayer, LAYER, readBuiltDim } from "../shared/layer.ts";

const AXES = { ...LAYER, axis: axisList(-1) };
const AFFINE = { ...AXES, center: bool(true), scale: bool(true) };

/** The elements of one weight that spans the normalized axes. */
const countFeatures = (c: InferenceContext, attrs: AttributeValues<typeof AXES>): Dim =>
  c.numElements(attrs.axis.map((axis) => readBuiltDim(c, attrs, axis)));

/** Its moving statistics count as parameters, as in `count_params()`. */
export const BatchNormalization = defineLayer({
  name: "BatchNormalization",
  attrs: { ...AFFINE, renorm: bool(false) },
  infer: unchangedShape,
  parameters: (c, attrs) =>
    countFeatures(c, attrs).mul(+attrs.center + +attrs.scale + (attrs.renorm ? 5 : 2)),
});

export const LayerNormalization = defineLayer({
  name: "LayerNormalization",
  attrs: { ...AFFINE, rms_scaling: bool(false) },
  infer: unchangedShape,
  parameters(c, attrs) {
    const weightCount = attrs.rms_scaling ? 1 : +attrs.center + +attrs.scale;
    return weightCount ? countFeatures(c, attrs).mul(weightCount) : ZERO;
  },
});

/** With `groups` of -1, each channel is a group. */
export const GroupNormalization = defineLayer({
  name: "GroupNormalization",
  attrs: { ...AFFINE, groups: offset(32) },
  infer(c, attrs) {
    const reason = `axis ${attrs.axis} of input 0 must be a multiple of the groups`;
    if (attrs.groups.value !== -1) c.divide(countFeatures(c, attrs), attrs.groups, reason);
    unchangedShape(c);
  },
  parameters: (c, attrs) => countFeatures(c, attrs).mul(+attrs.center + +attrs.scale),
});

export const RMSNormalization = defineLayer({
  name: "RMSNormalization",
  attrs: AXES,
  infer: unchangedShape,
  parameters: countFeatures,
});

/** Unless `mean` is given, its weights are an adapted mean, a variance and a sample count. */
export const Normalization = defineLayer({
  name: "Normalization",
  attrs: { ...LAYER, axis: axisList([]), mean: optional(anyValue()) },
  infer: unchangedShape,
  parameters: (c, attrs) => countIf(attrs.mean === undefined, countFeatures(c, attrs).mul(2).add(1)),
});

export const UnitNormalization = defineSameShapeLayer("UnitNormalization", "all");
