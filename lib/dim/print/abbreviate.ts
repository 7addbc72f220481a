import { rebuildAtom } from "../simplify/substitute.ts";
import type { Dim } from "../core/dim.ts";
import { toAst } from "./to_ast.ts";
import { AssumptionSet } from "../simplify/assumptions.ts";
import { eliminateTerm, findLongestTerm, fromTerm, mapAtoms, subtractDims } from "../core/polynomial.ts";

/** Replaces `part` in `e` by the symbol `name` wherever that is shorter. Requires `part >= 0`. */
export function abbreviate(e: Dim, part: Dim, name: Dim): Dim {
  const longest = findLongestTerm(part);
  const zero = subtractDims(part, name), requiredSymbols = fromTerm(longest).symbols;
  const selectShorter = (a: Dim, b: Dim): Dim => a === b || toAst(b).cost >= toAst(a).cost ? a : b;

  function rewrite(e: Dim): Dim {
    if (!requiredSymbols.every((symbol) => e.symbols.includes(symbol))) return e;
    let rest = e;
    // Each iteration removes one power of `part`.
    for (let iteration = 0; iteration < e.terms[0]!.atoms.length; iteration++) {
      rest = eliminateTerm(rest, longest, zero);
    }
    const rewriteOperands = (e: Dim): Dim =>
      mapAtoms(e, (atom) => rebuildAtom(atom, rewrite, AssumptionSet.ALWAYS));
    return (rest.structurallyEquals(e)
      ? [e, rewriteOperands(e)]
      : [e, rest, rewriteOperands(rest), rewriteOperands(e)]).reduce(selectShorter);
  }
  return rewrite(e);
}
