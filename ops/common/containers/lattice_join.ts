/** The lattice join of `TensorInfo`s: what is known of a tensor that is one of two. */

import {
  type Condition,
  type ContainerInfo,
  createTemporarySymbol,
  Dim,
  type Element,
  type Elements,
  eq,
  getConditionDims,
  getFoldableCount,
  guardDivisors,
  type InferenceContext,
  isSameElement,
  Shape,
  TensorInfo,
} from "../../../lib/rule/mod.ts";
import { hasSymbol } from "../dim_math/piecewise.ts";

/** In the `common` of a container: the index of the item. */
export const POSITION: Dim = createTemporarySymbol("position");
/** In the `common` of a container: a dimension that differs between items and has no formula. */
export const VARIES: Dim = createTemporarySymbol("varies");

/** Whether no item is set. A TensorFlow list may still have a nonzero length. */
export const isUnsetList = (contents: ContainerInfo): boolean => contents.items?.length === 0;

/** The elements of `info`, if it is small enough for constant folding. */
export const getSmallValues = (info: TensorInfo): Elements | undefined =>
  info.hasValues && getFoldableCount(info.shape) !== undefined ? info.values : undefined;

/** The details of a tensor whose value range is dropped. A lookup with positions is then unchecked, not valid. */
export const createDetails = (
  isPositional: boolean,
  contents?: ContainerInfo,
): TensorInfo["details"] | undefined => isPositional ? { isPositional, contents } : contents && { contents };

/** Joins two different dimensions, or two different elements. */
export interface Joiner {
  size(a: Dim, b: Dim): Dim;
  element(a: Dim, b: Dim): Dim | undefined;
}

/** Selects the first operand where `condition` holds, else the second. */
export function createConditionJoiner(c: InferenceContext, condition: Condition): Joiner {
  const element = (a: Dim, b: Dim): Dim => c.choose(condition, a, b);
  // Induction needs the formula: in a dry run, the iteration index is an unknown symbol too.
  if (c.isDryRun || !getConditionDims(condition).some((e) => c.hasUnknownSymbol(e))) {
    return { size: element, element };
  }
  // Selecting between unknown dimensions by an unknown condition is no more precise than a new symbol.
  const createSymbolDim = createDataJoiner(c).size;
  const size = (a: Dim, b: Dim): Dim => {
    const chosen = element(a, b), isLonger = chosen.complexity > a.complexity + b.complexity;
    return isLonger && (c.hasUnknownSymbol(a) || c.hasUnknownSymbol(b)) ? createSymbolDim(a, b) : chosen;
  };
  return { size, element };
}

/** Joins under a data-dependent condition. The same two dimensions always give the same bounded symbol. */
export function createDataJoiner(c: InferenceContext): Joiner {
  const symbols = new Map<string, Dim>(), reason = "it depends on which branch runs";
  const size = (a: Dim, b: Dim): Dim => {
    if (c.proves(eq(a, b))) return c.selectRepresentative(a, b);
    if ([a, b].some((e) => hasSymbol(e, POSITION) || hasSymbol(e, VARIES))) return VARIES;
    return symbols.getOrInsertComputed(`${a} | ${b}`, () => {
      const x = guardDivisors(a, c.facts), y = guardDivisors(b, c.facts);
      return c.freshDim({ name: "branch", reason, min: c.min(x, y), max: c.max(x, y) });
    });
  };
  return { size, element: (a, b) => c.proves(eq(a, b)) ? a : undefined };
}

const joinDims = (a: Dim, b: Dim, joiner: Joiner): Dim => a.structurallyEquals(b) ? a : joiner.size(a, b);

function joinContents(a: ContainerInfo, b: ContainerInfo, joiner: Joiner): ContainerInfo {
  const paired = a.items && a.items.length === b.items?.length;
  return {
    length: joinDims(a.length, b.length, joiner),
    common: isUnsetList(a) === isUnsetList(b)
      ? joinInfos(a.common, b.common, joiner)
      : (isUnsetList(a) ? b : a).common,
    totals: a.totals && b.totals && a.totals.map((total, axis) => {
      const other = b.totals![axis];
      return total && other && (total.structurallyEquals(other) ? total : joiner.element(total, other));
    }),
    items: paired ? a.items!.map((item, i) => joinInfos(item, b.items![i]!, joiner)) : undefined,
  };
}

/** A tensor that is `a` or `b`. */
export function joinInfos(a: TensorInfo, b: TensorInfo, joiner: Joiner): TensorInfo {
  if (a === b) return a;
  const isSameRank = a.shape.rank === b.shape.rank;
  const shape = isSameRank ? a.shape.map((e, axis) => joinDims(e, b.shape.at(axis)!, joiner)) : Shape.UNKNOWN;
  const others = a.hasValues && a.shape.structurallyEquals(b.shape) ? getSmallValues(b) : undefined;
  const values = others && getSmallValues(a)?.map((x, i): Element => {
    const y = others[i];
    return isSameElement(x, y) ? x : x instanceof Dim && y instanceof Dim ? joiner.element(x, y) : undefined;
  });
  const [first, second] = [a.details.contents, b.details.contents];
  // The types are normally equal, but ONNX allows an optional in one branch and its value in the other.
  const dtype = a.dtype && b.dtype && a.dtype !== b.dtype ? undefined : a.dtype ?? b.dtype;
  const contents = first && second && dtype && joinContents(first, second, joiner);
  const known = values?.some((x) => x !== undefined) ? values : undefined;
  return new TensorInfo(
    dtype,
    shape,
    known,
    createDetails(!known && (a.holdsPositions || b.holdsPositions), contents),
  );
}
