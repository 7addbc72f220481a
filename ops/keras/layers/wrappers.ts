/** The parts of wrapper layers. The reader adds the wrapped layer, which may be a model, as nodes of its own. */

import { count, string } from "../../../lib/rule/mod.ts";
import { DATA_FORMAT, readLayout } from "../shared/attributes.ts";
import { defineLayer, LAYER } from "../shared/layer.ts";
import { defineOperation } from "../shared/operations.ts";

/** Merges the time axis into the batch axis, for the layer that a `TimeDistributed` wraps. */
export const MergeTimeAxis = defineOperation({
  name: "MergeTimeAxis",
  infer(c) {
    const input = c.withRankAtLeast(c.input(0), 2);
    c.setOutput(0, c.concatenate([c.dim(input, 0).mul(c.dim(input, 1))], c.subshape(input, 2)));
  },
  example: { inputs: { inputs: ["N", "T", "C"] } },
});

/** Input 0 is the wrapped layer's output. It gets back the batch and time axes of input 1. */
export const TimeDistributed = defineOperation({
  name: "TimeDistributed",
  infer: (c) =>
    c.setOutput(0, c.concatenate([c.dim(c.input(1), 0), c.dim(c.input(1), 1)], c.subshape(c.input(0), 1))),
  example: { inputs: { outputs: ["N*T", "U"], inputs: ["N", "T", "C"] } },
});

/** Input 0 is the wrapped layer's output, and input 1 its input. Its weight spans the last axis of the kernel. */
export const SpectralNormalization = defineLayer({
  name: "SpectralNormalization",
  attrs: { ...LAYER, ...DATA_FORMAT, layer_class: string("Dense"), depth_multiplier: count(1) },
  infer: (c) => c.forward(0, 0),
  parameters(c, attrs) {
    if (attrs.layer_class.startsWith("Depthwise")) return attrs.depth_multiplier;
    return c.dim(c.input(attrs.layer_class.endsWith("Transpose") ? 1 : 0), readLayout(attrs).channelAxis);
  },
}, "none");

/** Forwards an output of a nested model, so that it has the model's name. */
export const ModelOutput = defineOperation({ name: "ModelOutput", infer: (c) => c.forward(0, 0) });
