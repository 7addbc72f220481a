/** Piecewise periodic sets of integers: the solution sets of univariate constraints. */

import { LimitError } from "../base/mod.ts";
import { smallGcd, smallLcm } from "../dim/mod.ts";

/** The longest period that a set may have. */
const MAX_PERIOD = 1 << 13;

/**
 * The members of one residue class: the ascending values at which membership changes, starting outside. Each is in
 * the class, and an odd count means that the class is unbounded.
 */
export type Breakpoints = readonly number[];

/** The remainder that is never negative. */
const modulo = (x: number, period: number): number => (x % period + period) % period;

const roundUp = (x: number, residue: number, period: number): number => x + modulo(residue - x, period);

/** An immutable, exact set of non-negative integers. */
export class PeriodicSet {
  static readonly NONE: PeriodicSet = new PeriodicSet([[]]);
  static readonly ALL: PeriodicSet = new PeriodicSet([[0]]);

  /** Indexed by residue; the length is the period. */
  readonly #classes: readonly Breakpoints[];
  /** Infinity for the empty set. */
  readonly min: number = Infinity;
  /** -Infinity for the empty set. */
  readonly max: number = -Infinity;

  constructor(classes: readonly Breakpoints[]) {
    this.#classes = classes;
    for (const breakpoints of classes) {
      if (breakpoints.length === 0) continue;
      this.min = Math.min(this.min, breakpoints[0]!);
      this.max = Math.max(this.max, breakpoints.length % 2 ? Infinity : breakpoints.at(-1)! - classes.length);
    }
  }

  /** The set in which each residue class has the breakpoints `getBreakpoints(residue)`. */
  static periodic(period: number, getBreakpoints: (residue: number) => Breakpoints): PeriodicSet {
    if (period > MAX_PERIOD) {
      throw new LimitError(`period ${period} exceeds ${MAX_PERIOD}`, {
        context: "Cannot represent the sizes",
      });
    }
    const classes: Breakpoints[] = [];
    for (let residue = 0; residue < period; residue++) classes.push(getBreakpoints(residue));
    return new PeriodicSet(classes);
  }

  /** The sizes from `min` to `max` that leave one of `residues` when divided by `modulus`. */
  static between(min: number, max = Infinity, modulus = 1, residues: readonly number[] = [0]): PeriodicSet {
    const included = residues.length > 1 ? new Set(residues) : undefined;
    return PeriodicSet.periodic(modulus, (residue) => {
      const first = roundUp(Math.max(min, 0), residue, modulus);
      if (!(included?.has(residue) ?? residues[0] === residue) || first > max) return [];
      return max === Infinity ? [first] : [first, roundUp(max + 1, residue, modulus)];
    });
  }

  get period(): number {
    return this.#classes.length;
  }

  get isEmpty(): boolean {
    return this.min === Infinity;
  }

  /** From here on, the set repeats with its period. */
  get periodStart(): number {
    return this.#classes.reduce((last, breakpoints) => Math.max(last, breakpoints.at(-1) ?? 0), 0);
  }

  /** The greatest common divisor of the members' differences; 0 if there are fewer than two. */
  get step(): number {
    const { period, min } = this;
    const gaps = this.#classes.flatMap((breakpoints) => [
      ...breakpoints.filter((_, i) => i % 2 === 0).map((first) => first - min),
      breakpoints.some((first, i) => i % 2 === 0 && breakpoints[i + 1] !== first + period) ? period : 0,
    ]);
    return gaps.reduce(smallGcd, 0);
  }

  has(size: number): boolean {
    return size >= 0 &&
      this.#classes[size % this.period]!.findLastIndex((breakpoint) => breakpoint <= size) % 2 === 0;
  }

  /** The least member that is not below `size`. */
  atLeast(size: number): number | undefined {
    if (size > this.max) return undefined;
    if (size <= this.min) return this.min;
    if (this.has(size)) return size;
    return this.#classes.reduce((best, breakpoints, residue) => {
      const x = roundUp(size, residue, this.period),
        last = breakpoints.findLastIndex((breakpoint) => breakpoint <= x);
      return Math.min(best, last % 2 === 0 ? x : breakpoints[last + 1] ?? Infinity);
    }, Infinity);
  }

  /** The greatest member that is not above `size`. */
  atMost(size: number): number | undefined {
    if (size < this.min) return undefined;
    if (size >= this.max) return this.max;
    if (this.has(size)) return size;
    return this.#classes.reduce((best, breakpoints, residue) => {
      const x = size - modulo(size - residue, this.period),
        last = breakpoints.findLastIndex((breakpoint) => breakpoint <= x);
      return Math.max(best, last < 0 ? -Infinity : last % 2 === 0 ? x : breakpoints[last]! - this.period);
    }, -Infinity);
  }

  /** The member nearest to `size`; of two that are as near, the smaller. The set must not be empty. */
  findNearest(size: number): number {
    const below = this.atMost(size) ?? -Infinity, above = this.atLeast(size) ?? Infinity;
    return size - below <= above - size ? below : above;
  }

  and(other: PeriodicSet): PeriodicSet {
    return other === PeriodicSet.ALL ? this : this.#combine(other, (a, b) => a && b);
  }

  or(other: PeriodicSet): PeriodicSet {
    return this.isEmpty ? other : this.#combine(other, (a, b) => a || b);
  }

  without(other: PeriodicSet): PeriodicSet {
    return other.isEmpty ? this : this.#combine(other, (a, b) => a && !b);
  }

  isSubsetOf(other: PeriodicSet): boolean {
    return this === other || this.without(other).isEmpty;
  }

  #combine(other: PeriodicSet, keeps: (inThis: boolean, inOther: boolean) => boolean): PeriodicSet {
    const period = smallLcm(this.period, other.period);
    const combined = PeriodicSet.periodic(period, (residue) => {
      const a = this.#classes[residue % this.period]!, b = other.#classes[residue % other.period]!;
      const alignBreakpoint = (breakpoint?: number): number =>
        breakpoint === undefined ? Infinity : roundUp(breakpoint, residue, period);
      const breakpoints: number[] = [];
      for (let i = 0, j = 0; i < a.length || j < b.length;) {
        const x = Math.min(alignBreakpoint(a[i]), alignBreakpoint(b[j]));
        while (alignBreakpoint(a[i]) === x) i++;
        while (alignBreakpoint(b[j]) === x) j++;
        if (keeps(i % 2 === 1, j % 2 === 1) !== (breakpoints.length % 2 === 1)) breakpoints.push(x);
      }
      return breakpoints;
    });
    if (combined.isEmpty) return PeriodicSet.NONE;
    return combined.min === combined.max ? PeriodicSet.between(combined.min, combined.max) : combined;
  }
}
