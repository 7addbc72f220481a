/** Pointwise ops of one tensor: https://docs.pytorch.org/docs/stable/torch.html#pointwise-ops */

import { type DType, int, type NoAttributes, type Op } from "../../../lib/rule/mod.ts";
import { toReal } from "../../common/builders/dtypes.ts";
import * as arithmetic from "../../common/constant_folding/arithmetic.ts";
import { logicalNot } from "../../common/constant_folding/logic.ts";
import { getNamedInputs, withChannelVectors } from "../../common/nn/normalization.ts";
import { broadcastTo } from "../../common/shape/broadcast.ts";
import { divideDim } from "../../common/shape/input_axes.ts";
import { defineAtenOp, deriveOp } from "../shared/define.ts";
import { getDims, requireRank } from "../shared/operands.ts";
import { defineMapOp, definePointwiseOp, type Pointwise, setPointwise } from "../shared/pointwise.ts";
import { toFloat } from "../shared/promotion.ts";

const FLOAT: Pointwise = { promote: toFloat }, PREDICATE: Pointwise = { dtype: "bool" };

export const floatFunctions = defineMapOp(
  `acos acos_ acosh acosh_ asin asin_ asinh asinh_ atan atan_ atanh atanh_ cosh cosh_ sinh sinh_
  tan tan_ tanh tanh_ arccos arccos_ arccosh arccosh_ arcsin arcsin_ arcsinh arcsinh_ arctan
  arctan_ arctanh arctanh_ erf erf_ erfc erfc_ erfinv erfinv_ exp2 exp2_ expm1 expm1_ log10 log10_ log1p
  log1p_ log2 log2_ rsqrt rsqrt_ sigmoid sigmoid_ deg2rad deg2rad_ rad2deg rad2deg_ digamma digamma_
  lgamma lgamma_ mvlgamma mvlgamma_ polygamma polygamma_ i0 i0_ logit logit_ sinc sinc_ special_digamma
  special_psi special_entr special_erf special_erfc special_erfcx special_erfinv special_exp2
  special_expit special_expm1 special_gammaln special_i0 special_i0e special_i1 special_i1e special_log1p
  special_log_ndtr special_logit special_multigammaln special_ndtr special_ndtri special_polygamma
  special_sinc special_bessel_j0 special_bessel_j1 special_bessel_y0 special_bessel_y1
  special_modified_bessel_i0 special_modified_bessel_i1 special_modified_bessel_k0
  special_modified_bessel_k1`,
  FLOAT,
);
export const sin = deriveOp("sin sin_ cos cos_", floatFunctions, { isPeriodic: true });
export const floatFunctionsOfX = defineMapOp(
  `special_airy_ai special_scaled_modified_bessel_k0 special_scaled_modified_bessel_k1
  special_spherical_bessel_j0`,
  FLOAT,
  "x",
);
export const chalf = defineMapOp("chalf", { dtype: "complex32" });
export const exp = defineMapOp("exp exp_", { ...FLOAT, fold: arithmetic.exponential });
export const log = defineMapOp("log log_", { ...FLOAT, fold: arithmetic.logarithm });
export const sqrt = defineMapOp("sqrt sqrt_", { ...FLOAT, fold: arithmetic.squareRoot });
export const reciprocal = defineMapOp("reciprocal reciprocal_", { ...FLOAT, fold: arithmetic.reciprocal });
export const angle = defineMapOp("angle", { promote: (dtype) => toReal(toFloat(dtype)) });
export const abs = defineMapOp("abs abs_ absolute absolute_", { promote: toReal, fold: arithmetic.absolute });
export const neg = defineMapOp("neg neg_ negative negative_", { fold: arithmetic.negate });
export const sign = defineMapOp("sign sign_ sgn sgn_", { fold: arithmetic.sign });
export const floor = defineMapOp("floor floor_", { fold: arithmetic.floor });
export const ceil = defineMapOp("ceil ceil_", { fold: arithmetic.ceil });
export const relu = defineMapOp("relu relu_", { fold: arithmetic.relu });
export const bitwise_not = defineMapOp("bitwise_not bitwise_not_", {
  fold: arithmetic.bitwiseNot,
  onBooleans: { dtype: "bool", fold: logicalNot },
});
export const logical_not = defineMapOp("logical_not logical_not_", {
  dtype: "bool",
  promote: () => "bool",
  fold: logicalNot,
});
export const square = defineMapOp("square square_", {
  promote: (dtype) => dtype === "bool" ? "int64" : dtype,
  fold: arithmetic.square,
});
export const round = defineAtenOp({
  names: "round round_ special_round",
  attrs: { decimals: int(0) },
  acceptsUnknownRank: true,
  infer: (c, { decimals }) => setPointwise(c, decimals === 0 ? { fold: arithmetic.round } : {}, [], 1),
});
export const sameTypeFunctions = defineMapOp(
  `trunc trunc_ fix fix_ frac frac_ nan_to_num nan_to_num_ conj_physical conj_physical_ _conj_physical`,
);
export const predicates = defineMapOp("isinf isnan isfinite isneginf isposinf isreal signbit", PREDICATE);

export const activations = defineMapOp(
  `celu celu_ elu elu_ gelu gelu_ hardshrink hardsigmoid hardsigmoid_ hardswish hardswish_ hardtanh
  hardtanh_ leaky_relu leaky_relu_ log_sigmoid mish mish_ relu6 relu6_ rrelu rrelu_ selu selu_ silu silu_
  softplus softshrink threshold threshold_`,
);
export const rrelu_with_noise = defineMapOp("rrelu_with_noise rrelu_with_noise_", {}, "self, noise");

export const randomFunctions = defineMapOp(
  `dropout dropout_ alpha_dropout alpha_dropout_ feature_dropout feature_dropout_ feature_alpha_dropout
  feature_alpha_dropout_ uniform uniform_ cauchy cauchy_ exponential exponential_ geometric geometric_
  log_normal log_normal_ random random_ poisson normal_functional`,
);
export const bernoulli = defineMapOp("bernoulli bernoulli_", {}, "self, p");

/** An op with two outputs of input 0's shape; the second has type `dtype`. */
const definePairOp = (names: string, dtype?: DType, operands?: string): Op<NoAttributes> =>
  defineAtenOp({
    names,
    operands,
    outputs: () => 2,
    infer(c) {
      c.setOutput(0, c.input(0));
      c.setOutput(1, c.input(0), dtype);
    },
  });

export const native_dropout = definePairOp("native_dropout", "bool");
export const frexp = definePairOp("frexp", "int32");
export const log_sigmoid_forward = definePairOp("log_sigmoid_forward");
export const rrelu_with_noise_functional = definePairOp(
  "rrelu_with_noise_functional",
  undefined,
  "self, noise",
);

// Fake quantization
export const fake_quantize_per_tensor_affine = defineMapOp(
  "fake_quantize_per_tensor_affine",
  {},
  "self, scale, zero_point",
);
export const fake_quantize_per_channel_affine = defineAtenOp({
  names: "fake_quantize_per_channel_affine",
  inputParameters: () => ({ 1: 0, 2: 0 }),
  operands: "self, scale, zero_point",
  attrs: { axis: int() },
  infer: (c, { axis }) =>
    c.setOutput(0, withChannelVectors(c, c.input(0), axis, getNamedInputs(c, 1, "scale", "zero_point"))),
});

/** A leaky ReLU with one slope, or one for each channel. */
export const prelu = defineAtenOp({
  names: "prelu",
  operands: "self, weight",
  example: { inputs: { self: ["N", "C", "H", "W"], weight: ["C"] } },
  infer(c) {
    broadcastTo(c, c.vector(c.numElements(requireRank(c, 1, 0, 1))), c.vector(getDims(c)[1] ?? 1), "weight");
    c.setOutput(0, c.input(0));
  },
});
export const _prelu_kernel = definePointwiseOp("_prelu_kernel", "self, weight");

/** The first half of an axis, gated by the second. */
export const glu = defineAtenOp({
  names: "glu",
  attrs: { dim: int(-1) },
  example: { inputs: { self: ["N", "C"] } },
  infer: (c, { dim }) =>
    c.setOutput(0, c.replaceDim(c.input(0), dim, divideDim(c, 0, dim, 2, "the halved axis must be even"))),
});
