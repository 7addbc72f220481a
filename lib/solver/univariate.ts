/** Solves a condition on one symbol exactly, for all sizes at once. */

import { findThreshold, LimitError, unlessTooLarge, unlessUndefined } from "../base/mod.ts";
import {
  AssumptionSet,
  type Atom,
  computePeriodicity,
  type Condition,
  Dim,
  evaluateExactly,
  findAtom,
  type FloorAtom,
  getLeadingAtoms,
  getMonotonicity,
  isPiecewise,
  lcm,
  replaceAtom,
  splitTerms,
} from "../dim/mod.ts";
import { type Budget, REBUILD_COST } from "./budget.ts";
import { type Breakpoints, PeriodicSet } from "./periodic_set.ts";

/** The largest value considered; thresholds above it are ignored. */
const MAX_VALUE = 2 ** 52;
/** The work that one condition may take. */
const FUEL = 400_000;
/** The maximum number of values that are enumerated. */
const MAX_TRIED = 1 << 14;

/** The members of `domain` at which a condition on `symbol` alone holds; undefined past the limits. */
export function solveUnivariate(
  symbol: string,
  condition: Condition,
  domain: PeriodicSet,
  budget?: Budget,
): PeriodicSet | undefined {
  const solver = new Solver(symbol), set = unlessTooLarge(() => solver.solve(condition, domain));
  // The solver's set operations and the caller's take time in proportion to the period.
  budget?.consume(solver.work + 16 * (set ?? domain).period);
  return set;
}

class Solver {
  readonly #symbol: string;
  work = 0;

  constructor(symbol: string) {
    this.#symbol = symbol;
  }

  /** A comparison is false where it divides by 0. */
  solve(condition: Condition, domain: PeriodicSet): PeriodicSet {
    if (typeof condition === "boolean") return condition ? domain : PeriodicSet.NONE;
    if ("parts" in condition) {
      return condition.op === "and"
        ? condition.parts.reduce((set, part) => this.solve(part, set), domain)
        : condition.parts.reduce(
          (set, part) => set.or(this.solve(part, domain.without(set))),
          PeriodicSet.NONE,
        );
    }
    const e = condition.left.sub(condition.right);
    if (condition.op === ">=") return this.#solveNonNegative(e, domain);
    if (condition.op === "==") return this.#solveNonNegative(e.neg(), this.#solveNonNegative(e, domain));
    return this.#solveNonNegative(e.sub(1), domain).or(this.#solveNonNegative(e.neg().sub(1), domain));
  }

  #solveNonNegative(e: Dim, domain: PeriodicSet): PeriodicSet {
    if (e.isConstant || domain.isEmpty) return e.constantTerm >= 0n ? domain : PeriodicSet.NONE;
    this.#spend(REBUILD_COST * e.complexity + domain.period);
    const evaluate = (x: number): bigint => {
      this.#spend(e.complexity);
      return evaluateExactly(e, () => BigInt(x));
    };
    const last = Math.min(domain.max, MAX_VALUE);
    if (last - domain.min < 4) return enumerateSolutions(evaluate, domain);
    if (getMonotonicity(e, this.#symbol, AssumptionSet.ALWAYS) !== undefined) {
      return domain.and(new PeriodicSet([findSignChanges(evaluate, [domain.min, last])]));
    }
    // The innermost one is resolved first.
    const piecewise = findAtom(
      e,
      (atom) => isPiecewise(atom) && !computePeriodicity(Dim.fromAtom(atom), this.#symbol),
    );
    if (!piecewise) return domain.and(solveByResidue(evaluate, computeForm(e, this.#symbol)));
    if (piecewise.kind === "positivePart") {
      const above = this.#solveNonNegative(piecewise.operand, domain);
      return this.#solveWithValue(e, piecewise, piecewise.operand, above)
        .or(this.#solveWithValue(e, piecewise, Dim.of(0), domain.without(above)));
    }
    if (last - domain.min < MAX_TRIED) return enumerateSolutions(evaluate, domain);
    return this.#solveByQuotient(e, piecewise as FloorAtom, domain);
  }

  #spend(work: number): void {
    if ((this.work += work) > FUEL) throw new LimitError(`the work for ${this.#symbol} exceeds ${FUEL}`);
  }

  /** A quotient by a growing divisor often becomes constant, as `floor(64/H)` does. Earlier values are enumerated. */
  #solveByQuotient(e: Dim, floor: FloorAtom, domain: PeriodicSet): PeriodicSet {
    const { numerator, divisor } = floor, positive = this.#solveNonNegative(divisor.sub(1), domain);
    const far = positive.atMost(MAX_VALUE);
    if (far !== undefined) {
      const quotient = Dim.of(evaluateExactly(Dim.fromAtom(floor), () => BigInt(far)));
      const rest = numerator.sub(quotient.mul(divisor));
      const settled = this.#solveNonNegative(
        divisor.sub(rest).sub(1),
        this.#solveNonNegative(rest, positive),
      );
      const before = domain.without(settled);
      if (before.max < domain.min + MAX_TRIED) {
        return this.#solveWithValue(e, floor, quotient, settled).or(this.#solveNonNegative(e, before));
      }
    }
    throw new LimitError(`the divisor ${divisor} is unsupported`);
  }

  /** The members of `domain` with `e >= 0`, given that `atom` equals `value` throughout `domain`. */
  #solveWithValue(e: Dim, atom: Atom, value: Dim, domain: PeriodicSet): PeriodicSet {
    const simpler = domain.isEmpty ? undefined : unlessUndefined(() => replaceAtom(e, atom, value));
    return simpler ? this.#solveNonNegative(simpler, domain) : PeriodicSet.NONE;
  }
}

function enumerateSolutions(evaluate: (x: number) => bigint, domain: PeriodicSet): PeriodicSet {
  const breakpoints: number[] = [];
  for (let x = domain.min; x <= domain.max + 1; x++) {
    const holds = domain.has(x) && (unlessUndefined(() => evaluate(x)) ?? -1n) >= 0n;
    if (holds !== (breakpoints.length % 2 === 1)) breakpoints.push(x);
  }
  return new PeriodicSet([breakpoints]);
}

/** On each residue class of `period`, a dim is a polynomial of at most this degree, with whole coefficients. */
interface Form {
  readonly period: bigint;
  readonly degree: number;
}

/** `e` must have no piecewise atom. */
function computeForm(e: Dim, symbol: string): Form {
  const growth = computePeriodicity(e, symbol);
  if (growth) return { period: growth.period, degree: growth.step === 0n ? 0 : 1 };
  let period = 1n, degree = 0;
  for (const term of splitTerms(e)) {
    const factors = getLeadingAtoms(term).map((atom): Form => {
      if (computePeriodicity(Dim.fromAtom(atom), symbol)) return computeForm(Dim.fromAtom(atom), symbol);
      const { numerator, divisor } = atom as FloorAtom, inner = computeForm(numerator, symbol);
      return { period: inner.period * divisor.constantTerm, degree: inner.degree };
    });
    period = factors.reduce((common, factor) => lcm(common, factor.period), period);
    degree = Math.max(degree, factors.reduce((sum, factor) => sum + factor.degree, 0));
  }
  return { period, degree };
}

function solveByResidue(evaluate: (x: number) => bigint, form: Form): PeriodicSet {
  const period = Number(form.period), last = Math.floor(MAX_VALUE / period);
  return PeriodicSet.periodic(
    period,
    (residue) =>
      findPolynomialSignChanges((k) => evaluate(residue + k * period), form.degree, last).map((k) =>
        residue + k * period
      ),
  );
}

/** The points from 0 to `last` at which a polynomial changes between negative and non-negative. */
function findPolynomialSignChanges(
  evaluate: (k: number) => bigint,
  degree: number,
  last: number,
): Breakpoints {
  if (degree === 0) return evaluate(0) >= 0n ? [0] : [];
  if (degree === 1) {
    const start = evaluate(0), slope = evaluate(1) - start;
    return findSignChanges((k) => start + slope * BigInt(k), [0, last]);
  }
  // It is monotone between the sign changes of its forward difference.
  const turns = findPolynomialSignChanges((k) => evaluate(k + 1) - evaluate(k), degree - 1, last);
  return findSignChanges(evaluate, [0, ...turns, last]);
}

/** The sign changes of a function that is monotone between consecutive `ends`. */
function findSignChanges(evaluate: (k: number) => bigint, ends: readonly number[]): Breakpoints {
  const breakpoints = evaluate(ends[0]!) >= 0n ? [ends[0]!] : [];
  const hasSignChanged = (k: number): boolean => evaluate(k) >= 0n !== (breakpoints.length % 2 === 1);
  for (let i = 1; i < ends.length; i++) {
    if (hasSignChanged(ends[i]!)) breakpoints.push(findThreshold(ends[i - 1]!, ends[i]!, hasSignChanged));
  }
  return breakpoints;
}
