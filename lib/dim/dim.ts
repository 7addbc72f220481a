/** `Dim` with all of its methods. This is the one module that connects the core to simplify/ and print/. */

import { checkIntegerLimit } from "./core/bigint_math.ts";
import { Dim, installAlgebra } from "./core/dim.ts";
import { memoize } from "./core/hash_cons.ts";
import { addDims, multiplyDims, subtractDims } from "./core/polynomial.ts";
import { printDim } from "./print/print.ts";
import { AssumptionSet } from "./simplify/assumptions.ts";
import { shortenFloors } from "./simplify/floor_identities.ts";
import { ceilDivide, floorDivide } from "./simplify/normalize_floor.ts";
import { normalizePositivePart } from "./simplify/normalize_max.ts";
import { substitute } from "./simplify/substitute.ts";

const { ALWAYS } = AssumptionSet;

/** A constant operand does not change which floors combine, so that result is already short. */
const normalizeResult = (result: Dim, a: Dim, b: Dim): Dim =>
  checkIntegerLimit(a.isConstant || b.isConstant ? result : shortenFloors(result));

installAlgebra({
  add: memoize((a, b) => normalizeResult(addDims(a, b), a, b)),
  subtract: memoize((a, b) => normalizeResult(subtractDims(a, b), a, b)),
  multiply: memoize((a, b) => normalizeResult(multiplyDims(a, b), a, b)),
  floorDivide: memoize((a, b) => checkIntegerLimit(floorDivide(a, b, ALWAYS))),
  ceilDivide: memoize((a, b) => checkIntegerLimit(ceilDivide(a, b, ALWAYS))),
  max: memoize((a, b) => b.add(normalizePositivePart(a.sub(b), ALWAYS))),
  substitute: (e, lookup) => substitute(e, lookup, ALWAYS),
  print: printDim,
  noAssumptions: ALWAYS,
});

export { Dim };
