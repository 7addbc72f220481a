/** Makes formulas total that are evaluated only where a guard keeps their divisors from 0. */

import { findAtom } from "../core/traverse.ts";
import { eq, ge, indicator, le, ne } from "../core/condition.ts";
import { Dim, type Operand } from "../core/dim.ts";
import { AssumptionSet, decide } from "./assumptions.ts";
import { mapAtoms } from "../core/polynomial.ts";

function makeNonZero(divisor: Dim, facts: AssumptionSet): Dim {
  if (decide(ne(divisor, 0), facts)) return divisor;
  if (decide(ge(divisor, 0), facts)) return divisor.max(1);
  return decide(le(divisor, 0), facts) ? divisor.min(-1) : divisor.add(indicator(eq(divisor, 0)));
}

/** The same value wherever `e` has one, and some value elsewhere: `L/(N - 1)` becomes `L/max(N - 1, 1)`. */
export function guardDivisors(e: Dim, facts: AssumptionSet): Dim {
  return mapAtoms(e, (atom) => {
    if (atom.kind === "symbol") return undefined;
    if (atom.kind === "positivePart") {
      const operand = guardDivisors(atom.operand, facts);
      return operand === atom.operand ? undefined : operand.max(0);
    }
    const numerator = guardDivisors(atom.numerator, facts);
    const divisor = makeNonZero(guardDivisors(atom.divisor, facts), facts);
    return numerator === atom.numerator && divisor === atom.divisor ? undefined : numerator.floorDiv(divisor);
  });
}

/** Substitutes `value` for `name`, even where a divisor becomes 0: `L/i` at 0 gives an arbitrary value. */
export function substituteSafely(e: Dim, name: string, value: Operand): Dim {
  const isInDivisor = findAtom(e, (atom) => atom.kind === "floor" && atom.divisor.symbols.includes(name));
  if (!isInDivisor) return e.substitute({ [name]: value });
  const inner = (operand: Dim): Dim => substituteSafely(operand, name, value);
  return mapAtoms(e, (atom) => {
    if (atom.kind === "symbol") return atom.name === name ? Dim.of(value) : undefined;
    if (atom.kind === "positivePart") return inner(atom.operand).max(0);
    const divisor = inner(atom.divisor);
    return inner(atom.numerator).floorDiv(
      divisor === atom.divisor ? divisor : makeNonZero(divisor, AssumptionSet.ALWAYS),
    );
  });
}
