/** The elementwise ops that give booleans, which every framework has under its own names. */

import type { Relation } from "../../../lib/rule/mod.ts";
import type { Elementwise } from "./elementwise.ts";
import { createComparisonEvaluator, logicalAnd, logicalOr } from "../constant_folding/logic.ts";

const createComparison = (relation: Relation): Elementwise => ({
  dtype: "bool",
  fold: createComparisonEvaluator(relation),
  relation,
});

export const EQUAL: Elementwise = createComparison("==");
export const NOT_EQUAL: Elementwise = createComparison("!=");
export const LESS: Elementwise = createComparison("<");
export const LESS_EQUAL: Elementwise = createComparison("<=");
export const GREATER: Elementwise = createComparison(">");
export const GREATER_EQUAL: Elementwise = createComparison(">=");
export const AND: Elementwise = { dtype: "bool", fold: logicalAnd };
export const OR: Elementwise = { dtype: "bool", fold: logicalOr };
