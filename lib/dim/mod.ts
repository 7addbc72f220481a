/** The integer algebra: dims, conditions on them, and assumptions under which to decide those. */

export { abbreviate } from "./print/abbreviate.ts";
export type { Atom, FloorAtom, Term } from "./core/atom.ts";
export { getOperands } from "./core/atom.ts";
export * from "./core/condition.ts";
export { implies, simplifyCondition } from "./simplify/decide.ts";
export { installNotation, type Operand } from "./core/dim.ts";
export { Dim } from "./dim.ts";
export { fromAst } from "./print/from_ast.ts";
export { guardDivisors, substituteSafely } from "./simplify/divisors.ts";
export type { Interval } from "./simplify/interval.ts";
export * from "./core/evaluate.ts";
export { mixHash } from "./core/hash_cons.ts";
export { computeTypicalValue } from "./simplify/sample.ts";
export { substitute } from "./simplify/substitute.ts";
export { toAst } from "./print/to_ast.ts";
export type { Expression, Summand } from "./print/ast.ts";
export * as expression from "./print/ast.ts";
export { AssumptionSet, decide, type SymbolRange } from "./simplify/assumptions.ts";
export { computePeriodicity, getMonotonicity } from "./simplify/monotonicity.ts";
export { floorQuotient, gcd, lcm } from "./core/bigint_math.ts";
export { smallGcd, smallLcm } from "./simplify/periodic.ts";
export * from "./core/traverse.ts";
export { collectByAtom, getAtoms, mapAtoms, sumDims } from "./core/polynomial.ts";
export { printCondition, printConditionWith, printExpression } from "./print/print.ts";
export { type ComparisonAst, toComparisonAst } from "./print/comparison_ast.ts";
