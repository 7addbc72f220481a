/**
 * The integer algebra of symshape with its parser and printers, without graphs, ops or model readers.
 *
 * ```ts
 * import { dim, formatDim } from "./dim.ts";
 *
 * const output = dim("(H + 2p - k)/s + 1");
 * console.log(formatDim(output.substitute({ k: 3, s: 2, p: 1 }))); // ceil(H/2)
 * ```
 *
 * @module
 */

export {
  and,
  type Bindings,
  type Condition,
  decide,
  Dim,
  divisible,
  eq,
  ge,
  gt,
  le,
  lt,
  ne,
  not,
  type Operand,
  or,
} from "./lib/dim/mod.ts";
export { type ErrorCode, InputError, LimitError, ShapeError, SymshapeError } from "./lib/base/mod.ts";
export {
  dim,
  type DimLike,
  formatCondition,
  formatDim,
  type FormatOptions,
  type LatexOptions,
  nameRepeats,
  parseCondition,
  parseShape,
  simplifyFormula,
  type SimplifyOptions,
  toLatex,
  toMathNode,
} from "./lib/formula/mod.ts";
