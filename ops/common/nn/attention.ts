/** Multi-head attention of any framework. */

import {
  type Dim,
  type DimLocation,
  type InferenceContext,
  type RankedShape,
  Shape,
} from "../../../lib/rule/mod.ts";

/** Queries, keys or values, split by head. */
export interface Heads {
  readonly batch: Dim;
  readonly heads: Dim;
  readonly length: Dim;
  /** The head size. */
  readonly width: Dim;
  /** The axes of the operand that hold them, for errors. */
  readonly axes?: Readonly<Record<"heads" | "length" | "width", number>>;
}

const SPLIT_AXES = { heads: 1, length: 2, width: 3 }, PACKED_AXES = { length: 1, heads: 2, width: 2 };

/** Splits `[B, heads, T, width]`, or `[B, T, heads * width]` where the number of heads is given. */
export function splitHeads(c: InferenceContext, shape: RankedShape, heads: Dim | undefined): Heads {
  const [batch, second, third, fourth] = shape.dims as [Dim, Dim, Dim, Dim];
  if (shape.rank !== 3) {
    c.withRank(shape, 4);
    return { batch, heads: second, length: third, width: fourth, axes: SPLIT_AXES };
  }
  if (!heads) c.fail("an input of rank 3 needs the number of its heads");
  const width = c.divide(third, heads, "the hidden size must be a multiple of the heads", {
    operand: shape,
    axis: 2,
  });
  return { batch, heads, length: second, width, axes: PACKED_AXES };
}

/** `[B, heads, T, width]`, or `[B, T, heads * width]` if it is `packed`. */
export const joinHeads = ({ batch, heads, length, width }: Heads, packed = false): Shape =>
  new Shape(packed ? [batch, length, heads.mul(width)] : [batch, heads, length, width]);

/** The keys or values `current` appended to `cache`, if that is present. */
export function appendToPast(c: InferenceContext, cache: Shape | undefined, current: Heads): Heads {
  if (!cache) return current;
  const past = c.withRank(cache, 4), length = past.dims[2]!;
  const reason = "a cache must have the batch and the heads of what it joins";
  c.merge(past, joinHeads({ ...current, length }), reason, { operand: cache, isActualFirst: true });
  return { ...current, length: length.add(current.length) };
}

/** The output of attention. Several queries may share a key's head. */
export function attend(c: InferenceContext, query: Heads, key: Heads, value: Heads): Heads {
  const sameBatch = "queries, keys and values must have one batch size";
  let batch = c.merge(query.batch, key.batch, sameBatch, { operand: "key", axis: 0 });
  batch = c.merge(batch, value.batch, sameBatch, { operand: "value", axis: 0 });
  const locateValue = (part: "length" | "heads"): DimLocation => ({
    operand: "value",
    axis: value.axes?.[part],
  });
  const keyWidth = { operand: "key", axis: key.axes?.width };
  c.merge(query.width, key.width, "queries and keys must have heads of one size", keyWidth);
  c.merge(key.length, value.length, "each key must have a value", locateValue("length"));
  c.merge(key.heads, value.heads, "keys and values must have the same number of heads", locateValue("heads"));
  const queryHeads = { operand: "query", axis: query.axes?.heads };
  c.divide(query.heads, key.heads, "the query heads must be a multiple of the key heads", queryHeads);
  return { ...query, batch, width: value.width };
}

/** The multiply-accumulates of scoring every key and of summing the values. */
export const computeAttentionCost = (query: Heads, key: Heads, value: Heads): Dim =>
  query.batch.mul(query.heads).mul(query.length).mul(key.length).mul(query.width.add(value.width));

/** `computeAttentionCost` for output 0 and the keys in input `key`, whose leading axes broadcast. */
export function computeBroadcastAttentionCost(c: InferenceContext, inputs: { key: number }): Dim | undefined {
  const output = c.output(0), key = c.input(inputs.key);
  if (!output.dims || !key.dims) return undefined;
  return c.numElements([...output.dims.slice(0, -1), c.dim(key, -2), c.dim(key, -1).add(c.dim(output, -1))]);
}
