/** Type conversions: https://docs.openvino.ai/2025/documentation/openvino-ir-format/operation-sets.html */

import { bool, defineOp, type DType, getBitWidth, isFloat } from "../../../lib/rule/mod.ts";
import { getCategory } from "../../common/builders/dtypes.ts";
import { castElement, setCast } from "../../common/constant_folding/cast.ts";
import { openvinoType } from "../shared/element_type.ts";

export const Convert = defineOp({
  name: "Convert",
  dequantizationStep: "convert",
  attrs: { destination_type: openvinoType() },
  infer: (c, { destination_type }) => setCast(c, 0, destination_type),
});

/** Converts input 0 to the element type of input 1. */
export const ConvertLike = defineOp({ name: "ConvertLike", infer: (c) => setCast(c, 0, c.dtype(1)) });

/** The common type of `a` and `b`, which have the same category. `overflowType` stands for a 128-bit integer. */
function promoteWithinCategory(a: DType, b: DType, overflowType: DType): DType {
  const [narrow, wide] = getBitWidth(a)! <= getBitWidth(b)! ? [a, b] : [b, a], bits = getBitWidth(wide)!;
  if (a === b) return a;
  if (isFloat(a)) return getBitWidth(narrow) === bits ? `float${2 * bits}` : wide;
  const isUnsigned = (dtype: DType): boolean => dtype.startsWith("u");
  if (isUnsigned(a) === isUnsigned(b) || !isUnsigned(wide) && getBitWidth(narrow)! < bits) return wide;
  return bits === 64 ? overflowType : `int${2 * bits}`;
}

/** Converts both inputs to their common type. */
export const ConvertPromoteTypes = defineOp({
  name: "ConvertPromoteTypes",
  attrs: { pytorch_scalar_promotion: bool(false), u64_integer_promotion_target: openvinoType("f32") },
  outputs: () => 2,
  infer(c, attrs) {
    const computeCommonType = (a: DType, b: DType): DType | undefined => {
      if (a === b || getCategory(a) !== getCategory(b)) return getCategory(a) > getCategory(b) ? a : b;
      const [rankA, rankB] = c.inputShapes().map(({ rank }) => rank);
      if (attrs.pytorch_scalar_promotion) {
        if (rankA === undefined || rankB === undefined) return undefined;
        if ((rankA === 0) !== (rankB === 0)) return rankA === 0 ? b : a;
      }
      return promoteWithinCategory(a, b, attrs.u64_integer_promotion_target);
    };
    const a = c.dtype(0), b = c.dtype(1), dtype = a && b && computeCommonType(a, b);
    setCast(c, 0, dtype);
    c.setOutput(1, c.input(1), dtype ?? null);
    if (dtype) c.setValues(1, () => c.values(1)?.map((x) => castElement(c, x, dtype)));
  },
});
