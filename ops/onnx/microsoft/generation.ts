/** Whole decoding loops. Their graphs run on sizes that the runtime chooses, and are not inferred. */

import {
  type AttributeValues,
  defineOp,
  type Dim,
  eq,
  type InferenceContext,
  int,
  or,
} from "../../../lib/rule/mod.ts";
import { requireAtMost, requireLessThan } from "../../common/shape/constraints.ts";
import { expectElementCount, expectScalars, expectShape, requirePositive } from "./operands.ts";

const SEARCH_ATTRS = { vocab_size: int(-1), model_type: int(0) };
/** The `model_type` whose input 0 holds audio features. */
const WHISPER = 2;
const MAX_BEAMS = 128;

/** The steps that are left up to `max_length`. Only a model of type 0, which has no encoder, continues input 0. */
function computeRemainingSteps(c: InferenceContext, modelType: number): Dim | undefined {
  if (modelType !== 0) return undefined;
  const prompt = c.withRank(c.input(0), 2).dims[1]!, limit = c.sizeFrom(1);
  requireLessThan(c, prompt, limit, "the prompt must be shorter than max_length");
  return limit.sub(prompt);
}

const getVocabularySize = (c: InferenceContext, declared: number): Dim | number =>
  declared > 0 ? declared : c.unknownDim("it is the size of the decoder's vocabulary");

/** Checks the length limits, and `vocab_mask` at input `maskIndex` with the two masks that follow it. */
function checkSearchInputs(
  c: InferenceContext,
  attrs: AttributeValues<typeof SEARCH_ATTRS>,
  maskIndex: number,
): void {
  const { dims } = c.withRank(c.input(0), attrs.model_type === WHISPER ? 3 : 2);
  expectScalars(c, "a length limit", 1, 2);
  if (c.hasInput(maskIndex)) c.withRank(c.input(maskIndex), 1);
  if (attrs.vocab_size > 0) expectShape(c, maskIndex, "vocab_mask", [attrs.vocab_size]);
  checkTokenMask(c, maskIndex + 1, "prefix_vocab_mask", attrs.vocab_size);
  if (attrs.model_type !== WHISPER) expectShape(c, maskIndex + 2, "attention_mask", dims);
}

/** Requires input `i` to be `[batch_size, vocab_size]`. */
function checkTokenMask(c: InferenceContext, i: number, name: string, vocabularySize: number): void {
  if (!c.hasInput(i)) return;
  const columns = vocabularySize > 0 ? vocabularySize : c.withRank(c.input(i), 2).dims[1]!;
  expectShape(c, i, name, [c.dim(c.input(0), 0), columns]);
}

const prompt = { input_ids: { shape: ["B", "T"], dtype: "int32" }, max_length: { values: ["L"] } };

/** The best sequences that a beam search finds, padded to `max_length`, and optionally their scores. */
export const BeamSearch = defineOp({
  name: "BeamSearch",
  attrs: SEARCH_ATTRS,
  infer(c, { vocab_size, model_type }) {
    const batch = c.dim(c.input(0), 0), returned = c.sizeFrom(4), dtype = c.inputs[5]?.dtype ?? null;
    const left = computeRemainingSteps(c, model_type);
    const beams = c.sizeFrom(3);
    checkSearchInputs(c, { vocab_size, model_type }, 7);
    expectScalars(c, "a search parameter", 3, 4, 5);
    requirePositive(c, { num_return_sequences: returned });
    requireAtMost(c, returned, beams, "num_return_sequences must not exceed num_beams");
    requireAtMost(c, beams, MAX_BEAMS, `num_beams must not exceed ${MAX_BEAMS}`);
    if (model_type === WHISPER && c.hasInput(10)) {
      const [rows, length] = c.withRank(c.input(10), 2).dims as [Dim, Dim];
      requirePositive(c, { batch_size: batch, "decoder_input_ids axis 1": length });
      requireAtMost(c, batch, rows, "decoder_input_ids must have a row for each input");
      requireLessThan(c, length, c.sizeFrom(1), "decoder_input_ids must be shorter than max_length");
    }
    c.setOutput(0, [batch, returned, c.sizeFrom(1)], "int32");
    c.setOutput(1, [batch, returned], dtype);
    if (c.outputs.length < 3) return;
    const reason = "it is the number of decoding steps";
    const steps = left ?? c.freshDim({ name: "steps", reason, max: c.sizeFrom(1) });
    c.setOutput(2, [steps, batch, beams, getVocabularySize(c, vocab_size)], dtype);
    c.setOutput(4, [batch], dtype);
  },
  example: {
    inputs: {
      ...prompt,
      min_length: undefined,
      num_beams: { values: ["N"] },
      num_return_sequences: { values: ["R"] },
    },
  },
});

/** The same for Whisper. */
export const WhisperBeamSearch = { ...BeamSearch, name: "WhisperBeamSearch" };

/** The sequences of the likeliest tokens, padded to `max_length`. */
export const GreedySearch = defineOp({
  name: "GreedySearch",
  attrs: SEARCH_ATTRS,
  infer(c, { vocab_size, model_type }) {
    const batch = c.dim(c.input(0), 0);
    computeRemainingSteps(c, model_type);
    checkSearchInputs(c, { vocab_size, model_type }, 4);
    checkTokenMask(c, 7, "presence_mask", vocab_size);
    requirePositive(c, { sequence_length: c.input(0).at(1) }, 0);
    c.setOutput(0, [batch, c.sizeFrom(1)], "int32");
    if (c.outputs.length > 1) {
      c.setOutput(1, [batch, getVocabularySize(c, vocab_size)], c.inputs[3]?.dtype ?? null);
    }
  },
  example: { inputs: prompt },
});

/** Sequences of randomly drawn tokens, padded to `max_length`. */
export const Sampling = { ...GreedySearch, name: "Sampling" };

/** Scores in which the tokens that would repeat an n-gram are ruled out. */
export const NGramRepeatBlock = defineOp({
  name: "NGramRepeatBlock",
  infer(c) {
    const [rows, tokens] = c.withRank(c.input(1), 2).dims as [Dim, Dim];
    const idRows = c.withRank(c.input(0), 2).dims[0]!;
    const batch = c.merge(idRows, rows, "input_ids and scores must match on axis 0");
    c.setOutput(0, [batch, tokens], c.dtype(1) ?? null);
  },
});

/** The predicted tokens up to the first that differs from the source, and the next index in the source. */
export const BifurcationDetector = defineOp({
  name: "BifurcationDetector",
  outputs: () => 2,
  infer(c) {
    const source = c.withRank(c.input(0), 1).dims[0]!;
    expectElementCount(c, 2, "prev_suffix_match_idx", 1);
    if (c.hasInput(3)) {
      const matched = c.scalarDim(2), predicted = c.withRank(c.input(3), 1).dims[0]!;
      if (matched) {
        const reason = "prev_suffix_match_idx must not exceed the length of src_tokens";
        const rest = c.subtract(source, matched, reason);
        c.merge(rest.add(1), predicted, "pred_tokens must have one element more than the rest of src_tokens");
      }
    }
    const current = c.withRank(c.input(1), 1).dims[0]!,
      reason = "it depends on where the prediction first differs from the source";
    const max = c.hasInput(3) ? current.add(c.dim(c.input(3), 0)) : current;
    c.setOutput(0, [c.freshDim({ name: "tokens", reason, min: current, max })]);
    c.setOutput(1, c.input(2));
  },
});

/** The cheapest path through a matrix of costs, as its rows and its columns. */
export const DynamicTimeWarping = defineOp({
  name: "DynamicTimeWarping",
  infer(c) {
    const costs = c.withRankAtMost(c.input(0), 3), rows = c.dim(costs, -2), columns = c.dim(costs, -1);
    if (costs.rank === 3) {
      c.withValue(costs.at(0)!, 1, "an input of rank 3 must have a batch of 1", { operand: 0, axis: 0 });
    }
    const min = c.choose(or(eq(rows, 0), eq(columns, 0)), 0, c.max(rows, columns));
    const reason = "it is the length of the path";
    c.setOutput(0, [2, c.freshDim({ name: "path", reason, min, max: rows.add(columns) })], "int32");
  },
  example: { inputs: { input: ["M", "N"] } },
});
