/** Random formulas and conditions, and their plain evaluation, which shares no code with the algebra. */

import {
  and,
  compare,
  type Condition,
  Dim,
  evaluateExactly,
  not,
  or,
  type Relation,
} from "../../lib/dim/mod.ts";
import { fc } from "../fast_check.ts";

const floorDiv = (a: bigint, b: bigint) => (a - (a % b + b) % b) / b;
const OPERATIONS = {
  add: (a: bigint, b: bigint) => a + b,
  sub: (a: bigint, b: bigint) => a - b,
  mul: (a: bigint, b: bigint) => a * b,
  floorDiv,
  ceilDiv: (a: bigint, b: bigint) => -floorDiv(-a, b),
  mod: (a: bigint, b: bigint) => (a % b + b) % b,
  min: (a: bigint, b: bigint) => a < b ? a : b,
  max: (a: bigint, b: bigint) => a > b ? a : b,
};

export type Formula = bigint | string | readonly [keyof typeof OPERATIONS, Formula, Formula];
export type Claim = readonly [Relation, Formula, Formula] | { op: "and" | "or" | "nand"; parts: Claim[] };
export type Point = Record<string, bigint>;

export const SYMBOLS = ["H", "W", "s"];

const often = <T>(weight: number, arbitrary: fc.Arbitrary<T>) => ({ weight, arbitrary });
const constants = fc.oneof(
  often(24, fc.bigInt(-4n, 9n)),
  often(4, fc.constantFrom(12n, 16n, 31n, 32n, 100n)),
  often(1, fc.constantFrom(2n ** 53n + 1n, 2n ** 63n - 1n, -(2n ** 63n))),
);

export function formulas(depth = 3, symbols = SYMBOLS): fc.Arbitrary<Formula> {
  const names = fc.constantFrom(...symbols);
  if (depth === 0) return fc.oneof(often<Formula>(3, names), often<Formula>(1, constants));
  const inner = formulas(depth - 1, symbols);
  const operations = fc.constantFrom(...Object.keys(OPERATIONS) as (keyof typeof OPERATIONS)[]);
  return fc.oneof(
    often<Formula>(1, names),
    often<Formula>(4, fc.tuple(operations, inner, constants)),
    often<Formula>(1, fc.tuple(operations, inner, names)),
    often<Formula>(4, fc.tuple(operations, inner, inner)),
  );
}

/** Formulas in one symbol take other paths through the prover than those in several. */
export const anyFormula = fc.oneof(formulas(2), formulas(3), formulas(4), formulas(4, ["H"]));

const relations = fc.constantFrom<Relation>("==", "!=", ">=", "<=", ">", "<");
const smallFormula = fc.oneof(formulas(0), formulas(1), formulas(2), formulas(3, ["H"]));
const comparisons = fc.oneof(
  fc.tuple(relations, smallFormula, smallFormula),
  fc.tuple(relations, smallFormula, constants),
  fc.tuple(formulas(1), fc.bigInt(2n, 6n)).map(([e, d]): Claim => ["==", ["mod", e, d], 0n]),
);
export const claims: fc.Arbitrary<Claim> = fc.oneof(
  often<Claim>(5, comparisons),
  often<Claim>(
    1,
    fc.record({
      op: fc.constantFrom("and", "or", "nand"),
      parts: fc.array(comparisons, { minLength: 2, maxLength: 2 }),
    }),
  ),
);

const SIZES = [0n, 1n, 2n, 3n, 4n, 6n, 7n, 12n, 33n, 1000n, 2n ** 40n + 5n];
const GRID = SIZES.flatMap((H) => SIZES.flatMap((W) => SIZES.map((s): Point => ({ H, W, s }))));
/** Every small size of `H`, and a spread of the grid. */
export const POINTS: Point[] = [
  ...Array.from({ length: 20 }, (_, i) => ({ H: BigInt(i), W: BigInt(i * 7 % 5), s: BigInt(i % 3 + 1) })),
  ...GRID.filter((_, i) => i % 19 === 0),
];
export const points = fc.constantFrom(...GRID);

/** Undefined where a divisor is 0. */
export function evaluateFormula(formula: Formula, point: Point): bigint | undefined {
  if (typeof formula !== "object") return typeof formula === "string" ? point[formula] : formula;
  const [operation, a, b] = [
    formula[0],
    evaluateFormula(formula[1], point),
    evaluateFormula(formula[2], point),
  ];
  if (a === undefined || b === undefined || b === 0n && /Div|mod/.test(operation)) return undefined;
  return OPERATIONS[operation](a, b);
}

const holdsBetween = (a: bigint, relation: Relation, b: bigint) =>
  ({ "==": a === b, "!=": a !== b, ">=": a >= b, "<=": a <= b, ">": a > b, "<": a < b })[relation];

export function evaluateClaim(claim: Claim, point: Point): boolean | undefined {
  if ("parts" in claim) {
    const truths = claim.parts.map((part) => evaluateClaim(part, point));
    if (truths.includes(undefined)) return undefined;
    return claim.op === "or" ? truths.includes(true) : truths.includes(false) === (claim.op === "nand");
  }
  const a = evaluateFormula(claim[1], point), b = evaluateFormula(claim[2], point);
  return a === undefined || b === undefined ? undefined : holdsBetween(a, claim[0], b);
}

export const evaluateDim = (e: Dim, point: Point) => evaluateExactly(e, (name) => point[name]!);

export function evaluateConditionAt(condition: Condition, point: Point): boolean {
  if (typeof condition === "boolean") return condition;
  if ("parts" in condition) {
    return condition.parts[condition.op === "or" ? "some" : "every"]((part) =>
      evaluateConditionAt(part, point)
    );
  }
  return holdsBetween(evaluateDim(condition.left, point), condition.op, evaluateDim(condition.right, point));
}

/** Skips a formula that is defined at none of the points. */
export function toDim(formula: Formula): Dim {
  fc.pre(POINTS.some((point) => evaluateFormula(formula, point) !== undefined));
  const build = (part: Formula): Dim =>
    typeof part === "object"
      ? build(part[1])[part[0]](build(part[2]))
      : typeof part === "string"
      ? Dim.symbol(part)
      : Dim.of(part);
  return build(formula);
}

export function toCondition(claim: Claim): Condition {
  if (!("parts" in claim)) return compare(toDim(claim[1]), claim[0], toDim(claim[2]));
  const parts = claim.parts.map(toCondition);
  return claim.op === "or" ? or(...parts) : claim.op === "and" ? and(...parts) : not(and(...parts));
}

/** Throws unless the dim has the formula's value at each of the points where the formula is defined. */
export function assertAgrees(e: Dim, formula: Formula, among: readonly Point[] = POINTS): void {
  for (const point of among) {
    const expected = evaluateFormula(formula, point);
    if (expected === undefined) continue;
    const actual = evaluateDim(e, point);
    if (actual !== expected) throw new Error(`${e} is ${actual}, not ${expected}, at ${Deno.inspect(point)}`);
  }
}
