/** The layers that the models of `keras.applications` define for themselves. */

import { count } from "../../../lib/rule/mod.ts";
import { broadcastInputs } from "../../common/builders/elementwise.ts";
import { broadcast } from "../../common/shape/broadcast.ts";
import { defineLayer, defineSameShapeLayer, LAYER } from "../shared/layer.ts";

/** ConvNeXt's learned scale for each channel. */
export const LayerScale = defineLayer({
  name: "LayerScale",
  attrs: { ...LAYER, projection_dim: count() },
  infer: (c, { projection_dim }) => c.setOutput(0, broadcast(c, c.input(0), c.vector(projection_dim))),
  parameters: (_, { projection_dim }) => projection_dim,
});

/** Inception-ResNet's sum of input 0 and a multiple of input 1. */
export const CustomScaleLayer = defineLayer({
  name: "CustomScaleLayer",
  attrs: LAYER,
  infer: (c) => c.setOutput(0, broadcastInputs(c)),
});

export const StochasticDepth = defineSameShapeLayer("StochasticDepth");
