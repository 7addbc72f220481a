/** The kinds of attributes that ATen's schemas need. */

import {
  type AttributeKind,
  attributeKind,
  type Dim,
  type DimLike,
  dtype,
  type Element,
  type FloatExpression,
  ints,
  isFloatExpression,
  offset,
  optional,
} from "../../../lib/rule/mod.ts";
import { oneOrMore } from "../../common/builders/list_attributes.ts";

/** An integer of any sign; `null` if it depends on data. */
export const position: AttributeKind<Dim | null, DimLike> = attributeKind(
  "an integer or formula",
  (given, declare) => given === null ? null : offset().read(given, declare),
);
export const positionList = oneOrMore(position());

/** A Python number; `null` if it is unknown. */
export const scalar: AttributeKind<NonNullable<Element> | null, DimLike | boolean> = attributeKind(
  "a number or formula",
  (given, declare) => {
    if (given === null || typeof given === "number") return given;
    if (typeof given === "boolean") return +given;
    return offset().read(given, declare) ??
      (isFloatExpression(given as Element) ? given as FloatExpression : undefined);
  },
);

/** The indices of the inputs that are Python numbers, which rank below tensors in type promotion. */
export const SCALAR_INPUTS = { scalar_inputs: ints([]) };
/** The type of the result, where it is not the default. */
export const RESULT_DTYPE = { dtype: optional(dtype()) };
