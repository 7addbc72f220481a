/** NumPy's broadcasting. */

import {
  type Condition,
  type Dim,
  type DimLocation,
  eq,
  ge,
  getConditionSymbols,
  implies,
  type InferenceContext,
  ne,
  or,
  Shape,
  simplifyCondition,
} from "../../../lib/rule/mod.ts";

/** Implications between conditions with more symbols than this are slow to prove and rarely hold. */
const MAX_SYMBOLS = 4;

const provesImplication = (c: InferenceContext, premise: Condition, conclusion: Condition): boolean =>
  getConditionSymbols(or(premise, conclusion)).length <= MAX_SYMBOLS && implies(premise, conclusion, c.facts);

/** The disjunction of `alternatives`, without those that are false or imply another. */
function createDisjunction(c: InferenceContext, alternatives: readonly Condition[]): Condition {
  let remaining = alternatives.map((alternative) => simplifyCondition(alternative, c.facts)).filter((x) =>
    x !== false
  );
  for (const candidate of remaining.toReversed()) {
    if (remaining.some((other) => other !== candidate && provesImplication(c, candidate, other))) {
      remaining = remaining.filter((other) => other !== candidate);
    }
  }
  return or(...remaining);
}

/** The index of the last input that has `shape`. It names a right operand, where a shape would give "input 0 or 1". */
export function findInputIndex(c: InferenceContext, shape: Shape): number | undefined {
  const index = c.inputs.findLastIndex((input) => input?.shape === shape);
  return index < 0 ? undefined : index;
}

/** Broadcasts `a` with `b`, either of which may be 1. An error reads as that of `merge` at `location`. */
export function broadcastDims(c: InferenceContext, a: Dim, b: Dim, location?: DimLocation): Dim {
  if (a.structurallyEquals(b) || b.value === 1) return a;
  if (a.value === 1) return b;
  if (c.proves(eq(a, b))) return c.merge(a, b);
  const reason = "broadcast dimensions must match or be 1";
  const [expected, actual] = location?.isActualFirst ? [b, a] : [a, b];
  c.require(createDisjunction(c, [eq(a, b), eq(a, 1), eq(b, 1)]), reason, { ...location, expected, actual });
  const isANotOne = c.proves(ne(a, 1)), isBNotOne = c.proves(ne(b, 1));
  if (isANotOne && isBNotOne || c.proves(eq(a, b))) return c.selectRepresentative(a, b);
  if (isANotOne || isBNotOne) return isANotOne ? a : b;
  if (provesImplication(c, eq(a, 1), eq(b, 1))) return a;
  if (provesImplication(c, eq(b, 1), eq(a, 1))) return b;
  if (c.proves(ge(a, 1)) && c.proves(ge(b, 1))) return c.max(a, b);
  if (c.hasUnknownSymbol(a) || c.hasUnknownSymbol(b)) {
    // A formula in unknown sizes is uninformative, and would grow with each further broadcast.
    const key = `broadcast ${[a, b].map(String).sort()}`;
    return c.freshDim({ name: "broadcast", reason: `it is ${a} or ${b}, whichever is not 1`, key });
  }
  // The maximum, except that broadcasting 0 with 1 gives 0.
  return c.max(a, b).mul(c.min(c.min(a, b), 1));
}

/** The shape that `a` and `b` broadcast to. An error names `b` as `operand`, by default as the input that it is. */
export function broadcastPair(c: InferenceContext, a: Shape, b: Shape, operand?: string | number): Shape {
  if (!a.dims || !b.dims) return Shape.UNKNOWN;
  const isBLonger = b.dims.length > a.dims.length, [long, short] = isBLonger ? [b, a.dims] : [a, b.dims];
  const offset = long.rank! - short.length;
  return long.map((size, axis) => {
    const other = axis < offset ? size : short[axis - offset]!;
    if (other.structurallyEquals(size) || other.value === 1) return size;
    operand ??= findInputIndex(c, b);
    // Without an operand, the axis is that of the result.
    const isOwnAxis = operand !== undefined && !isBLonger;
    return broadcastDims(c, size, other, {
      operand,
      axis: isOwnAxis ? axis - offset : axis,
      isActualFirst: isBLonger,
    });
  });
}

/** The shape that all of these broadcast to. */
export function broadcast(c: InferenceContext, ...shapes: Shape[]): Shape {
  let result = shapes[0] ?? Shape.SCALAR;
  for (let i = 1; i < shapes.length; i++) result = broadcastPair(c, result, shapes[i]!);
  return result;
}

/** Requires `shape` to broadcast to `target` without changing it, and returns `target`. `operand` names `shape`. */
export function broadcastTo(
  c: InferenceContext,
  shape: Shape,
  target: Shape,
  operand?: string | number,
): Shape {
  if (!shape.dims || !target.dims) return target;
  const offset = target.dims.length - c.withRankAtMost(shape, target.dims.length, operand).rank!;
  shape.dims.forEach((size, axis) => {
    const expected = target.dims![offset + axis]!;
    if (size.structurallyEquals(expected) || size.value === 1) return;
    const reason = "a broadcast dimension must match its target or be 1";
    const condition = createDisjunction(c, [eq(size, expected), eq(size, 1)]);
    c.require(condition, reason, { operand: operand ?? shape, axis, expected, actual: size });
  });
  return target;
}

/** Requires `shape` to broadcast to the axes of `target` from `axis` on, or to its last axes. Returns how many follow. */
export function broadcastFromAxis(c: InferenceContext, shape: Shape, target: Shape, axis?: number): number {
  if (!shape.rank || !target.dims) return 0;
  const trailingRank = axis === undefined ? 0 : target.dims.length - c.axis(axis, target.dims) - shape.rank;
  if (trailingRank < 0) {
    c.fail(`${shape.toString(String)} does not fit in ${target.toString(String)} from axis ${axis}`);
  }
  broadcastTo(c, shape, c.subshape(target, 0, target.dims.length - trailingRank));
  return trailingRank;
}
