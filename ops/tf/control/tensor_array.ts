/**
 * Tensor arrays: https://www.tensorflow.org/api_docs/python/tf/raw_ops/TensorArrayV3 and its siblings.
 * An array's contents are attached to its `flow` tensor, which each write replaces. Its handle never changes,
 * so the handle has contents only if the array cannot grow.
 */

import {
  bool,
  type ContainerInfo,
  defineOp,
  dtype,
  type InferenceContext,
  optional,
  partialShape,
  Shape,
  TensorInfo,
} from "../../../lib/rule/mod.ts";
import { createUnsetList, getContainer, splitItems } from "../../common/containers/tensor_list.ts";
import {
  applyDeclaredType,
  concatList,
  createDeclaredItem,
  gatherItems,
  readItem,
  scatterItems,
  writeItem,
} from "./elements.ts";
import { defineEffectOp } from "../shared/builders.ts";

const attrs = { dtype: optional(dtype()), element_shape: partialShape("unknown") };

const setFlow = (c: InferenceContext, contents: ContainerInfo, output = 0): void =>
  c.setInfo(output, new TensorInfo("float32", Shape.SCALAR, undefined, { contents }));
const canGrow = (c: InferenceContext): boolean => !c.info(0).details.contents;

/** An array with no item set: its handle and its flow. */
export const TensorArrayV3 = defineOp({
  name: "TensorArrayV3",
  attrs: { ...attrs, dynamic_size: bool(false) },
  outputs: () => 2,
  infer(c, { dtype, element_shape, dynamic_size }) {
    const contents = createUnsetList(c.sizeFrom(0), createDeclaredItem(dtype, element_shape.dims));
    c.setInfo(0, new TensorInfo("resource", Shape.of([2]), undefined, dynamic_size ? {} : { contents }));
    setFlow(c, contents, 1);
  },
});

export const TensorArrayWriteV3 = defineOp({
  name: "TensorArrayWriteV3",
  infer: (c) => setFlow(c, writeItem(c, getContainer(c, 3), { item: 2, index: 1, canGrow: canGrow(c) })),
});

export const TensorArrayScatterV3 = defineOp({
  name: "TensorArrayScatterV3",
  infer: (c) =>
    setFlow(c, scatterItems(c, getContainer(c, 3), { input: 2, indices: 1, canGrow: canGrow(c) })),
});

export const TensorArraySplitV3 = defineOp({
  name: "TensorArraySplitV3",
  infer: (c) => setFlow(c, splitItems(c, { input: 1, axis: 0, sizes: 2 })),
});

export const TensorArrayReadV3 = defineOp({
  name: "TensorArrayReadV3",
  attrs: { dtype: attrs.dtype },
  infer: (c, { dtype }) => readItem(c, applyDeclaredType(c, getContainer(c, 2), dtype), { index: 1 }),
});

export const TensorArrayGatherV3 = defineOp({
  name: "TensorArrayGatherV3",
  attrs,
  infer: (c, { dtype, element_shape }) =>
    gatherItems(c, applyDeclaredType(c, getContainer(c, 2), dtype, element_shape.dims), { indices: 1 }),
});

export const TensorArrayConcatV3 = defineOp({
  name: "TensorArrayConcatV3",
  attrs: { dtype: attrs.dtype },
  outputs: () => 2,
  infer: (c, { dtype }) => concatList(c, applyDeclaredType(c, getContainer(c, 1), dtype)),
});

export const TensorArraySizeV3 = defineOp({
  name: "TensorArraySizeV3",
  infer: (c) => c.setInfo(0, TensorInfo.constant(getContainer(c, 1).length, "int32")),
});

export const TensorArrayCloseV3 = defineEffectOp("TensorArrayCloseV3");
