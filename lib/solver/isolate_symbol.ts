/** Solves a comparison for one of its symbols, as formulas in the others. */

import {
  type AssumptionSet,
  type Condition,
  decide,
  Dim,
  ge,
  getLeadingAtoms,
  getLeadingCoefficient,
  splitTerms,
} from "../dim/mod.ts";

/** The bounds of a symbol; undefined where there is none. */
export interface Bounds {
  readonly min: Dim | undefined;
  readonly max: Dim | undefined;
}

/** The bounds of `symbol` that are equivalent to `condition`. Undefined unless `symbol` occurs exactly once. */
export function isolateSymbol(
  condition: Condition,
  symbol: string,
  assumptions: AssumptionSet,
): Bounds | undefined {
  if (typeof condition === "boolean" || "parts" in condition || condition.op === "!=") return undefined;
  const zero = Dim.of(0);
  const bounds = { min: zero, max: condition.op === "==" ? zero : undefined };
  return invertBounds(condition.left.sub(condition.right), bounds, symbol, assumptions);
}

/** Inverts `e = factor*atom + rest`, then the atom. */
function invertBounds(
  e: Dim,
  { min, max }: Bounds,
  symbol: string,
  assumptions: AssumptionSet,
): Bounds | undefined {
  const hasSymbol = ({ symbols }: Dim): boolean => symbols.includes(symbol);
  const [term, otherTerm] = splitTerms(e).filter(hasSymbol);
  if (!term || otherTerm) return undefined;
  const [atom, otherAtom] = getLeadingAtoms(term).filter((atom) => hasSymbol(Dim.fromAtom(atom)));
  if (!atom || otherAtom) return undefined;
  if (getLeadingCoefficient(term) < 0n) {
    return invertBounds(e.neg(), { min: max?.neg(), max: min?.neg() }, symbol, assumptions);
  }
  const factor = term.floorDiv(Dim.fromAtom(atom)), rest = e.sub(term);
  if (!decide(ge(factor, 1), assumptions)) return undefined;
  const low = min?.sub(rest).ceilDiv(factor), high = max?.sub(rest).floorDiv(factor);
  if (atom.kind === "symbol") {
    return { min: low && assumptions.simplify(low), max: high && assumptions.simplify(high) };
  }
  if (atom.kind === "positivePart" || hasSymbol(atom.divisor)) return undefined;
  const { numerator, divisor } = atom;
  if (!decide(ge(divisor, 1), assumptions)) return undefined;
  return invertBounds(
    numerator,
    { min: low?.mul(divisor), max: high?.add(1).mul(divisor).sub(1) },
    symbol,
    assumptions,
  );
}
