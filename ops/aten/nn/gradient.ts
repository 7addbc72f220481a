/** The gradients that a joint forward and backward export holds. Each has the shape of the forward op's operand. */

import { type InferenceContext, type NoAttributes, type Op, Shape, size } from "../../../lib/rule/mod.ts";
import { readWindowLists, sizeList } from "../../common/builders/list_attributes.ts";
import { computePoolShape } from "../../common/nn/pool_op.ts";
import { defineAtenOp } from "../shared/define.ts";
import { getDims, requireShape } from "../shared/operands.ts";
import { defineMapOp, definePointwiseOp } from "../shared/pointwise.ts";
import { toFloat } from "../shared/promotion.ts";
import { AVERAGE_POOL_ATTRS, getLayout, MAX_POOL_ATTRS } from "../shared/spatial.ts";

/** The gradient of input 1, given that of the output in input 0. `computeOutputShape` is the forward op's. */
const defineGradientOp = (
  names: string,
  operands: string,
  computeOutputShape = (c: InferenceContext): Shape => c.input(1),
): Op<NoAttributes> =>
  defineAtenOp({
    names,
    operands: `grad_output, ${operands}`,
    infer(c) {
      requireShape(c, 0, computeOutputShape(c), "grad_output");
      c.setOutput(0, c.input(1));
    },
  });

export const _adaptive_avg_pool2d_backward = defineGradientOp(
  "_adaptive_avg_pool2d_backward",
  "self",
  (c) => new Shape([...getDims(c, 1).slice(0, -2), ...getDims(c).slice(-2)]),
);
export const _softmax_backward_data = defineGradientOp(
  "_softmax_backward_data _log_softmax_backward_data",
  "output",
);
export const gelu_backward = definePointwiseOp(
  "gelu_backward silu_backward threshold_backward",
  "grad_output, self",
);
export const sigmoid_backward = definePointwiseOp("sigmoid_backward tanh_backward", "grad_output, output");

const definePoolGradientOp = <A extends typeof AVERAGE_POOL_ATTRS>(names: string, attrs: A): Op<A> =>
  defineAtenOp<typeof AVERAGE_POOL_ATTRS>({
    names,
    operands: "grad_output, self, indices",
    attrs,
    infer(c, values) {
      const input = c.input(1), windows = readWindowLists(c, values, 2);
      const pooled = computePoolShape(c, { input, windows, layout: getLayout(input, 2) });
      requireShape(c, 0, pooled, "grad_output");
      requireShape(c, 2, pooled, "indices");
      c.setOutput(0, input);
    },
  }) as Op<A>;

export const avg_pool2d_backward = definePoolGradientOp(
  "avg_pool2d_backward",
  AVERAGE_POOL_ATTRS,
);
export const max_pool2d_with_indices_backward = definePoolGradientOp(
  "max_pool2d_with_indices_backward",
  MAX_POOL_ATTRS,
);

export const embedding_dense_backward = defineAtenOp({
  names: "embedding_dense_backward",
  operands: "grad_output, indices",
  attrs: { num_weights: size() },
  infer: (c, { num_weights }) => c.setOutput(0, [num_weights, c.dim(c.input(0), -1)]),
});

/** Sets the gradients of input 1, of the weight and of the bias. */
function setLayerGradients(c: InferenceContext, weight: Shape, bias = weight): void {
  [c.input(1), weight, bias].forEach((shape, i) => c.setOutput(i, shape));
}

export const convolution_backward = defineAtenOp({
  names: "convolution_backward",
  operands: "grad_output, input, weight",
  outputs: () => 3,
  infer: (c) => setLayerGradients(c, c.input(2), c.vector(c.dim(c.input(0), 1))),
});
export const native_group_norm_backward = defineAtenOp({
  names: "native_group_norm_backward",
  operands: "grad_out, input, mean, rstd, weight",
  outputs: () => 3,
  infer: (c) => setLayerGradients(c, c.vector(c.dim(c.input(1), 1))),
});
export const native_layer_norm_backward = defineAtenOp({
  names: "native_layer_norm_backward",
  operands: "grad_out, input, mean, rstd, weight, bias",
  attrs: { normalized_shape: sizeList() },
  outputs: () => 3,
  infer: (c, { normalized_shape }) => setLayerGradients(c, new Shape(normalized_shape)),
});

export const native_dropout_backward = defineMapOp(
  "native_dropout_backward",
  { promote: toFloat },
  "grad_output, mask",
);
