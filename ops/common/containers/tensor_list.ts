/**
 * Lists of tensors: ONNX sequences, and TensorFlow tensor lists and arrays. A list keeps its `items` if all are
 * known. Its `common` describes any item, with dimensions that may depend on the item index `POSITION`.
 */

import {
  and,
  type ContainerInfo,
  Dim,
  type DType,
  eq,
  ge,
  type InferenceContext,
  le,
  lt,
  or,
  Shape,
  sumDims,
  TensorInfo,
} from "../../../lib/rule/mod.ts";
import { wrapIndex } from "../shape/slice.ts";
import { computeStackShape } from "../shape/concat.ts";
import {
  createConditionJoiner,
  getSmallValues,
  isUnsetList,
  type Joiner,
  joinInfos,
  POSITION,
  VARIES,
} from "./lattice_join.ts";
import { hasSymbol, substituteIndex } from "../dim_math/piecewise.ts";
import { sumOver } from "../dim_math/summation.ts";
import { readVectorLength } from "../shape/operands.ts";
import { requireAtLeast } from "../shape/constraints.ts";
import { expectDim } from "../shape/input_axes.ts";

/** A longer list is not expanded into its items, and its `common` is updated incrementally. */
export const MAX_ITEMS = 256;
/** A more complex formula in the item index is replaced by `VARIES`. */
const MAX_SIZE_COMPLEXITY = 80;

const ANY_ITEM: Joiner = { size: () => VARIES, element: () => undefined };

/** A list of `length` unset items. */
export function createUnsetList(length: Dim, common: TensorInfo): ContainerInfo {
  return { length, common, items: [] };
}

/** A list of these tensors. */
export function createList(items: readonly TensorInfo[], dtype?: DType): ContainerInfo {
  const first = items[0] ?? new TensorInfo(dtype, Shape.UNKNOWN);
  const common = items.reduce((a, b) => joinInfos(a, b, ANY_ITEM), first);
  return { length: Dim.of(items.length), common, items };
}

/** `list` after an edit that leaves these items, of which only `added` is new. */
function updateItems(list: ContainerInfo, items: readonly TensorInfo[], added?: TensorInfo): ContainerInfo {
  if (items.length <= MAX_ITEMS) return createList(items, list.common.dtype);
  const common = joinInfos(list.common, added ?? items[0]!, ANY_ITEM);
  return { length: Dim.of(items.length), common, items };
}

/** The sum of the items' dimensions on `axis`, if it has a formula. */
export function computeTotal(c: InferenceContext, list: ContainerInfo, axis: number): Dim | undefined {
  const items = getItems(list), size = list.common.shape.at(axis);
  if (items) {
    const sizes = items.map(({ shape }) => shape.at(axis));
    return sizes.every((size) => !!size) ? sumDims(sizes) : undefined;
  }
  return list.totals?.at(axis) ??
    (size && !hasSymbol(size, VARIES) ? sumOver(c, size, POSITION, list.length) : undefined);
}

/** The contents of the container in input `i`. An unknown one gets a new symbol for its length. */
export function getContainer(c: InferenceContext, i: number): ContainerInfo {
  const length = { name: "length", reason: "it is the length of a list" };
  return c.info(i).details.contents ?? { length: c.freshDim(length), common: TensorInfo.UNKNOWN };
}

/** Every item, if each is known. */
export const getItems = ({ items, length }: ContainerInfo): readonly TensorInfo[] | undefined =>
  items?.length === length.value ? items : undefined;

/** Requires `index` to be in range, and returns it non-negative. `extraLength` is 1 for an insertion. */
export function normalizeListIndex(
  c: InferenceContext,
  { length }: ContainerInfo,
  index: Dim | undefined,
  extraLength = 0,
): Dim | undefined {
  const reason = "the index must be in the list's range";
  if (!index) return void requireAtLeast(c, length, 1 - extraLength, "the list cannot be empty");
  c.require(and(ge(index, length.neg()), lt(index, length.add(extraLength))), reason, [index, length]);
  return wrapIndex(c, index, length);
}

/** The item at `position`, which is undefined if it depends on data. */
export function getItem(c: InferenceContext, list: ContainerInfo, position: Dim | undefined): TensorInfo {
  const items = getItems(list), index = position && c.valueOf(position);
  if (index !== undefined && items?.[index]) return items[index];
  if (position && items?.length && items.length <= 4) {
    return items.reduceRight((rest, item, i) =>
      joinInfos(item, rest, createConditionJoiner(c, le(position, i)))
    );
  }
  const resolve = (size: Dim): Dim =>
    hasSymbol(size, VARIES) || !position && hasSymbol(size, POSITION)
      ? c.freshDim({ name: "item", reason: "it differs between the items of a list" })
      : c.simplify(substituteIndex(size, POSITION, position ?? 0));
  const { dtype, shape, details: { contents } } = list.common;
  const inner = contents && { contents: { ...contents, length: resolve(contents.length) } };
  return new TensorInfo(dtype, shape.map(resolve), getSmallValues(list.common), inner);
}

/** Selects the first dimension where `compareIndex(POSITION, position)` holds, if that formula is short. */
function createIndexJoiner(c: InferenceContext, position: Dim | undefined, compareIndex: typeof eq): Joiner {
  const size = (a: Dim, b: Dim): Dim => {
    if (!position || hasSymbol(a, VARIES) || hasSymbol(b, VARIES)) return VARIES;
    if (compareIndex === eq && c.proves(eq(a, substituteIndex(b, POSITION, position)))) return b;
    const chosen = c.choose(compareIndex(POSITION, position), a, b);
    return chosen.complexity > MAX_SIZE_COMPLEXITY ? VARIES : chosen;
  };
  return { ...ANY_ITEM, size };
}

/** `list` with the item at `position` replaced by `item`. */
export function replaceItem(
  c: InferenceContext,
  list: ContainerInfo,
  position: Dim | undefined,
  item: TensorInfo,
): ContainerInfo {
  const items = getItems(list), index = position?.value;
  if (index !== undefined && items?.[index]) return updateItems(list, items.with(index, item), item);
  const common = isUnsetList(list) ? item : joinInfos(item, list.common, createIndexJoiner(c, position, eq));
  return { length: list.length, common };
}

/** `list` with `item` inserted before `position`. */
export function insertItem(
  c: InferenceContext,
  list: ContainerInfo,
  position: Dim | undefined,
  item: TensorInfo,
): ContainerInfo {
  const items = getItems(list), index = position?.value, length = list.length.add(1);
  if (items && index !== undefined) return updateItems(list, items.toSpliced(index, 0, item), item);
  if (isUnsetList(list)) return { length, common: item };
  const common = position?.structurallyEquals(list.length)
    ? describeAppended(c, list, item)
    : replaceItem(c, { length, common: shiftItems(c, list.common, position, -1) }, position, item).common;
  const totals = common.shape.dims?.map((size, axis) =>
    hasSymbol(size, VARIES) || list.totals?.[axis]
      ? computeTotal(c, list, axis)?.add(item.shape.at(axis)!)
      : undefined
  );
  return { length, common, totals: totals?.some(Boolean) ? totals : undefined };
}

/** The `common` of `list` after `item` is appended. */
function describeAppended(c: InferenceContext, list: ContainerInfo, item: TensorInfo): TensorInfo {
  const last = createIndexJoiner(c, list.length, ge);
  const size = (a: Dim, b: Dim): Dim =>
    c.proves(eq(a, substituteIndex(b, POSITION, list.length))) ? b : last.size(a, b);
  return joinInfos(item, list.common, { ...last, size });
}

/** `common` after each item from `index` on is replaced by the one at its own index plus `by`. */
function shiftItems(c: InferenceContext, common: TensorInfo, index: Dim | undefined, by: number): TensorInfo {
  const shape = common.shape.map((size) => substituteIndex(size, POSITION, POSITION.add(by)));
  return joinInfos(common.reshaped(shape), common, createIndexJoiner(c, index, ge));
}

/** `list` without the item at `index`. */
export function eraseItem(c: InferenceContext, list: ContainerInfo, index: Dim | undefined): ContainerInfo {
  const items = getItems(list), length = list.length.sub(1);
  if (items && index?.value !== undefined) return updateItems(list, items.toSpliced(index.value, 1));
  if (isUnsetList(list)) return { ...list, length };
  const common = index?.structurallyEquals(length) ? list.common : shiftItems(c, list.common, index, 1);
  return { length, common };
}

/** Requires all items to have one shape, except on `freeAxis`, which is `VARIES` in the result. */
function mergeItemShapes(c: InferenceContext, list: ContainerInfo, freeAxis?: number): Shape {
  const reason = "the items of the list must have the same shape";
  const maskAxis = (shape: Shape): Shape =>
    freeAxis === undefined ? shape : c.replaceDim(shape, freeAxis, VARIES);
  const items = getItems(list);
  if (items?.length) return items.map(({ shape }) => maskAxis(shape)).reduce((a, b) => c.merge(a, b, reason));
  const { shape } = list.common,
    skipped = freeAxis === undefined || !shape.dims ? -1 : c.axis(freeAxis, shape.dims!);
  return shape.map((size, axis) => {
    if (axis === skipped) return VARIES;
    if (hasSymbol(size, VARIES)) {
      return c.freshDim({ name: "item", reason: "it is a size of a list's items" });
    }
    const first = substituteIndex(size, POSITION, 0);
    c.require(or(eq(list.length, 0), eq(first, substituteIndex(size, POSITION, list.length.sub(1)))), reason);
    return first;
  });
}

/** Sets the values of output 0 to those of all items, in order. */
function setConcatenatedValues(c: InferenceContext, list: ContainerInfo): void {
  const items = getItems(list);
  if (!items?.some((item) => item.hasValues)) return;
  c.setValues(0, () => items.flatMap((item) => getSmallValues(item) ?? []));
}

/** Sets output 0 to the items, stacked along a new `axis`. */
export function stackItems(c: InferenceContext, list: ContainerInfo, axis: number): void {
  const shape = computeStackShape(c, mergeItemShapes(c, list), list.length, axis);
  c.setOutput(0, shape, list.common.dtype ?? null);
  if (axis === 0 || -axis === shape.rank) setConcatenatedValues(c, list);
}

/** Sets output 0 to the items, concatenated along `axis`. */
export function concatItems(c: InferenceContext, list: ContainerInfo, axis: number): void {
  const shape = mergeItemShapes(c, list, axis), items = getItems(list), dtype = list.common.dtype ?? null;
  if (!shape.dims) return c.setOutput(0, shape, dtype);
  const sum = items ? sumDims(items.map((item) => c.dim(item.shape, axis))) : computeTotal(c, list, axis);
  const reason = "it is the sum of sizes that differ between a list's items";
  c.setOutput(0, c.replaceDim(shape, axis, sum ?? c.freshDim({ name: "total", reason })), dtype);
  if (c.axis(axis, shape.dims) === 0) setConcatenatedValues(c, list);
}

/** The list of the slices of `input` along `axis`. With `keepAxis` they keep that axis, with dimension 1. */
export function unstackItems(
  c: InferenceContext,
  input: number,
  axis: number,
  keepAxis = false,
): ContainerInfo {
  const { dtype, shape } = c.info(input), length = c.dim(shape, axis);
  const axisIndex = shape.dims && c.axis(axis, shape.dims);
  const slice = new Shape(shape.dims?.toSpliced(axisIndex!, 1, ...keepAxis ? [Dim.of(1)] : []));
  const values = axisIndex === 0 && !dtype?.startsWith("float") ? c.values(input) : undefined;
  if (!values?.length) return { length, common: new TensorInfo(dtype, slice) };
  const count = length.value!, stride = values.length / count;
  const chunks = Array.from({ length: count }, (_, i) => values.slice(i * stride, (i + 1) * stride));
  return createList(chunks.map((chunk) => new TensorInfo(dtype, slice, chunk)));
}

/** The list of the parts of `input` along `axis`, whose dimensions are in the input `sizes`. */
export function splitItems(
  c: InferenceContext,
  { input, axis, sizes: sizesInput }: { input: number; axis: number; sizes: number },
): ContainerInfo {
  const { dtype, shape } = c.info(input), length = readVectorLength(c, sizesInput);
  const part = (size: Dim): TensorInfo => new TensorInfo(dtype, c.replaceDim(shape, axis, size));
  const sizes = c.dims(sizesInput)?.map((_, i) => c.sizeFrom(sizesInput, i));
  if (!sizes) return { length, common: part(VARIES) };
  if (shape.dims) expectDim(c, input, axis, sumDims(sizes), "the split sizes must add up to the axis");
  return createList(sizes.map(part), dtype);
}
