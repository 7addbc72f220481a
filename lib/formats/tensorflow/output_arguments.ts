/**
 * A function's nodes name a tensor `node:argument:index`, and only a SavedModel says in which order an op's
 * output arguments come. These are the arguments of the ops that may have more than one output.
 *
 * They are not part of `defineOp`, because the reader also needs them for ops that have no definition, such as
 * `CudnnRNN`: without the order, every consumer of such a node would lose its connection to it.
 */

import type { NodeDef } from "./definitions.ts";

/** Ops, then their output arguments. `values*N` is as many tensors as the attribute `N` counts or lists; the last needs no count. */
const ARGUMENTS = `
Case EagerPyFunc If IdentityN PartitionedCall PyFunc PyFuncStateless ShapeN Split SplitV DecodeCSV Unpack
While XlaCallModule StatefulPartitionedCall StatelessCase StatelessIf StatelessWhile: output;
BatchFunction: out_tensors; ConcatOffset: offset; DynamicPartition: outputs; RestoreV2: tensors;
IteratorGetNext OptionalGetValue: components;
ApproxTopK TopK TopKV2: values indices;
BlockLSTM BlockLSTMV2 LSTMBlockCell: i cs f o ci co h;
BroadcastGradientArgs: r0 r1;
CTCBeamSearchDecoder: decoded_indices*top_paths decoded_values*top_paths decoded_shape*top_paths
log_probability;
CTCGreedyDecoder: decoded_indices decoded_values decoded_shape log_probability;
CTCLoss CTCLossV2: loss gradient;
CombinedNonMaxSuppression: nmsed_boxes nmsed_scores nmsed_classes valid_detections;
CudnnRNN: output output_h output_c reserve_space;
CudnnRNNV2 CudnnRNNV3: output output_h output_c reserve_space host_reserved;
DecodeProtoV2: sizes values*output_types;
DecodeWav: audio sample_rate;
DenseCountSparseOutput RaggedCountSparseOutput SparseCountSparseOutput: output_indices output_values
output_dense_shape;
DenseToDenseSetOperation DenseToSparseSetOperation SparseToSparseSetOperation: result_indices
result_values result_shape;
DeserializeManySparse DeserializeSparse TakeManySparseFromTensorsMap: sparse_indices sparse_values
sparse_shape;
Eig SelfAdjointEigV2: e v;
FractionalAvgPool FractionalMaxPool: output row_pooling_sequence col_pooling_sequence;
FusedBatchNorm FusedBatchNormV2: y batch_mean batch_variance reserve_space_1 reserve_space_2;
FusedBatchNormGrad FusedBatchNormGradV2: x_backprop scale_backprop offset_backprop reserve_space_3
reserve_space_4;
FusedBatchNormGradV3: x_backprop scale_backprop offset_backprop reserve_space_4 reserve_space_5;
FusedBatchNormV3 _FusedBatchNormEx: y batch_mean batch_variance reserve_space_1 reserve_space_2
reserve_space_3;
GRUBlockCell: r u c h;
GenerateBoundingBoxProposals: rois roi_probabilities;
IsotonicRegression: output segments;
ListDiff: out idx;
LogMatrixDeterminant: sign log_abs_determinant;
LookupTableExport LookupTableExportV2: keys values;
Lu: lu p;
MaxPoolWithArgmax: output argmax;
Merge RefMerge: output value_index;
NonMaxSuppressionV4: selected_indices valid_outputs;
NonMaxSuppressionV5: selected_indices selected_scores valid_outputs;
ParseExample: sparse_indices*Nsparse sparse_values*sparse_types sparse_shapes*Nsparse dense_values*Tdense;
ParseExampleV2: sparse_indices*num_sparse sparse_values*sparse_types sparse_shapes*num_sparse
dense_values*Tdense ragged_values*ragged_value_types ragged_row_splits*ragged_split_types;
ParseSequenceExampleV2: context_sparse_indices*context_sparse_types context_sparse_values*context_sparse_types
context_sparse_shapes*context_sparse_types context_dense_values*Tcontext_dense
context_ragged_values*context_ragged_value_types context_ragged_row_splits*context_ragged_split_types
feature_list_sparse_indices*feature_list_sparse_types feature_list_sparse_values*feature_list_sparse_types
feature_list_sparse_shapes*feature_list_sparse_types feature_list_dense_values*feature_list_dense_types
feature_list_dense_lengths*feature_list_dense_types feature_list_ragged_values*feature_list_ragged_value_types
feature_list_ragged_outer_splits*feature_list_ragged_split_types feature_list_ragged_inner_splits;
ParseSingleExample: sparse_indices*num_sparse sparse_values*sparse_types sparse_shapes*num_sparse
dense_values*Tdense;
Qr: q r;
QuantizeDownAndShrinkRange QuantizeV2 QuantizedConcat QuantizedConcatV2 QuantizedReshape Requantize RequantizePerChannel:
output output_min output_max;
QuantizedAdd QuantizedMul: z min_z max_z;
QuantizedAvgPool QuantizedConv2D QuantizedMaxPool: output min_output max_output;
QuantizedBatchNormWithGlobalNormalization: result result_min result_max;
QuantizedBiasAdd: output min_out max_out;
QuantizedInstanceNorm: y y_min y_max;
QuantizedMatMul: out min_out max_out;
QuantizedRelu QuantizedRelu6 QuantizedReluX: activations min_activations max_activations;
QuantizedResizeBilinear: resized_images out_min out_max;
RaggedCross: output_values output_row_splits;
RaggedFillEmptyRows: output_value_rowids output_values empty_row_indicator reverse_index_map;
RaggedGather: output_nested_splits*OUTPUT_RAGGED_RANK output_dense_values;
RaggedRange: rt_nested_splits rt_dense_values;
RaggedTensorFromVariant: output_nested_splits*output_ragged_rank output_dense_values;
RaggedTensorToSparse: sparse_indices sparse_values sparse_dense_shape;
RefSwitch Switch: output_false output_true;
RequantizationRange RequantizationRangePerChannel: output_min output_max;
SampleDistortedBoundingBox SampleDistortedBoundingBoxV2 StatelessSampleDistortedBoundingBox: begin size
bboxes;
SoftmaxCrossEntropyWithLogits SparseSoftmaxCrossEntropyWithLogits: loss backprop;
SparseAdd: sum_indices sum_values sum_shape;
SparseAddGrad: a_val_grad b_val_grad;
SparseConcat SparseCross SparseCrossHashed SparseCrossV2 SparseReduceMaxSparse SparseReduceSumSparse
SparseSlice: output_indices output_values output_shape;
SparseFillEmptyRows: output_indices output_values empty_row_indicator reverse_index_map;
SparseFillEmptyRowsGrad: d_values d_default_value;
SparseReorder SparseSparseMaximum SparseSparseMinimum: output_indices output_values;
SparseReshape: output_indices output_shape;
SparseSplit: output_indices*num_split output_values*num_split output_shape*num_split;
StatelessRandomGetKeyCounter: key counter;
StatelessRandomGetKeyCounterAlg: key counter alg;
StringNGrams: ngrams ngrams_splits;
StringSplit StringSplitV2: indices values shape;
Svd: s u v;
TensorArrayConcat TensorArrayConcatV2 TensorArrayConcatV3: value lengths;
TensorArrayV3: handle flow;
TensorListConcat TensorListConcatV2: tensor lengths;
TensorListPopBack: output_handle tensor;
UnicodeDecode: row_splits char_values;
UnicodeDecodeWithOffsets: row_splits char_values char_to_byte_starts;
Unique UniqueV2: y idx;
UniqueWithCounts UniqueWithCountsV2: y idx count;
`;

let argumentsByOp: Map<string, string[]> | undefined;

/** The output arguments of an op of the table. */
export function getOutputArguments(op: string): readonly string[] | undefined {
  argumentsByOp ??= new Map(
    ARGUMENTS.split(";").flatMap((line) => {
      const [ops = [], names = []] = line.split(":").map((words) => words.trim().split(/\s+/));
      return ops.map((op) => [op, names] as const);
    }),
  );
  return argumentsByOp.get(op);
}

/** The index among a node's outputs at which one of its op's `all` arguments starts; NaN if there is none. */
export function getFirstOutputIndex(argument: string, all: readonly string[], node: NodeDef): number {
  let index = 0;
  for (const written of all) {
    const [name, counter] = written.split("*");
    if (name === argument) return index;
    const count = counter ? node.attribute(counter) ?? 0 : 1;
    index += Array.isArray(count) ? count.length : typeof count === "number" ? count : NaN;
  }
  return NaN;
}
