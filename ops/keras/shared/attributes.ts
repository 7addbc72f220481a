/** The attribute kinds of Keras. */

import {
  type AttributeKind,
  attributeKind,
  type AttributeValues,
  type Dim,
  type InferenceContext,
  int,
  oneOf,
} from "../../../lib/rule/mod.ts";
import { expandList, oneOrMore, sizeList } from "../../common/builders/list_attributes.ts";
import { DataLayout } from "../../common/nn/data_layout.ts";

/** Amounts before and after each axis: one for all, one for each axis, or a pair for each axis. */
export const pairList = oneOrMore(sizeList());

/** Any value, of which a shape function needs only the presence or the length. */
export const anyValue: AttributeKind<unknown, unknown> = attributeKind("any value", (given) => given);

/** A tensor among the keyword arguments of a call, as the index of its input. */
export const inputIndex: AttributeKind<number, { readonly input: number }> = attributeKind(
  "{ input: INDEX }",
  (given, declare) => int().read((given as { input?: unknown }).input, declare),
);

export const DATA_FORMAT = { data_format: oneOf("channels_last", "channels_first") };

export const readLayout = ({ data_format }: AttributeValues<typeof DATA_FORMAT>, batchRank = 1): DataLayout =>
  new DataLayout(data_format === "channels_last", batchRank);

/** A `pairList` with a pair for each of `length` axes. */
export function expandPairs(
  c: InferenceContext,
  pairs: readonly (readonly Dim[])[],
  length: number,
  name: string,
): [Dim, Dim][] {
  return expandList(c, pairs, length, name).map((pair) => expandList(c, pair, 2, name) as [Dim, Dim]);
}
