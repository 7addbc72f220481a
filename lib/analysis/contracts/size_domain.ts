/** The sizes that a contract covers: the user's ranges and assumptions. */

import {
  checkRecord,
  createArgumentError,
  InputError,
  quote,
  removeDuplicates,
  suggestName,
  unlessTooLarge,
} from "../../base/mod.ts";
import {
  and,
  type Condition,
  Dim,
  divisible,
  ge,
  getConditionSymbols,
  le,
  not,
  printCondition,
} from "../../dim/mod.ts";
import type { Inference } from "../../infer/mod.ts";
import {
  entails,
  FeasibleRegion,
  findSmallestPoint,
  isUnsatisfiable,
  PeriodicSet,
  type SizeRange,
  toRanges,
} from "../../solver/mod.ts";
import { isHugePoint } from "../sizes/unchecked.ts";
import type { ModelView } from "./model_view.ts";

/** The sizes `min`, `min + step`, ... up to `max`. As text: `"1..512"`, `"64..1024:32"`, `"1.."` or `"8"`. */
export type RangeLike = string | number | {
  /** The least size. */
  readonly min: number;
  /** The upper bound, inclusive; none by default. */
  readonly max?: number;
  /** 1 by default. */
  readonly step?: number;
};

export type Range = Required<Exclude<RangeLike, string | number>>;

/** The sizes that a result is about. */
export interface CoveredSizes {
  /** The sizes of each symbol. */
  readonly ranges: Readonly<Record<string, readonly SizeRange[]>>;
  /** The assumptions that relate symbols. */
  readonly relations: readonly string[];
}

const MAX_LISTED_SIZES = 1024;
const RANGE_SYNTAX = /^(\d+)(?:\s*(\.{2,3}|…)\s*(\d+)?(?:\s*:\s*(\d+))?)?$/;

function parseRange(caller: string, name: string, range: RangeLike): Range {
  const fail = (detail: string): never => {
    throw new InputError(detail, { context: `Cannot use the range of ${quote(name)}` });
  };
  if (typeof range === "string" || typeof range === "number") {
    const [, min, dots, max, step = 1] =
      RANGE_SYNTAX.exec(`${range}`.trim().replace(/(?<=\d)_(?=\d)/g, "")) ??
        fail(`expected MIN..MAX or MIN..MAX:STEP in whole numbers, got ${quote(`${range}`)}`);
    range = { min: Number(min), max: Number(max ?? (dots ? Infinity : min)), step: Number(step) };
  }
  if (typeof range?.min !== "number") {
    const expected = 'a range such as "1..512" or { min, max, step }';
    throw createArgumentError(caller, `ranges.${name}`, expected, range);
  }
  const { min, max = Infinity, step = 1 } = range;
  if (![min, step, max === Infinity ? 0 : max].every((size) => Number.isSafeInteger(size) && size >= 0)) {
    fail(`min, max and step must be whole numbers from 0 to 2^53 - 1, got ${min}, ${max} and ${step}`);
  }
  if (step === 0) fail("step must be at least 1, got 0");
  if (min > max) fail(`min must not exceed max, got ${min}..${max}`);
  return { min, max, step };
}

export function parseRanges(caller: string, ranges: Readonly<Record<string, RangeLike>>): [string, Range][] {
  checkRecord(caller, "ranges", ranges, '{ T: "1..512" }');
  return Object.entries(ranges).map(([name, range]) => [name, parseRange(caller, name, range)]);
}

export const toRangeCondition = (size: Dim, { min, max, step }: Range): Condition =>
  and(ge(size, min), max === Infinity || le(size, max), divisible(size.sub(min), step));

/** The sizes of `range`. If its step exceeds the solver's period limit, they are listed; undefined if too many. */
function toSizeSet({ min, max, step }: Range): PeriodicSet | undefined {
  const count = Math.floor((max - min) / step) + 1;
  const listBreakpoints = (): number[] =>
    Array.from({ length: count }, (_, i) => min + i * step).flatMap((size) => [size, size + 1]);
  return unlessTooLarge(() => PeriodicSet.between(min, max, step, [min % step])) ??
    (count <= MAX_LISTED_SIZES ? PeriodicSet.periodic(1, listBreakpoints) : undefined);
}

/** The ranges of `set`, with equally spaced single sizes joined into one. */
function toJoinedRanges(set: PeriodicSet): readonly SizeRange[] {
  const ranges = toRanges(set), { min, max } = set, modulus = (max - min) / (ranges.length - 1);
  const isProgression = ranges.length > 2 &&
    ranges.every((range, i) => range.min === min + i * modulus && range.max === range.min);
  return isProgression ? [{ min, max, modulus, residues: [min % modulus] }] : ranges;
}

/** The symbol that `name` stands for, which may be its original name in the file. */
export const resolveSymbolName = (inference: Inference, name: string): string =>
  inference.graph.graph.symbols.find(name)?.name ?? name;

/** The dimension that `key` stands for, in the `symbols` of the domain. The first model's names take precedence. */
function resolveRangeKey(views: readonly ModelView[], symbols: readonly string[], key: string): Dim {
  const size = views.map((view) => view.findSymbol(key)).find(Boolean);
  if (size || symbols.includes(key)) return size ?? Dim.symbol(key);
  const detail =
    views.some(({ inference }) => Object.hasOwn(inference.bindings, resolveSymbolName(inference, key)))
      ? "it is bound already"
      : symbols.length === 0
      ? "the inputs have no symbolic dimension"
      : `it is not a symbol of the inputs${suggestName(key, symbols)}`;
  throw new InputError(detail, { code: "unknown-name", context: `Cannot use the range of ${quote(key)}` });
}

/**
 * The region in which each name of `namedRanges` lies in its range and the user's assumptions about `views` hold. A
 * symbol that no range mentions has its set in `defaults`. Throws if it is empty, since anything would be proved about it.
 */
export function createDomain(
  views: readonly ModelView[],
  defaults: ReadonlyMap<string, PeriodicSet>,
  namedRanges: readonly [string, Range][],
): FeasibleRegion {
  const sets = new Map(defaults), conditions = views.flatMap((view) => view.getGivenAssumptions());
  const ranges = namedRanges.map(([key, range]) =>
    [resolveRangeKey(views, [...sets.keys()], key), range] as const
  );
  const ranged = new Set(ranges.flatMap(([size]) => size.symbols));
  for (const name of ranged) sets.set(name, PeriodicSet.ALL);
  for (const [size, range] of ranges) {
    const { name } = size, set = name !== undefined && toSizeSet(range);
    if (set) sets.set(name, sets.get(name)!.and(set));
    else conditions.push(toRangeCondition(size, range));
  }
  const domain = new FeasibleRegion(sets).withConstraints(conditions.map((condition) => ({ condition })));
  if (isUnsatisfiable(domain)) {
    throw new InputError("no size satisfies both the ranges and the assumptions", {
      context: "Cannot use the ranges",
    });
  }
  return excludeInexactSizes(domain, ranged, views.flatMap((view) => view.getAssumptions()));
}

/**
 * `domain` without the huge sizes at which `assumptions` fail, such as that a dimension is exact in float32. Only
 * symbols that are not `ranged` are limited.
 */
function excludeInexactSizes(
  domain: FeasibleRegion,
  ranged: ReadonlySet<string>,
  assumptions: readonly Condition[],
): FeasibleRegion {
  const minima = [...domain.sets].flatMap(([name, { min }]) =>
    ranged.has(name) ? [] : [[name, PeriodicSet.between(min, min)] as const]
  );
  const limits = removeDuplicates(assumptions, printCondition).filter((condition) => {
    if (getConditionSymbols(condition).every((name) => ranged.has(name))) return false;
    const point = findSmallestPoint(domain.withConstraints([{ condition: not(condition) }]));
    const unrangedValues = point && Object.fromEntries(minima.map(([name]) => [name, point[name]!]));
    return unrangedValues && isHugePoint(unrangedValues) && entails(domain.withSets(minima), condition);
  });
  return domain.withConstraints(limits.map((condition) => ({ condition })));
}

export const describeDomain = ({ sets, relations }: FeasibleRegion): CoveredSizes => ({
  ranges: Object.fromEntries([...sets].map(([name, set]) => [name, toJoinedRanges(set)])),
  relations: relations.map(({ condition }) => printCondition(condition)),
});
