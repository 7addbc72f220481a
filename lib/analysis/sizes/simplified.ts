/** Simplifies dimensions under the constraints: after a U-Net's skip connection, to `H/8` and `H`. */

import { memoizeUnbounded, unlessTooLarge } from "../../base/mod.ts";
import {
  and,
  type AssumptionSet,
  decide,
  Dim,
  divisible,
  eq,
  type FloorAtom,
  gcd,
  getLeadingAtoms,
  getLeadingCoefficient,
  mapOperands,
  rebuildTerms,
} from "../../dim/mod.ts";
import { formatDim } from "../../formula/mod.ts";
import { checkInference, type Inference } from "../../infer/mod.ts";
import type { Shape } from "../../shape/mod.ts";
import { Budget, DEFAULT_WORK, entails, type FeasibleRegion } from "../../solver/mod.ts";
import { getConstraintSystem } from "../shared/constraint_system.ts";
import { memoizePerInference } from "../shared/inference_cache.ts";

/** Simplification for display. Its results are correct only at the valid sizes, so show them together. */
export interface SimplifiedSizes {
  /** An equal dim that is no longer. */
  readonly dim: (size: Dim) => Dim;
  /** A shape with each size simplified. */
  readonly shape: (shape: Shape) => Shape;
  /** Whether a division is exact; the option of that name for `formatDim` and `toLatex`. */
  readonly exact: (numerator: Dim, divisor: Dim) => boolean;
  /** The simplified size as a person would write it. */
  readonly format: (size: Dim) => string;
}

/** A symbol whose valid sizes are all `step*k + rest`. */
interface Stride {
  readonly step: bigint;
  readonly rest: bigint;
}

/** The size in terms of each strided symbol's `k`, which takes its name. Floors that are exact vanish. */
function toStepIndices(size: Dim, strides: ReadonlyMap<string, Stride>): Dim {
  return size.substitute(Object.fromEntries(
    [...strides].map(([name, { step, rest }]) => [name, Dim.symbol(name).mul(step).add(rest)]),
  ));
}

/** The inverse of `toStepIndices`. A coefficient moves into the division: `2*k` is `floor(H/8)` for a step of 16. */
function fromStepIndices(size: Dim, strides: ReadonlyMap<string, Stride>): Dim {
  return rebuildTerms(size, (coefficient, atoms) => {
    const factors = atoms.map((atom) => {
      if (atom.kind !== "symbol") return mapOperands(atom, (operand) => fromStepIndices(operand, strides));
      const { step = 1n, rest = 0n } = strides.get(atom.name) ?? {}, common = gcd(coefficient, step);
      coefficient /= common;
      return Dim.symbol(atom.name).sub(rest).floorDiv(step / common);
    });
    return [Dim.of(coefficient), ...factors];
  });
}

/** For a multiple of a quotient, such as `2*ceil(H/32)`, the one quotient that it equals in a region: `ceil(H/16)`. */
function createQuotientFinder(region: FeasibleRegion): (multiple: Dim) => Dim | undefined {
  const budget = new Budget(DEFAULT_WORK / 4);
  return memoizeUnbounded((multiple: Dim) => {
    const { numerator, divisor } = getLeadingAtoms(multiple)[0] as FloorAtom;
    if (!region.reductions.some(({ symbol }) => numerator.symbols.includes(symbol))) return undefined;
    const finer = divisor.floorDiv(getLeadingCoefficient(multiple));
    return [numerator, numerator.sub(divisor).add(finer)].map((top) => top.floorDiv(finer))
      .find((quotient) => budget.allows() && entails(region, eq(multiple, quotient), budget));
  });
}

/** Each term with as much of its coefficient moved into its quotients as `finer` allows. */
function refineQuotients(size: Dim, finer: (multiple: Dim) => Dim | undefined): Dim {
  return rebuildTerms(size, (coefficient, atoms) => {
    const factors = atoms.map((atom) => {
      const factor = Dim.fromAtom(atom);
      if (atom.kind !== "floor" || !atom.divisor.isConstant) return factor;
      const common = gcd(coefficient, atom.divisor.constantTerm);
      for (let part = common; part > 1n; part = part % 2n ? 1n : part / 2n) {
        const quotient = finer(factor.mul(part));
        if (!quotient) continue;
        coefficient /= part;
        return quotient;
      }
      return factor;
    });
    return [Dim.of(coefficient), ...factors];
  });
}

function simplifyDim(
  size: Dim,
  assumptions: AssumptionSet,
  strides: ReadonlyMap<string, Stride>,
  finer: (multiple: Dim) => Dim | undefined,
): Dim {
  if (size.complexity < 3) return size;
  return unlessTooLarge(() => {
    const folded = assumptions.simplify(size), isStrided = folded.symbols.some((name) => strides.has(name));
    const forms = isStrided
      ? [assumptions.simplify(fromStepIndices(toStepIndices(folded, strides), strides)), folded]
      : [refineQuotients(folded, finer), folded];
    return [...forms, size].reduce((a, b) => b.complexity < a.complexity ? b : a);
  }) ?? size;
}

/** Simplifies dimensions under the constraints of `region`. */
export function createSimplifier(region: FeasibleRegion): SimplifiedSizes {
  const assumptions = region.getHull().createChild(), strides = new Map<string, Stride>();
  assumptions.assume(and(...region.relations.map(({ condition }) => condition)));
  for (const [name, set] of region.sets) {
    const { step } = set;
    if (step > 1) strides.set(name, { step: BigInt(step), rest: BigInt(set.min % step) });
  }
  const finer = createQuotientFinder(region),
    dim = memoizeUnbounded((size: Dim) => simplifyDim(size, assumptions, strides, finer));
  const exact = (numerator: Dim, divisor: Dim): boolean =>
    decide(divisible(numerator, divisor), assumptions) ??
      (strides.size > 0 && divisor.isConstant && toStepIndices(numerator, strides).mod(divisor).value === 0);
  const format = memoizeUnbounded((size: Dim) => formatDim(dim(size), { exact }));
  return { dim, exact, format, shape: (shape) => shape.map(dim) };
}

const getSimplifier = memoizePerInference((inference) =>
  createSimplifier(getConstraintSystem(inference).nonEmptyRegion)
);

/**
 * Shortens an inference's sizes under its constraints. It is made once for each inference.
 * @param inference The result of `infer`.
 */
export function simplifiedSizes(inference: Inference): SimplifiedSizes {
  checkInference("simplifiedSizes", inference);
  return getSimplifier(inference);
}
