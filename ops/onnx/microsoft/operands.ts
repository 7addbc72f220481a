/** Constraints on operands that the kernels of many contrib ops share. An absent input is not checked. */

import {
  and,
  type Attributes,
  type AttributeValues,
  type Condition,
  defineOp,
  type Dim,
  eq,
  type InferenceContext,
  type Op,
  type Operand,
  or,
  Shape,
} from "../../../lib/rule/mod.ts";
import { requireAtLeast } from "../../common/shape/constraints.ts";
import { readVectorLength } from "../../common/shape/operands.ts";
import type { Heads } from "../../common/nn/attention.ts";
import { broadcastTo } from "../../common/shape/broadcast.ts";

/** `op`, with the constraints that `check` adds after its shape function has run. */
export const addConstraints = <A extends Attributes>(
  op: Op<A>,
  check: (c: InferenceContext, attrs: AttributeValues<A>) => void,
): Op<A> =>
  defineOp({
    ...op,
    infer(c, attrs) {
      op.infer!(c, attrs);
      check(c, attrs);
    },
  });

/** Requires each dimension to be at least 1. An error names it by its key, and names the `operand` that it is from. */
export function requirePositive(
  c: InferenceContext,
  dims: Readonly<Record<string, Dim | undefined>>,
  operand?: string | number,
): void {
  for (const name in dims) {
    const dim = dims[name];
    if (!dim || (dim.value ?? 0) >= 1) continue;
    const axes = typeof operand === "number" && c.inputs[operand]?.shape.dims || [], axis = axes.indexOf(dim);
    const isUnique = axis >= 0 && axis === axes.lastIndexOf(dim);
    requireAtLeast(c, dim, 1, `${name} must be at least 1`, { operand, axis: isUnique ? axis : undefined });
  }
}

/** Requires two optional inputs to be both present or both absent. */
export function requireInputPair(c: InferenceContext, first: number, second: number, names: string): void {
  if (c.hasInput(first) !== c.hasInput(second)) c.fail(`${names} must be both present or both absent`);
}

/** The condition that `shape` equals `expected`; true if its rank is unknown. */
export const matchShape = ({ dims }: Shape, expected: readonly Operand[]): Condition =>
  !dims || dims.length === expected.length && and(...dims.map((dim, axis) => eq(dim, expected[axis]!)));

/** Requires input `i`, which the schema calls `name`, to have one of the `alternatives` as its shape. */
export function expectShape(
  c: InferenceContext,
  i: number,
  name: string,
  ...alternatives: (readonly Operand[])[]
): void {
  const shape = c.inputs[i]?.shape;
  if (!shape?.dims) return;
  if (alternatives.some((expected) => matchShape(shape, expected) === true)) return;
  const candidates = alternatives.filter(({ length }) => length === shape.rank);
  const formatted = new Set(
    (candidates.length > 0 ? candidates : alternatives).map((dims) => `[${dims.join(", ")}]`),
  );
  const reason = `${name} must have shape ${[...formatted].join(" or ")}`;
  // `merge` gives one constraint for each axis, and a conflict that can be traced to its two dimensions.
  const location = { operand: i, isActualFirst: true };
  if (candidates.length === 1) return void c.merge(shape, c.makeShape(candidates[0]!), reason, location);
  const condition = or(...candidates.map((expected) => matchShape(shape, expected)));
  c.require(condition, `${reason} (input ${i})`, shape.rank ? shape.dims : undefined);
}

/** Requires each of the inputs to be a scalar or a vector of one element. */
export function expectScalars(c: InferenceContext, name: string, ...inputIndices: number[]): void {
  for (const i of inputIndices) expectShape(c, i, name, [], [1]);
}

/** Requires input `i`, of any rank, to have `expected` elements. */
export function expectElementCount(c: InferenceContext, i: number, name: string, expected: Operand): void {
  const dims = c.inputs[i]?.shape.dims;
  if (!dims) return;
  const actual = c.numElements(dims);
  if (actual !== expected) {
    c.withValue(actual, expected, `${name} must have ${expected} elements`, { operand: i });
  }
}

/** Requires input `i`, of any rank, to have at least `minimum` elements. */
export function expectMinElementCount(c: InferenceContext, i: number, name: string, minimum: Dim): void {
  const dims = c.inputs[i]?.shape.dims;
  if (!dims) return;
  requireAtLeast(c, c.numElements(dims), minimum, `${name} must have at least ${minimum} elements`, {
    operand: i,
  });
}

/** The dimensions of an input of rank 3, which is nearly always `[B, T, hidden]`. */
export const getTokenDims = (c: InferenceContext, i: number): [Dim, Dim, Dim] =>
  c.withRank(c.input(i), 3).dims as [Dim, Dim, Dim];

/** Requires a bias of attention scores, if it is present, to be `[B or 1, heads or 1, queries, keys]`. */
export function checkScoreBias(c: InferenceContext, i: number, query: Heads, keys: Dim): void {
  if (!c.hasInput(i)) return;
  const bias = c.withRank(c.input(i), 4);
  broadcastTo(c, c.subshape(bias, 0, 2), new Shape([query.batch, query.heads]));
  const reason = "the bias must cover each query and key";
  c.merge(c.replaceDim(c.replaceDim(bias, 2, query.length), 3, keys), bias, reason, { operand: i });
}

/** The batch size of packed sequences, whose offsets `[0, ..., tokenCount]` are input `i`. */
export function getPackedBatchSize(c: InferenceContext, i: number, tokenCount: Dim): Dim {
  const batch = readVectorLength(c, i).sub(1), end = c.dims(i)?.at(-1);
  requirePositive(c, { batch_size: batch }, i);
  if (end) {
    c.merge(tokenCount, end, "the last cumulative sequence length must equal total_tokens", { operand: i });
  }
  return batch;
}

/** The shape of a state, with a leading axis for the last `window` states unless `window` is 0. */
export const addStateWindow = (window: Dim, state: readonly Operand[]): readonly Operand[] =>
  window.value === 0 ? state : [window, ...state];
