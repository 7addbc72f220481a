/** Converts the normal form to a short syntax tree, recovering `min`, `max`, `mod` and factors. */

import { getLinearForm } from "../core/traverse.ts";
import { memoizeWeakly, unlessTooLarge } from "../../base/mod.ts";
import type { Atom, Term } from "../core/atom.ts";
import {
  collectByAtom,
  computeCommonFactor,
  divideByInteger,
  divideByTerm,
  getAllTerms,
  getAtoms,
  longDivide,
  scale,
} from "../core/polynomial.ts";
import { Dim } from "../core/dim.ts";
import { division, type Expression, extreme, number, product, sum, symbol } from "./ast.ts";
import { findCandidateFactors, isConventionalFactoring } from "./factorize.ts";
import { generateMinMaxForms, generateMinMaxSumForms } from "./recover_min_max.ts";
import { generateFloorForms, generateNestedFloorForms } from "./recover_mod.ts";
import { compareByFirstSymbol, MAX_TERMS_REGROUPED, type Split } from "./split.ts";

/** How many terms the search may look at for one dim. What is left then is written term by term. */
const FUEL = 10_000;

/** The dim as a short tree, equal to it wherever it is defined. It holds no `ceil` and no `quotient`. */
export function toAst(e: Dim): Expression {
  if (e.isConstant) return number(e.constantTerm);
  return e.name !== undefined ? symbol(e.name) : searchAst(e);
}

const searchAst = memoizeWeakly((e: Dim): Expression => new Search().findShortest(e));

function atomToAst(atom: Atom): Expression {
  if (atom.kind === "symbol") return symbol(atom.name);
  if (atom.kind === "floor") return division("floor", toAst(atom.numerator), toAst(atom.divisor));
  return extreme("max", [toAst(atom.operand), number(0n)]);
}

const termToAst = ({ coefficient, atoms }: Term): Expression =>
  coefficient === 1n && atoms.length === 1
    ? atomToAst(atoms[0]!)
    : product([number(coefficient), ...atoms.map(atomToAst)]);
const toExpandedAst = (e: Dim): Expression => sum(getAllTerms(e).map(termToAst));

/** Greedy: takes the split that saves most, and goes on with its rest. */
class Search {
  #fuel = FUEL;
  readonly #found = new Map<number, readonly [Dim, Expression]>();

  findShortest(e: Dim): Expression {
    if (e.terms.length === 0) return number(e.constantTerm);
    if (e.terms.length === 1 && e.constantTerm === 0n && e.terms[0]!.coefficient > 0n) {
      return termToAst(e.terms[0]!);
    }
    if (getLinearForm(e)?.some(([, coefficient]) => coefficient === 1n)) return toExpandedAst(e);
    const known = this.#found.get(e.hash);
    if (known?.[0].structurallyEquals(e)) return known[1];
    // A trial division may exceed a limit, and printing must not fail for that.
    let result = unlessTooLarge(() => this.#search(e));
    if (!result) [result, this.#fuel] = [toExpandedAst(e), 0];
    this.#found.set(e.hash, [e, result]);
    return result;
  }

  #search(e: Dim): Expression {
    const plain = toExpandedAst(e);
    let best: Split | undefined, lowestCost = plain.cost;
    const splits = this.#generateSplits(e);
    while ((this.#fuel -= e.terms.length) > 0) {
      const { done, value: split } = splits.next();
      if (done) break;
      const [part, rest] = split;
      // On a tie, the factored form is preferred.
      const { cost } = rest.value === 0 ? part : sum([part, toExpandedAst(rest)]);
      if (cost < lowestCost || cost === lowestCost && !best && isFactored(part)) {
        [best, lowestCost] = [split, cost];
      }
    }
    return best ? sum([best[0], this.findShortest(best[1])]) : plain;
  }

  *#generateSplits(e: Dim): Generator<Split> {
    const zero = Dim.of(0), common = computeCommonFactor(getAllTerms(e));
    if (getAllTerms(e).length > 1 && (common.coefficient > 1n || common.atoms.length > 0)) {
      yield [product([termToAst(common), this.findShortest(divideByTerm(e, common)[0])]), zero];
      if (common.atoms.length > 0) return;
    }
    const atoms = getAtoms(e), divisions: (readonly [factor: Dim, quotient: Dim, rest: Dim])[] = [];
    for (const factor of e.terms[0]!.atoms.length > 1 ? findCandidateFactors(e, atoms) : []) {
      if (this.#fuel < 0) break;
      const [quotient, rest] = longDivide(e, factor);
      this.#fuel -= e.terms.length + rest.terms.length;
      if (rest.value === 0) divisions.length = 0;
      if (isConventionalFactoring(e, factor, quotient, rest)) divisions.push([factor, quotient, rest]);
      if (rest.value === 0) break;
    }
    for (const [factor, quotient, rest] of divisions) {
      if (rest.terms.length >= Math.min(e.terms.length, MAX_TERMS_REGROUPED)) continue;
      const content = computeCommonFactor(getAllTerms(quotient)).coefficient;
      for (const sign of quotient.terms[0]!.coefficient < 0n ? [1n, -1n] : [1n]) {
        const [cofactor] = divideByInteger(quotient, content * sign);
        const factors = [scale(factor, sign), cofactor].sort(compareByFirstSymbol);
        yield [product([number(content), ...factors.map((part) => this.findShortest(part))]), rest];
      }
    }
    if (e.terms.length > MAX_TERMS_REGROUPED) return;
    const write = (part: Dim): Expression => this.findShortest(part);
    yield* generateMinMaxSumForms(e, write);
    // Outer atoms first: rewriting one may cancel terms that hold its inner atoms.
    const size = (atom: Atom): number => Dim.fromAtom(atom).complexity;
    for (const atom of atoms.filter((atom) => atom.kind !== "symbol").sort((a, b) => size(b) - size(a))) {
      const [factor, rest] = collectByAtom(e, atom);
      if (atom.kind === "floor") {
        for (const [n, d] of generateNestedFloorForms(atom, atoms)) {
          yield* generateFloorForms(n, d, factor, rest, write, toAst(d));
        }
      } else if (atom.kind === "positivePart" && factor.isConstant) {
        yield* generateMinMaxForms(atom, factor.constantTerm, rest, write, toAst);
      }
    }
  }
}

function isFactored(e: Expression): boolean {
  if (e.kind === "sum") return e.terms.length === 1 && isFactored(e.terms[0]!.value);
  return e.kind === "power" ||
    e.kind === "product" && e.operands.filter((part) => part.kind !== "number").length > 1;
}
