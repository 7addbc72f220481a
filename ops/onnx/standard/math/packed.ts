/** Codes that are packed into bytes or words: https://onnx.ai/onnx/operators/onnx__Pack.html */

import {
  type AttributeValues,
  defineOp,
  type Dim,
  type DType,
  getBitWidth,
  type InferenceContext,
  int,
  optional,
  sizes,
  string,
} from "../../../../lib/rule/mod.ts";
import { elementType } from "../../shared/element_type.ts";
import { readVectorLength } from "../../../common/shape/operands.ts";

const CODES = { axis: int(-1), bits: optional(int()), radix: optional(int()), group_size: optional(int()) };

/** How many words of a type hold `count` codes. */
function computeWordCount(
  c: InferenceContext,
  count: Dim,
  word: DType,
  { bits, radix, group_size }: AttributeValues<typeof CODES>,
): Dim {
  const isGrouped = radix !== undefined || group_size !== undefined;
  const [base = 0, group = 0] = isGrouped ? [radix, group_size] : [2 ** bits!, 1];
  if (isGrouped === (bits !== undefined) || !(base >= 2 && base <= 256 && group >= 1 && group < 64)) {
    c.fail("it takes either bits from 1 to 8, or a radix from 2 to 256 with a group_size from 1 to 63");
  }
  const width = (BigInt(base) ** BigInt(group) - 1n).toString(2).length;
  return count.ceilDiv(group).mul(width).ceilDiv(getBitWidth(word) ?? c.fail(`a word cannot be ${word}`));
}

/** Packs small codes into words along an axis. */
export const Pack = defineOp({
  name: "Pack",
  attrs: { ...CODES, output_type: elementType("uint8") },
  example: { inputs: { x: { shape: ["N", "K"], dtype: "uint8" } }, attrs: { bits: 3 } },
  infer(c, attrs) {
    const { axis, output_type } = attrs, x = c.input(0);
    const wordCount = computeWordCount(c, c.dim(x, axis), output_type, attrs);
    c.setOutput(0, c.replaceDim(x, axis, wordCount), output_type);
  },
});

/** Takes a given number of codes out of words along an axis. */
export const Unpack = defineOp({
  name: "Unpack",
  attrs: CODES,
  example: {
    inputs: { x: { shape: ["N", "B"], dtype: "uint8" }, count: { values: "K" } },
    attrs: { bits: 3 },
  },
  infer(c, attrs) {
    c.withRank(c.input(1), 0);
    const x = c.input(0), count = c.sizeFrom(1), word = c.dtype(0);
    const wordCount = word && computeWordCount(c, count, word, attrs);
    const location = { operand: 0, axis: attrs.axis, isActualFirst: true };
    if (wordCount) c.merge(c.dim(x, attrs.axis), wordCount, "the words must just hold the codes", location);
    c.setOutput(0, c.replaceDim(x, attrs.axis, count), "uint8");
  },
});

/** The bytes of a block in each GGUF format, by the elements that it holds. */
const BLOCK_BYTES: Readonly<Record<number, Readonly<Record<string, number>>>> = {
  32: { q4_0: 18, q4_1: 20, q5_0: 22, q5_1: 24, q8_0: 34, q8_1: 36, iq4_nl: 18, mxfp4: 17 },
  64: { nvfp4: 36, q2_0: 18 },
  128: { q1_0: 18 },
  256: {
    ...{ q2_k: 84, q3_k: 110, q4_k: 144, q5_k: 176, q6_k: 210, q8_k: 292, tq1_0: 54, tq2_0: 66 },
    ...{ iq1_s: 50, iq1_m: 56, iq2_xxs: 66, iq2_xs: 74, iq2_s: 82, iq3_xxs: 98, iq3_s: 110, iq4_xs: 136 },
  },
};

const BLOCKS = new Map(
  Object.entries(BLOCK_BYTES).flatMap(([elements, formats]) =>
    Object.entries(formats).map(([name, bytes]) => [`gguf:${name}`, { elements: Number(elements), bytes }])
  ),
);

/** Decodes the bytes of a GGUF tensor. */
export const DequantizePacked = defineOp({
  name: "DequantizePacked",
  attrs: { format: string(), shape: sizes(), output_dtype: elementType("float32") },
  example: {
    inputs: { x: { shape: ["B"], dtype: "uint8" } },
    attrs: { format: "gguf:q4_0", shape: ["M", "K"] },
  },
  infer(c, { format, shape, output_dtype }) {
    const length = readVectorLength(c, 0), block = BLOCKS.get(format);
    const row = c.dim(c.makeShape(shape), -1);
    if (block) {
      const blocks = c.divide(row, block.elements, "shape[-1] must be a multiple of the block size");
      const byteCount = c.numElements(shape.with(-1, blocks)).mul(block.bytes);
      c.merge(byteCount, length, "x axis 0 must equal the byte count of shape");
    }
    c.setOutput(0, shape, output_dtype);
  },
});
