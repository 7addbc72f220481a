/** Operations that tensor lists and tensor arrays share. Unset items have the shape of the items that are set. */

import {
  and,
  type ContainerInfo,
  Dim,
  type DType,
  ge,
  type InferenceContext,
  lt,
  Shape,
  TensorInfo,
} from "../../../lib/rule/mod.ts";
import { isUnsetList, POSITION, VARIES } from "../../common/containers/lattice_join.ts";
import {
  concatItems,
  getItem,
  getItems,
  replaceItem,
  stackItems,
  unstackItems,
} from "../../common/containers/tensor_list.ts";
import { hasSymbol } from "../../common/dim_math/piecewise.ts";
import { readVectorLength } from "../../common/shape/operands.ts";
import type { DeclaredShape } from "../../common/builders/standard_rules.ts";

const INDEX_IN_RANGE = "the index must be in the list's range";

/** The declared dimensions of the items. An unknown dimension, or an unknown rank, is undefined. */
type DeclaredDims = DeclaredShape["dims"];

/** Reads an `element_shape` input, in which -1 is an unknown dimension and a scalar is an unknown rank. */
export function readElementShape(c: InferenceContext, i: number): DeclaredDims {
  if (!c.hasInput(i) || c.input(i).rank !== 1) return undefined;
  return c.dims(i)?.map((size) => size && c.proves(ge(size, 0)) ? size : undefined);
}

export const createDeclaredItem = (dtype: DType | undefined, declaredDims: DeclaredDims): TensorInfo =>
  new TensorInfo(dtype, new Shape(declaredDims?.map((size) => size ?? VARIES)));

/** `list`, with its item type refined by the `dtype` and `declaredDims` of the node that reads it. */
export function applyDeclaredType(
  c: InferenceContext,
  list: ContainerInfo,
  dtype: DType | undefined,
  declaredDims?: DeclaredDims,
): ContainerInfo {
  const { shape } = list.common, isNonEmpty = !isUnsetList(list) && c.proves(ge(list.length, 1));
  if (declaredDims && isNonEmpty && shape.dims) c.withRank(shape, declaredDims.length);
  const known = declaredDims && shape.rank !== declaredDims.length
    ? createDeclaredItem(dtype, declaredDims).shape
    : shape.map((size, axis) => {
      const declared = declaredDims?.[axis];
      if (!declared || !isNonEmpty || hasSymbol(size, VARIES) || hasSymbol(size, POSITION)) {
        return declared ?? size;
      }
      return c.merge(size, declared, `item axis ${axis} must match element_shape`, { isActualFirst: true });
    });
  const { contents } = list.common.details;
  const common = new TensorInfo(dtype ?? list.common.dtype, known, undefined, { contents });
  return isUnsetList(list) && list.length.value === 0 ? { length: list.length, common } : { ...list, common };
}

/** Reads the index in input `i`. It must not be negative and, unless `canGrow`, must be less than the list's length. */
function readIndex(
  c: InferenceContext,
  { length }: ContainerInfo,
  i: number,
  canGrow = false,
): Dim | undefined {
  const index = c.scalarDim(i);
  if (index) c.require(and(ge(index, 0), canGrow || lt(index, length)), INDEX_IN_RANGE, [index, length]);
  return index;
}

/** `list`, extended so that `index` is in range. */
function growList(c: InferenceContext, list: ContainerInfo, index: Dim | undefined): ContainerInfo {
  const reason = "a list grows to hold an index that is read from a tensor's values";
  const min = list.length;
  return resizeList(list, index ? c.max(min, index.add(1)) : c.freshDim({ name: "length", reason, min }));
}

export const resizeList = (list: ContainerInfo, length: Dim): ContainerInfo =>
  length.structurallyEquals(list.length)
    ? list
    : { length, common: list.common, items: isUnsetList(list) ? [] : undefined };

/** `list` with the input `item` at the index in the input `index`. */
export function writeItem(
  c: InferenceContext,
  list: ContainerInfo,
  { item, index, canGrow }: { item: number; index: number; canGrow: boolean },
): ContainerInfo {
  const position = readIndex(c, list, index, canGrow);
  return replaceItem(c, canGrow ? growList(c, list, position) : list, position, c.info(item));
}

/** `list` with the slices of the input `input` at the indices in the input `indices`. */
export function scatterItems(
  c: InferenceContext,
  list: ContainerInfo,
  { input, indices, canGrow }: { input: number; indices: number; canGrow: boolean },
): ContainerInfo {
  const slices = unstackItems(c, input, 0), { dtype, shape } = slices.common;
  const count = c.merge(
    slices.length,
    readVectorLength(c, indices),
    "indices axis 0 must equal tensor axis 0",
  );
  const known = c.dims(indices), range = c.info(indices).details.valueRange;
  const last = known?.every((index) => index)
    ? known.reduce((a, b) => c.max(a!, b!), Dim.of(-1))
    : range && c.choose(ge(count, 1), range.max, -1);
  if (!canGrow) c.requireElements(indices, 0, list.length.sub(1), INDEX_IN_RANGE);
  return replaceItem(c, canGrow ? growList(c, list, last) : list, undefined, new TensorInfo(dtype, shape));
}

/** Sets output 0 to the item at the index in the input `index`. */
export const readItem = (c: InferenceContext, list: ContainerInfo, { index }: { index: number }): void =>
  c.setInfo(0, getItem(c, list, readIndex(c, list, index)));

/** A list of `length` arbitrary items of `list`. A formula in the item index holds only for items that are set. */
function eraseItemIndex({ common }: ContainerInfo, length: Dim): ContainerInfo {
  const shape = common.shape.map((size) => hasSymbol(size, POSITION) ? VARIES : size);
  return { length, common: common.reshaped(shape) };
}

/** All items, stacked. */
export const stackList = (c: InferenceContext, list: ContainerInfo): void =>
  stackItems(c, getItems(list) ? list : eraseItemIndex(list, list.length), 0);

/** Sets output 0 to the items at the indices in the input `indices`, stacked. */
export function gatherItems(
  c: InferenceContext,
  list: ContainerInfo,
  { indices }: { indices: number },
): void {
  c.requireElements(indices, 0, list.length.sub(1), INDEX_IN_RANGE);
  stackItems(c, eraseItemIndex(list, readVectorLength(c, indices)), 0);
}

/** Concatenates all items along axis 0. Output 1 has the dimension of each item on that axis. */
export function concatList(c: InferenceContext, list: ContainerInfo): void {
  concatItems(c, list, 0);
  c.setOutput(1, [list.length], "int64");
}
