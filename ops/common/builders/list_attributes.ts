/** List attributes for which a single entry may be given, as in PyTorch and Keras. */

import {
  type Attribute,
  type AttributeKind,
  attributeKind,
  type AttributeValues,
  count,
  type Dim,
  type InferenceContext,
  int,
  listOf,
  size,
} from "../../../lib/rule/mod.ts";
import { requireLength } from "../constant_folding/data_movement.ts";
import { createWindows, ONE, type Window } from "../nn/window.ts";

/** A list of `item`s, or a single one. */
export function oneOrMore<Value, Given>(
  item: Attribute<Value, Given>,
): AttributeKind<readonly Value[], Given | readonly Given[]> {
  const list = listOf(item)();
  return attributeKind(
    `${item.typeDescription}, or a list of them`,
    (given, declare) => list.read(Array.isArray(given) ? given : [given], declare),
  );
}

export const axisList = oneOrMore(int());
export const sizeList = oneOrMore(size());
export const countList = oneOrMore(count());

/** The attribute `name` with `length` entries; a single entry is repeated. */
export const expandList = <T>(
  c: InferenceContext,
  list: readonly T[],
  length: number,
  name: string,
): readonly T[] => list.length === 1 ? new Array(length).fill(list[0]) : requireLength(c, list, length, name);

/** The window attributes of `torch.nn.Unfold`, which Keras's `unfold` has too. */
export const PATCH_ATTRS = {
  kernel_size: countList(),
  dilation: countList(1),
  padding: sizeList(0),
  stride: countList(1),
};

type WindowLists = Omit<AttributeValues<typeof PATCH_ATTRS>, "dilation"> & {
  readonly dilation?: readonly Dim[];
  readonly ceil_mode?: boolean;
};

/** The window on each axis, for attributes with PyTorch's names. An empty `stride` is the kernel size. */
export function readWindowLists(c: InferenceContext, attrs: WindowLists, spatialRank: number): Window[] {
  const expand = (name: keyof typeof PATCH_ATTRS): readonly Dim[] =>
    expandList(c, attrs[name] ?? [ONE], spatialRank, name);
  const kernel = expand("kernel_size"), pads = expand("padding");
  const steps = {
    strides: attrs.stride.length > 0 ? expand("stride") : kernel,
    dilations: expand("dilation"),
  };
  return createWindows(kernel, steps, (i) => [pads[i]!, pads[i]!], attrs.ceil_mode);
}
