/** The features of `Example` protos: https://www.tensorflow.org/api_docs/python/tf/raw_ops/ParseExampleV2 */

import {
  type AttributeValues,
  defineOp,
  type DType,
  type InferenceContext,
  listOf,
  type Op,
  partialShape,
  type Shape,
  strings,
} from "../../../lib/rule/mod.ts";
import { createDeclaredShape } from "../../common/builders/standard_rules.ts";
import { createTotalLength, setSparseRows } from "../shared/rows.ts";

const FEATURES = { sparse_types: strings(), Tdense: strings(), dense_shapes: listOf(partialShape())() };
type Features = AttributeValues<typeof FEATURES>;

/** The outputs are all sparse indices, all sparse values, all sparse shapes, then the dense features. */
const countOutputs = ({ sparse_types, Tdense }: Features): number => 3 * sparse_types.length + Tdense.length;

/** Sets the outputs from `first` on. `createOuterShape` returns the axes that precede each feature's own. */
function setFeatures(
  c: InferenceContext,
  createOuterShape: () => Shape,
  features: Features,
  first = 0,
): void {
  const longest = { name: "longest", reason: "it is the maximum number of values in an example" };
  const count = features.sparse_types.length;
  features.sparse_types.forEach((type, i) => {
    const output = first + i;
    setSparseRows(c, createOuterShape(), longest, type, [output, output + count, output + 2 * count]);
  });
  features.dense_shapes.forEach((declared, i) => {
    const shape = c.concatenate(createOuterShape(), createDeclaredShape(c, declared));
    c.setOutput(first + 3 * count + i, shape, features.Tdense[i] ?? null);
  });
}

/** Sets the outputs from `first` on to the values of all ragged features, and then to their splits. */
function setRagged(
  c: InferenceContext,
  batch: Shape,
  values: readonly DType[],
  splits: readonly DType[],
  first: number,
): void {
  values.forEach((type, i, { length }) => {
    // The splits of an unbatched example are never read, and TensorFlow does not specify their shape.
    const shape = batch.rank === 1 ? c.vector(c.dim(batch, 0).add(1)) : c.unknownShape();
    c.setOutput(first + i, [createTotalLength(c)], type);
    c.setOutput(first + length + i, shape, splits[i] ?? null);
  });
}

const defineParseOp = (name: string, rank: number): Op<typeof FEATURES> =>
  defineOp({
    name,
    attrs: FEATURES,
    outputs: countOutputs,
    infer(c, features) {
      const batch = c.withRank(c.input(0), rank);
      setFeatures(c, () => batch, features);
    },
  });

export const ParseExample = defineParseOp("ParseExample", 1);

export const ParseSingleExample = defineParseOp("ParseSingleExample", 0);

/** The features of one `Example` or of a batch, with ragged ones last: all values, then all splits. */
export const ParseExampleV2 = defineOp({
  name: "ParseExampleV2",
  attrs: { ...FEATURES, ragged_value_types: strings(), ragged_split_types: strings() },
  outputs: (features) => countOutputs(features) + 2 * features.ragged_value_types.length,
  infer(c, features) {
    const batch = c.withRankAtMost(c.input(0), 1);
    setFeatures(c, () => batch, features);
    setRagged(c, batch, features.ragged_value_types, features.ragged_split_types, countOutputs(features));
  },
});

const SEQUENCES = {
  context_sparse_types: strings([]),
  Tcontext_dense: strings([]),
  context_dense_shapes: listOf(partialShape())([]),
  context_ragged_value_types: strings([]),
  context_ragged_split_types: strings([]),
  feature_list_sparse_types: strings([]),
  feature_list_dense_types: strings([]),
  feature_list_dense_shapes: listOf(partialShape())([]),
  feature_list_ragged_value_types: strings([]),
  feature_list_ragged_split_types: strings([]),
};

/** The two feature groups of a `SequenceExample`, and the index of the first output of each later part. */
function computeOutputLayout(attrs: AttributeValues<typeof SEQUENCES>) {
  const context: Features = {
    sparse_types: attrs.context_sparse_types,
    Tdense: attrs.Tcontext_dense,
    dense_shapes: attrs.context_dense_shapes,
  };
  const lists: Features = {
    sparse_types: attrs.feature_list_sparse_types,
    Tdense: attrs.feature_list_dense_types,
    dense_shapes: attrs.feature_list_dense_shapes,
  };
  const listsStart = countOutputs(context) + 2 * attrs.context_ragged_value_types.length;
  const lengthsStart = listsStart + countOutputs(lists);
  return { context, lists, listsStart, lengthsStart, raggedStart: lengthsStart + lists.Tdense.length };
}

/** The features of `SequenceExample`s: those of the context, then the lists, which have an axis of steps. */
export const ParseSequenceExampleV2 = defineOp({
  name: "ParseSequenceExampleV2",
  attrs: SEQUENCES,
  outputs: (attrs) =>
    computeOutputLayout(attrs).raggedStart + 3 * attrs.feature_list_ragged_value_types.length,
  infer(c, attrs) {
    const batch = c.withRankAtMost(c.input(0), 1);
    const { context, lists, listsStart, lengthsStart, raggedStart } = computeOutputLayout(attrs);
    const { feature_list_ragged_value_types: values, feature_list_ragged_split_types: splits } = attrs;
    const steps = { name: "steps", reason: "it is the maximum number of steps in a sequence" };
    setFeatures(c, () => batch, context);
    const { context_ragged_value_types: contextValues, context_ragged_split_types: contextSplits } = attrs;
    setRagged(c, batch, contextValues, contextSplits, countOutputs(context));
    setFeatures(c, () => c.concatenate(batch, [c.freshDim(steps)]), lists, listsStart);
    lists.Tdense.forEach((_, i) => c.setOutput(lengthsStart + i, batch, "int64"));
    setRagged(c, batch, values, splits, raggedStart);
    splits.forEach((type, i) =>
      c.setOutput(raggedStart + 2 * values.length + i, [createTotalLength(c).add(1)], type)
    );
  },
});
