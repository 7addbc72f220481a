/** Pointwise ops of several tensors: https://docs.pytorch.org/docs/stable/notes/broadcasting.html */

import { oneOf, type Op, optional, sizes } from "../../../lib/rule/mod.ts";
import * as comparison from "../../common/builders/comparison.ts";
import { isComplex } from "../../common/builders/dtypes.ts";
import { BROADCAST_EXAMPLE, broadcastInputs, setSelected } from "../../common/builders/elementwise.ts";
import * as arithmetic from "../../common/constant_folding/arithmetic.ts";
import { broadcast, broadcastTo } from "../../common/shape/broadcast.ts";
import { RESULT_DTYPE, scalar, SCALAR_INPUTS } from "../shared/attributes.ts";
import { defineAtenOp, deriveOp } from "../shared/define.ts";
import { setNonZeroVectors } from "../shared/operands.ts";
import { defineBinaryOp, definePointwiseOp, type Pointwise, setPointwise } from "../shared/pointwise.ts";
import { promoteInputs, toComplex, toFloat } from "../shared/promotion.ts";

const FLOAT: Pointwise = { promote: toFloat };
const SCALED = { ...SCALAR_INPUTS, alpha: scalar(1) };

/** An op that multiplies one operand by `alpha` before `fold`. */
const defineScaledOp = (names: string, fold: arithmetic.ElementEvaluator): Op<typeof SCALED> =>
  defineAtenOp({
    names,
    operands: "self, other",
    attrs: SCALED,
    acceptsUnknownRank: true,
    example: BROADCAST_EXAMPLE,
    infer: (c, { scalar_inputs, alpha }) => setPointwise(c, alpha === 1 ? { fold } : {}, scalar_inputs, 2),
  });

export const add = defineScaledOp("add add_", arithmetic.add);
export const sub = deriveOp("sub sub_ subtract subtract_", defineScaledOp("sub", arithmetic.subtract), {
  dequantizationStep: "offset",
});
export const rsub = defineScaledOp(
  "rsub",
  (c, operands, dtype) => arithmetic.subtract(c, operands.toReversed(), dtype),
);
export const mul = deriveOp(
  "mul mul_ multiply multiply_",
  defineBinaryOp("mul", { fold: arithmetic.multiply }),
  { dequantizationStep: "scale" },
);

const TRUE_DIVISION: Pointwise = { ...FLOAT, fold: arithmetic.divide };
const DIVISIONS = {
  "": TRUE_DIVISION,
  floor: { fold: arithmetic.floorDivide },
  trunc: { fold: arithmetic.truncateDivide },
};

export const div = defineAtenOp({
  names: "div div_ divide divide_",
  operands: "self, other",
  attrs: { ...SCALAR_INPUTS, rounding_mode: oneOf("", "floor", "trunc") },
  acceptsUnknownRank: true,
  example: BROADCAST_EXAMPLE,
  infer: (c, { scalar_inputs, rounding_mode }) => setPointwise(c, DIVISIONS[rounding_mode], scalar_inputs, 2),
});
export const true_divide = defineBinaryOp("true_divide true_divide_", TRUE_DIVISION);
export const floor_divide = defineBinaryOp("floor_divide floor_divide_", DIVISIONS.floor);
export const remainder = defineBinaryOp("remainder remainder_", { fold: arithmetic.floorModulo });
export const fmod = defineBinaryOp("fmod fmod_", { fold: arithmetic.truncateModulo });
export const pow = definePointwiseOp("pow pow_", "self, exponent", { fold: arithmetic.power });
export const float_power = definePointwiseOp("float_power float_power_", "self, exponent", {
  promote: (dtype) => dtype && (isComplex(dtype) ? "complex128" : "float64"),
});
export const maximum = defineBinaryOp("maximum", { fold: arithmetic.maximum });
export const minimum = defineBinaryOp("minimum", { fold: arithmetic.minimum });
export const binaryFunctions = defineBinaryOp(
  `fmax fmin gcd gcd_ lcm lcm_ nextafter nextafter_ hypot hypot_ logaddexp logaddexp2 igamma igamma_
  igammac igammac_ special_gammainc special_gammaincc`,
);
export const binaryFloatFunctions = defineBinaryOp(
  `atan2 atan2_ arctan2 arctan2_ copysign copysign_ ldexp ldexp_ xlogy xlogy_ special_xlogy special_xlog1py
  special_zeta`,
  FLOAT,
);
export const heaviside = definePointwiseOp("heaviside heaviside_", "self, values");
export const lerp = definePointwiseOp("lerp lerp_", "self, end, weight");
export const addcmul = definePointwiseOp("addcmul addcmul_", "self, tensor1, tensor2");
export const addcdiv = definePointwiseOp("addcdiv addcdiv_", "self, tensor1, tensor2", FLOAT);
export const complex = definePointwiseOp("complex", "real, imag", { promote: toComplex });
export const polar = definePointwiseOp("polar", "abs, angle", { promote: toComplex });

const clampElement: arithmetic.ElementEvaluator = (c, [x, min, max], dtype) => {
  const raised = c.hasInput(1) ? arithmetic.maximum(c, [x, min], dtype) : x;
  return c.hasInput(2) ? arithmetic.minimum(c, [raised, max], dtype) : raised;
};

export const clamp = definePointwiseOp("clamp clamp_ clip clip_", "self, min, max", { fold: clampElement });
export const clamp_min = definePointwiseOp("clamp_min clamp_min_", "self, min", { fold: arithmetic.maximum });
export const clamp_max = definePointwiseOp("clamp_max clamp_max_", "self, max", { fold: arithmetic.minimum });

export const eq = defineBinaryOp("eq eq_", comparison.EQUAL);
export const ne = defineBinaryOp("ne ne_ not_equal not_equal_", comparison.NOT_EQUAL);
export const lt = defineBinaryOp("lt lt_ less less_", comparison.LESS);
export const le = defineBinaryOp("le le_ less_equal less_equal_", comparison.LESS_EQUAL);
export const gt = defineBinaryOp("gt gt_ greater greater_", comparison.GREATER);
export const ge = defineBinaryOp("ge ge_ greater_equal greater_equal_", comparison.GREATER_EQUAL);
export const isclose = defineBinaryOp("isclose", { dtype: "bool" });

const defineLogicalOp = (names: string, { fold }: Pointwise): Op<typeof SCALAR_INPUTS> =>
  defineBinaryOp(names, { dtype: "bool", promote: () => "bool", fold });

export const logical_and = defineLogicalOp("logical_and logical_and_", comparison.AND);
export const logical_or = defineLogicalOp("logical_or logical_or_", comparison.OR);
export const logical_xor = defineLogicalOp("logical_xor logical_xor_", comparison.NOT_EQUAL);

export const bitwise_and = defineBinaryOp("bitwise_and bitwise_and_ __and__ __iand__", {
  fold: arithmetic.bitwiseAnd,
  onBooleans: comparison.AND,
});
export const bitwise_or = defineBinaryOp("bitwise_or bitwise_or_ __or__ __ior__", {
  fold: arithmetic.bitwiseOr,
  onBooleans: comparison.OR,
});
export const bitwise_xor = defineBinaryOp("bitwise_xor bitwise_xor_ __xor__ __ixor__", {
  fold: arithmetic.bitwiseXor,
  onBooleans: comparison.NOT_EQUAL,
});
export const bitwise_left_shift = defineBinaryOp(
  "bitwise_left_shift bitwise_left_shift_ __lshift__ __ilshift__",
  { fold: arithmetic.shiftLeft },
);
export const bitwise_right_shift = defineBinaryOp(
  "bitwise_right_shift bitwise_right_shift_ __rshift__ __irshift__",
  { fold: arithmetic.shiftRight },
);

/** `self` where a condition is true, else `other`. With the condition alone, the indices where it is true. */
export const where = defineAtenOp({
  names: "where",
  operands: "condition, self, other",
  attrs: SCALAR_INPUTS,
  acceptsUnknownRank: true,
  example: { inputs: { condition: { shape: ["N", 1], dtype: "bool" }, self: ["N", "C"], other: [] } },
  infer(c, { scalar_inputs }) {
    if (!c.hasInput(1)) return setNonZeroVectors(c);
    const shape = broadcastInputs(c), dtype = promoteInputs(c, scalar_inputs, 1);
    if (c.dtype(1) === dtype && c.dtype(2) === dtype) setSelected(c, shape);
    else c.setOutput(0, shape, dtype ?? null);
  },
});

export const masked_fill = defineAtenOp({
  names: "masked_fill masked_fill_",
  operands: "self, mask, value",
  acceptsUnknownRank: true,
  example: { inputs: { self: ["N", "T", "T"], mask: { shape: ["T", "T"], dtype: "bool" } } },
  infer: (c) => c.setOutput(0, broadcast(c, c.input(0), c.input(1))),
});
export const masked_scatter = deriveOp("masked_scatter masked_scatter_", masked_fill, {
  operands: "self, mask, source",
});

/** `src` broadcast to the shape of `self`, in its type. */
export const copy = defineAtenOp({
  names: "copy copy_",
  operands: "self, src",
  infer: (c) => c.setOutput(0, broadcastTo(c, c.input(1), c.input(0))),
});

/** Normally distributed elements, of the shape `size` or that of the parameters. */
export const normal = defineAtenOp({
  names: "normal normal_",
  operands: "self|mean, std",
  attrs: { ...SCALAR_INPUTS, ...RESULT_DTYPE, size: optional(sizes()) },
  infer: (c, { size, dtype, scalar_inputs }) =>
    size ? c.setOutput(0, size, dtype ?? "float32") : setPointwise(c, FLOAT, scalar_inputs, 2),
});

export const polynomials = definePointwiseOp(
  `special_chebyshev_polynomial_t special_chebyshev_polynomial_u special_chebyshev_polynomial_v
  special_chebyshev_polynomial_w special_shifted_chebyshev_polynomial_t
  special_shifted_chebyshev_polynomial_u special_shifted_chebyshev_polynomial_v
  special_shifted_chebyshev_polynomial_w special_hermite_polynomial_h special_hermite_polynomial_he
  special_laguerre_polynomial_l special_legendre_polynomial_p`,
  "x, n",
  FLOAT,
);
