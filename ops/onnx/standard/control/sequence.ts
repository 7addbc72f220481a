/** Sequences of tensors: https://onnx.ai/onnx/operators/onnx__SequenceInsert.html and its siblings. */

import {
  bool,
  type ContainerInfo,
  defineOp,
  Dim,
  eq,
  type InferenceContext,
  int,
  le,
  or,
  Shape,
  type Subgraph,
  subgraph,
  TensorInfo,
} from "../../../../lib/rule/mod.ts";
import { POSITION, VARIES } from "../../../common/containers/lattice_join.ts";
import {
  concatItems,
  createList,
  eraseItem,
  getContainer,
  getItem,
  getItems,
  insertItem,
  MAX_ITEMS,
  normalizeListIndex,
  splitItems,
  stackItems,
  unstackItems,
} from "../../../common/containers/tensor_list.ts";
import { hasSymbol, substituteIndex } from "../../../common/dim_math/piecewise.ts";
import { elementType } from "../../shared/element_type.ts";
import { requireAtLeast } from "../../../common/shape/constraints.ts";

const setSequence = (c: InferenceContext, contents: ContainerInfo, output = 0): void =>
  c.setInfo(output, new TensorInfo("sequence", Shape.UNKNOWN, undefined, { contents }));

export const SequenceEmpty = defineOp({
  name: "SequenceEmpty",
  attrs: { dtype: elementType("float32") },
  infer: (c, { dtype }) => setSequence(c, createList([], dtype)),
});

export const SequenceConstruct = defineOp({
  name: "SequenceConstruct",
  requiredInputs: [0],
  infer: (c) => setSequence(c, createList(c.inputs.map((_, i) => c.info(i)))),
});

export const SequenceLength = defineOp({
  name: "SequenceLength",
  infer: (c) => c.setInfo(0, TensorInfo.constant(getContainer(c, 0).length, "int64")),
});

export const SequenceAt = defineOp({
  name: "SequenceAt",
  infer(c) {
    const list = getContainer(c, 0);
    c.setInfo(0, getItem(c, list, normalizeListIndex(c, list, c.scalarDim(1))));
  },
});

/** A sequence with one more tensor, at the end by default. */
export const SequenceInsert = defineOp({
  name: "SequenceInsert",
  infer(c) {
    const list = getContainer(c, 0),
      index = c.hasInput(2) ? normalizeListIndex(c, list, c.scalarDim(2), 1) : list.length;
    setSequence(c, insertItem(c, list, index, c.info(1)));
  },
});

/** A sequence without one tensor, the last by default. */
export const SequenceErase = defineOp({
  name: "SequenceErase",
  infer(c) {
    const list = getContainer(c, 0);
    const index = normalizeListIndex(c, list, c.hasInput(1) ? c.scalarDim(1) : Dim.of(-1));
    setSequence(c, eraseItem(c, list, index));
  },
});

export const ConcatFromSequence = defineOp({
  name: "ConcatFromSequence",
  attrs: { axis: int(), new_axis: bool(false) },
  infer(c, { axis, new_axis }) {
    const list = getContainer(c, 0);
    requireAtLeast(c, list.length, 1, "the sequence must not be empty", { operand: 0 });
    (new_axis ? stackItems : concatItems)(c, list, axis);
  },
});

/** Splits input 0 along `axis` into chunks of `size`. The last chunk is the remainder. */
function splitIntoChunks(c: InferenceContext, axis: number, size: Dim): ContainerInfo {
  const { dtype, shape } = c.info(0), whole = c.dim(shape, axis);
  requireAtLeast(c, size, 1, "split must be at least 1");
  const length = c.simplify(whole.ceilDiv(size)), last = c.simplify(whole.sub(size.mul(length.sub(1))));
  const sizes = c.simplify(size.add(POSITION.sub(length).add(2).max(0).mul(last.sub(size))));
  const part = (size: Dim): TensorInfo => new TensorInfo(dtype, c.replaceDim(shape, axis, size));
  const items = length.value !== undefined && length.value <= MAX_ITEMS
    ? Array.from({ length: length.value }, (_, i) => part(substituteIndex(sizes, POSITION, i)))
    : undefined;
  return { length, common: part(sizes), items };
}

/** A tensor's parts along an axis: of size 1, of one given size, or each of its own. */
export const SplitToSequence = defineOp({
  name: "SplitToSequence",
  attrs: { axis: int(0), keepdims: bool(true) },
  infer(c, { axis, keepdims }) {
    if (!c.hasInput(1)) return setSequence(c, unstackItems(c, 0, axis, keepdims));
    const { rank } = c.withRankAtMost(c.input(1), 1);
    if (rank === 1) return setSequence(c, splitItems(c, { input: 0, axis, sizes: 1 }));
    if (rank === undefined) {
      return setSequence(c, { length: c.unknownDim(), common: new TensorInfo(c.dtype(0), Shape.UNKNOWN) });
    }
    if (keepdims) return setSequence(c, splitIntoChunks(c, axis, c.sizeFrom(1)));
    // The specification ignores `keepdims` once `split` is given, but PyTorch's `unbind` relies on it.
    const slices = unstackItems(c, 0, axis);
    c.require(or(eq(c.sizeFrom(1), 1), le(slices.length, 1)), "split must be 1 if keepdims is 0");
    setSequence(c, slices);
  },
});

/** Infers `body` once for all `count` items, so that output dimensions are formulas in the item index. */
function mapSymbolically(
  c: InferenceContext,
  body: Subgraph,
  lists: readonly (ContainerInfo | undefined)[],
  count: Dim,
): ContainerInfo[] {
  const iteration = c.createTemporarySymbol(), varying = new Map();
  const toIterationDim = (size: Dim): Dim => {
    if (!hasSymbol(size, VARIES)) return substituteIndex(size, POSITION, iteration);
    const symbol = c.createTemporarySymbol();
    varying.set(symbol.name, { name: "item", reason: "it differs between the items of a sequence" });
    return symbol;
  };
  const inputs = lists.map((list, i) =>
    list ? new TensorInfo(list.common.dtype, list.common.shape.map(toIterationDim)) : c.info(i)
  );
  const { outputs, locals } = c.inferSubgraph(body, inputs, { repeats: { count, iteration, varying } });
  const toItemDim = (size: Dim): Dim =>
    size.symbols.some((name) => locals.has(name)) ? VARIES : substituteIndex(size, iteration, POSITION);
  return outputs.map(({ dtype, shape }) => ({
    length: count,
    common: new TensorInfo(dtype, shape.map(toItemDim)),
  }));
}

/** Runs a subgraph on each tensor of some sequences; its other inputs go to every run. */
export const SequenceMap = defineOp({
  name: "SequenceMap",
  controlFlow: "loop",
  attrs: { body: subgraph() },
  outputs: ({ body }) => body.outputs.length,
  infer(c, { body }) {
    const lists = c.inputs.map((info, i) =>
      i === 0 || info?.dtype === "sequence" ? getContainer(c, i) : undefined
    );
    const count = lists.reduce(
      (length, list) =>
        list ? c.merge(length, list.length, "each sequence must have the length of input 0") : length,
      lists[0]?.length ?? c.fail("input 0, a sequence, is missing"),
    );
    const summaries = mapSymbolically(c, body, lists, count);
    if (!count.value || count.value > MAX_ITEMS || !lists.some((list) => list && getItems(list))) {
      return summaries.forEach((list, i) => setSequence(c, list, i));
    }
    const runs = Array.from({ length: count.value }, (_, index) => {
      const inputs = lists.map((list, i) => list ? getItem(c, list, Dim.of(index)) : c.info(i));
      return c.inferSubgraph(body, inputs, { unreported: true }).outputs;
    });
    summaries.forEach((_, i) => setSequence(c, createList(runs.map((outputs) => outputs[i]!)), i));
  },
});
