/** Embedding bags, sparse tensors and strings: https://docs.openvino.ai/2025/documentation/openvino-ir-format/operation-sets.html */

import { defineOp, type Dim, type InferenceContext } from "../../../lib/rule/mod.ts";
import { renameOp } from "../../common/builders/standard_rules.ts";
import { expectInput } from "../../common/shape/constraints.ts";
import { readShapeVector, readVectorLength } from "../../common/shape/operands.ts";

/** Sets output 0 to `bagCount` rows of the table in input 0. Input `weights` may scale each index. */
function setBags(c: InferenceContext, bagCount: Dim, weights: number): void {
  if (c.hasInput(weights)) c.merge(c.input(1), c.input(weights), "each index must have a weight");
  c.setOutput(0, c.replaceDim(c.withRankAtLeast(c.input(0), 1), 0, bagCount));
}

const table = ["V", "D"], indices = { shape: ["K"], dtype: "int64" };

/** Reduces bags of embeddings that start at the given offsets. */
export const EmbeddingBagOffsets = defineOp({
  name: "EmbeddingBagOffsets",
  infer(c) {
    c.withRank(c.input(1), 1);
    setBags(c, readVectorLength(c, 2), 4);
  },
  example: { inputs: { table, indices, offsets: { shape: ["B"], dtype: "int64" } } },
});
export const EmbeddingBagOffsetsSum = renameOp("EmbeddingBagOffsetsSum", EmbeddingBagOffsets);
/** Reduces the embeddings of each row of indices. */
export const EmbeddingBagPacked = defineOp({
  name: "EmbeddingBagPacked",
  infer: (c) => setBags(c, c.withRank(c.input(1), 2).dims[0]!, 2),
  example: { inputs: { table, indices: { shape: ["B", "K"], dtype: "int64" } } },
});
export const EmbeddingBagPackedSum = renameOp("EmbeddingBagPackedSum", EmbeddingBagPacked);

export const EmbeddingSegmentsSum = defineOp({
  name: "EmbeddingSegmentsSum",
  infer(c) {
    expectInput(c, 2, [readVectorLength(c, 1)], "each index must have a segment id");
    setBags(c, c.sizeFrom(3), 5);
  },
  example: { inputs: { table, indices, segment_ids: indices, num_segments: { values: "S" } } },
});

/** Adds an element to each empty row of a sparse matrix. Gives the indices, the values and the empty rows. */
export const SparseFillEmptyRows = defineOp({
  name: "SparseFillEmptyRows",
  outputs: () => 3,
  infer(c) {
    const stored = readVectorLength(c, 0), rows = c.withRank(readShapeVector(c, 1), 2, 1).dims[0]!;
    expectInput(c, 2, [stored, 2], "each value must have a row and a column");
    const reason = "it depends on which rows are empty";
    const filled = c.freshDim({ name: "filled", reason, min: c.max(stored, rows), max: stored.add(rows) });
    c.setOutput(0, [filled, 2], c.dtype(2) ?? null);
    c.setOutput(1, [filled]);
    c.setOutput(2, [rows], "bool");
  },
});

/** Strings from their begin and end offsets in a vector of bytes. */
export const StringTensorPack = defineOp({
  name: "StringTensorPack",
  infer: (c) =>
    c.setOutput(0, c.merge(c.input(0), c.input(1), "ends must have the shape of begins"), "string"),
});

/** The begin offsets, the end offsets and the bytes of strings. */
export const StringTensorUnpack = defineOp({
  name: "StringTensorUnpack",
  outputs: () => 3,
  infer(c) {
    for (const i of [0, 1]) c.setOutput(i, c.input(0), "int32");
    c.setOutput(2, [c.freshDim({ name: "bytes", reason: "it is the total length of the strings" })], "uint8");
  },
});
