/** Tensor lists: https://www.tensorflow.org/api_docs/python/tf/raw_ops/TensorListReserve and its siblings. */

import {
  bool,
  type ContainerInfo,
  defineOp,
  Dim,
  type DType,
  dtype,
  type InferenceContext,
  int,
  optional,
  partialShape,
  Shape,
  TensorInfo,
} from "../../../lib/rule/mod.ts";
import { VARIES } from "../../common/containers/lattice_join.ts";
import {
  createUnsetList,
  eraseItem,
  getContainer,
  getItem,
  getItems,
  insertItem,
  normalizeListIndex,
  splitItems,
  unstackItems,
} from "../../common/containers/tensor_list.ts";
import {
  applyDeclaredType,
  concatList,
  createDeclaredItem,
  gatherItems,
  readElementShape,
  readItem,
  resizeList,
  scatterItems,
  stackList,
  writeItem,
} from "./elements.ts";

const attrs = { element_dtype: optional(dtype()) };

const setList = (c: InferenceContext, contents: ContainerInfo): void =>
  c.setInfo(0, new TensorInfo("variant", Shape.SCALAR, undefined, { contents }));

/** The list in input 0, refined by `type` and by the element shape in `shapeInput`. */
const readList = (c: InferenceContext, type: DType | undefined, shapeInput: number): ContainerInfo =>
  applyDeclaredType(c, getContainer(c, 0), type, readElementShape(c, shapeInput));

export const EmptyTensorList = defineOp({
  name: "EmptyTensorList",
  attrs,
  infer: (c, { element_dtype }) =>
    setList(c, createUnsetList(Dim.of(0), createDeclaredItem(element_dtype, readElementShape(c, 0)))),
});

export const TensorListReserve = defineOp({
  name: "TensorListReserve",
  attrs,
  infer: (c, { element_dtype }) =>
    setList(c, createUnsetList(c.sizeFrom(1), createDeclaredItem(element_dtype, readElementShape(c, 0)))),
});

export const TensorListFromTensor = defineOp({
  name: "TensorListFromTensor",
  infer: (c) => setList(c, applyDeclaredType(c, unstackItems(c, 0, 0), undefined, readElementShape(c, 1))),
});

export const TensorListSplit = defineOp({
  name: "TensorListSplit",
  infer: (c) => setList(c, splitItems(c, { input: 0, axis: 0, sizes: 2 })),
});

export const TensorListScatter = defineOp({
  name: "TensorListScatter",
  infer(c) {
    const minLength = c.hasInput(3) ? c.scalarDim(3) : Dim.of(0);
    const list = createUnsetList(minLength ? c.max(minLength, 0) : c.unknownDim(), TensorInfo.UNKNOWN);
    setList(c, scatterItems(c, list, { input: 0, indices: 1, canGrow: true }));
  },
});

/** `TensorListScatter`, with a minimum length. */
export const TensorListScatterV2 = { ...TensorListScatter, name: "TensorListScatterV2" };

export const TensorListScatterIntoExistingList = defineOp({
  name: "TensorListScatterIntoExistingList",
  infer: (c) => setList(c, scatterItems(c, getContainer(c, 0), { input: 1, indices: 2, canGrow: true })),
});

export const TensorListSetItem = defineOp({
  name: "TensorListSetItem",
  attrs: { resize_if_index_out_of_bounds: bool(false) },
  infer: (c, { resize_if_index_out_of_bounds: canGrow }) =>
    setList(c, writeItem(c, getContainer(c, 0), { item: 2, index: 1, canGrow })),
});

export const TensorListGetItem = defineOp({
  name: "TensorListGetItem",
  attrs,
  infer: (c, { element_dtype }) => readItem(c, readList(c, element_dtype, 2), { index: 1 }),
});

export const TensorListPushBack = defineOp({
  name: "TensorListPushBack",
  infer(c) {
    const list = getContainer(c, 0);
    setList(c, insertItem(c, list, list.length, c.info(1)));
  },
});

/** The list without its last item, and that item. */
export const TensorListPopBack = defineOp({
  name: "TensorListPopBack",
  attrs,
  outputs: () => 2,
  infer(c, { element_dtype }) {
    const list = readList(c, element_dtype, 1), last = normalizeListIndex(c, list, Dim.of(-1));
    setList(c, eraseItem(c, list, last));
    c.setInfo(1, getItem(c, list, last));
  },
});

export const TensorListResize = defineOp({
  name: "TensorListResize",
  infer: (c) => setList(c, resizeList(getContainer(c, 0), c.sizeFrom(1))),
});

export const TensorListLength = defineOp({
  name: "TensorListLength",
  infer: (c) => c.setInfo(0, TensorInfo.constant(getContainer(c, 0).length, "int32")),
});

/** The declared shape of a list's items: a vector, or a scalar for an unknown rank. */
export const TensorListElementShape = defineOp({
  name: "TensorListElementShape",
  attrs: { shape_type: dtype("int32") },
  infer: (c, { shape_type }) => c.setOutput(0, Shape.UNKNOWN, shape_type),
});

export const TensorListStack = defineOp({
  name: "TensorListStack",
  attrs: { ...attrs, num_elements: int(-1) },
  infer(c, { element_dtype, num_elements }) {
    const list = readList(c, element_dtype, 1);
    if (num_elements < 0) return stackList(c, list);
    const length = c.withValue(list.length, num_elements, "the list must have num_elements items");
    stackList(c, { ...list, length });
  },
});

export const TensorListGather = defineOp({
  name: "TensorListGather",
  attrs,
  infer: (c, { element_dtype }) => gatherItems(c, readList(c, element_dtype, 2), { indices: 1 }),
});

export const TensorListConcat = defineOp({
  name: "TensorListConcat",
  attrs: { ...attrs, element_shape: partialShape("unknown") },
  outputs: () => 2,
  infer(c, { element_dtype, element_shape }) {
    const dims = readElementShape(c, 1) ?? element_shape.dims;
    const innerDims = dims?.map((size, axis) => axis ? size : undefined);
    const list = applyDeclaredType(c, getContainer(c, 0), element_dtype, innerDims), { common } = list;
    // An unset item takes axis 0 from `leading_dims`, or from the declared shape.
    const usesLeadingDims = !getItems(list) && c.hasInput(2) && c.input(2).at(0)?.value !== 0;
    const first = dims?.[0] ?? (usesLeadingDims && common.shape.rank ? VARIES : undefined);
    concatList(c, first ? { ...list, common: common.reshaped(c.replaceDim(common.shape, 0, first)) } : list);
  },
});

/** `TensorListConcat`, with the items' shape as an input. */
export const TensorListConcatV2 = { ...TensorListConcat, name: "TensorListConcatV2" };
