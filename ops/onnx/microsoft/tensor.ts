/** Small ops on tensors, many of them predecessors of standard ones. */

import { bool, count, defineOp, Dim, eq, ge, int, Shape } from "../../../lib/rule/mod.ts";
import { defineBroadcastOp, defineSameShapeOp } from "../../common/builders/elementwise.ts";
import { countUnique } from "../../common/constant_folding/data_dependent.ts";
import { computeOneSidedLength } from "../../common/nn/fourier.ts";
import { computeOutputSize, createWindow, ONE } from "../../common/nn/window.ts";
import { splitSquareMatrices } from "../../common/shape/batched_matrix.ts";
import { getOnlyElement, setRange } from "../../common/shape/fill.ts";
import { changeRank } from "../../common/shape/squeeze.ts";
import { readAxes } from "../../common/shape/reduce.ts";
import { readRankBetween } from "../../common/shape/input_axes.ts";

export { GatherND } from "../standard/layout/gather.ts";
export { Pad } from "../standard/layout/slice.ts";
export { Trilu } from "../standard/math/matrix.ts";
export { GridSample } from "../standard/nn/sampling.ts";

/** Inserts an axis of size 1. */
export const ExpandDims = defineOp({
  name: "ExpandDims",
  infer: (c) => changeRank(c, "unsqueeze", readAxes(c, 1)),
  example: { inputs: { X: ["N", "C"], axis: { values: 1 } } },
});

/** The numbers from a start up to a limit. The step is 1 unless it is given. */
export const Range = defineOp({
  name: "Range",
  infer(c) {
    const [start, limit] = [getOnlyElement(c, 0), getOnlyElement(c, 1)];
    const delta = c.hasInput(2) ? getOnlyElement(c, 2) : start instanceof Dim ? ONE : 1;
    setRange(c, { start, limit, delta, dtype: c.dtype(0) });
  },
  example: { inputs: { start: { values: "a" }, limit: { values: "b" } } },
});

/** The distinct elements of a vector, the index of each element among them, and their counts. */
export const Unique = defineOp({
  name: "Unique",
  outputs: () => 3,
  infer(c) {
    const x = c.withRank(c.input(0), 1), found = countUnique(c, x.dims[0]);
    c.setOutput(0, [found]);
    c.setOutput(1, x, "int64");
    c.setOutput(2, [found], "int64");
  },
  example: { inputs: { x: ["N"] } },
});

/** PyTorch's `unfold`: the windows along an axis, whose elements make a new last axis. */
export const UnfoldTensor = defineOp({
  name: "UnfoldTensor",
  attrs: { dim: int(-1), size: count(), step: count(1) },
  infer(c, { dim, size, step }) {
    const windowCount = computeOutputSize(c, c.dim(c.input(0), dim), createWindow(size, step), dim);
    c.setOutput(0, c.concatenate(c.replaceDim(c.input(0), dim, windowCount), [size]));
  },
  example: { inputs: { input: ["N", "L"] }, attrs: { size: "k", step: "s" } },
});

export const Inverse = defineOp({
  name: "Inverse",
  infer(c) {
    const { batch, rows } = splitSquareMatrices(c, c.input(0));
    c.setOutput(0, c.concatenate(batch, [rows, rows]));
  },
  example: { inputs: { X: ["N", "M", "M"] } },
});

/** The Fourier transform of real signals, with a last axis for the real and the imaginary part. */
export const Rfft = defineOp({
  name: "Rfft",
  attrs: { onesided: bool(true) },
  infer(c, { onesided }) {
    const length = c.dim(c.input(0), -1), bins = onesided ? computeOneSidedLength(length) : length;
    c.setOutput(0, c.concatenate(c.replaceDim(c.input(0), -1, bins), [2]));
  },
  example: { inputs: { X: ["N", "L"] } },
});

/** Its inverse. */
export const Irfft = defineOp({
  name: "Irfft",
  attrs: { onesided: bool(true) },
  infer(c, { onesided }) {
    const x = c.input(0), bins = c.dim(x, -2);
    c.setOutput(0, c.concatenate(c.subshape(x, 0, -2), [onesided ? bins.sub(1).mul(2) : bins]));
  },
  example: { inputs: { X: ["N", "F", 2] } },
});

/** A product of complex numbers, whose parts lie along the last axis. */
export const ComplexMul = defineBroadcastOp("ComplexMul");
/** The same with the second operand conjugated. */
export const ComplexMulConj = defineBroadcastOp("ComplexMulConj");

export const IsAllFinite = defineOp({
  name: "IsAllFinite",
  requiredInputs: [0],
  infer: (c) => c.setOutput(0, Shape.SCALAR, "bool"),
});

/** A 32-bit hash of each element. */
export const MurmurHash3 = defineOp({
  name: "MurmurHash3",
  attrs: { positive: bool(true) },
  infer: (c, { positive }) => c.setOutput(0, c.input(0), positive ? "uint32" : "int32"),
});

/** Splits each text into tokens, along a new last axis that is as long as the longest needs. */
export const Tokenizer = defineOp({
  name: "Tokenizer",
  infer(c) {
    const texts = readRankBetween(c, 0, 1, 2), textCount = c.numElements(texts);
    // For an empty input the kernel adds no axis of tokens.
    if (texts.dims && c.proves(eq(textCount, 0))) {
      return c.setOutput(0, texts.rank === 2 ? [texts.at(0), 0] : [0]);
    }
    if (texts.dims) c.presume(ge(textCount, 1), "an empty input gives an output of another rank");
    const tokens = c.freshDim({ name: "tokens", reason: "it is the most tokens that a text has" });
    c.setOutput(0, c.concatenate(texts, [tokens]));
  },
});

/** Passes its input on. */
export const SampleOp = defineSameShapeOp("SampleOp");
