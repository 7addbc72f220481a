/** The options tables of builtin operators, as attributes. */

import type { Graph } from "../../graph/mod.ts";
import type { Table } from "./flatbuffer.ts";
import { OPERATOR } from "./schema.ts";

export type SubgraphResolver = (index: number) => Graph;

/** Decodes one field. An absent one has the schema's default. */
type FieldReader = (table: Table, field: number, getSubgraph: SubgraphResolver) => unknown;

/** The readers of a table's fields, in the schema's order, by attribute name. Trailing fields may be omitted. */
type OptionsSchema = Readonly<Record<string, FieldReader | undefined>>;

const int: FieldReader = (table, field) => table.readNumber(field);
const ints: FieldReader = (table, field) => table.readNumbers(field);
const long: FieldReader = (table, field) => table.readNumber(field, "int64");
const longs: FieldReader = (table, field) => table.readNumbers(field, "int64");
const bool: FieldReader = (table, field) => table.readNumber(field, "uint8") !== 0;
const boolOrTrue: FieldReader = (table, field) => table.readNumber(field, "uint8", 1) !== 0;
const intOrOne: FieldReader = (table, field) => table.readNumber(field, "int32", 1);
const string: FieldReader = (table, field) => table.readString(field);
const subgraph: FieldReader = (table, field, getSubgraph) => getSubgraph(table.readNumber(field));
const subgraphs: FieldReader = (table, field, getSubgraph) =>
  table.readNumbers(field).map((index) => getSubgraph(index));
/** A field that no shape function reads. */
const unused = undefined;

/** An unknown code stays a number, which the op's attribute refuses. */
const createEnumReader = (...names: string[]): FieldReader => (table, field) => {
  const code = table.readNumber(field, "int8");
  return names[code] ?? code;
};

const padding = createEnumReader("SAME", "VALID");
const fused_activation_function = createEnumReader(
  "NONE",
  "RELU",
  "RELU_N1_TO_1",
  "RELU6",
  "TANH",
  "SIGN_BIT",
);

const ACTIVATION = { fused_activation_function };
const WINDOW = { padding, stride_w: int, stride_h: int };
const DILATIONS = { dilation_w_factor: intOrOne, dilation_h_factor: intOrOne };
const LSTM = { ...ACTIVATION, cell_clip: unused, proj_clip: unused };
const LOOP = { cond_subgraph: subgraph, body_subgraph: subgraph };

/** The union `BuiltinOptions`, by type code. */
const OPTIONS: Readonly<Record<number, OptionsSchema>> = {
  1: { ...WINDOW, ...ACTIVATION, ...DILATIONS }, // Conv2D
  2: { ...WINDOW, depth_multiplier: unused, ...ACTIVATION, ...DILATIONS }, // DepthwiseConv2D
  4: { type: createEnumReader("UNKNOWN", "SPARSE", "DENSE") }, // LSHProjection
  5: { ...WINDOW, filter_width: int, filter_height: int, ...ACTIVATION }, // Pool2D
  6: { rank: int }, // SVDF
  8: { ...ACTIVATION, weights_format: unused, keep_num_dims: bool }, // FullyConnected
  10: { axis: int }, // Concatenation
  11: ACTIVATION, // Add
  14: { ...LSTM, kernel_type: createEnumReader("FULL", "BASIC") }, // LSTM
  16: { subgraph }, // Call
  17: { new_shape: ints }, // Reshape
  19: { block_size: int }, // SpaceToDepth
  21: ACTIVATION, // Mul
  23: { axis: int, batch_dims: int }, // Gather
  27: { keep_dims: bool }, // Reducer
  28: ACTIVATION, // Sub
  29: ACTIVATION, // Div
  30: { squeeze_dims: ints }, // Squeeze
  31: { time_major: bool }, // SequenceRNN
  32: {
    begin_mask: int,
    end_mask: int,
    ellipsis_mask: int,
    new_axis_mask: int,
    shrink_axis_mask: int,
    offset: bool,
  }, // StridedSlice
  35: { num_splits: int }, // Split
  49: { ...WINDOW, ...ACTIVATION }, // TransposeConv
  59: { values_count: unused, axis: int }, // Pack
  61: { axis: int }, // OneHot
  64: { num: int, axis: int }, // Unpack
  69: { ...LSTM, merge_outputs: bool, time_major: boolOrTrue }, // BidirectionalSequenceLSTM
  70: { time_major: bool, ...ACTIVATION, merge_outputs: bool }, // BidirectionalSequenceRNN
  71: { ...LSTM, time_major: bool }, // UnidirectionalSequenceLSTM
  77: { mode: createEnumReader("REFLECT", "SYMMETRIC") }, // MirrorPad
  79: { num_splits: int }, // SplitV
  87: { seq_dim: int, batch_dim: int }, // ReverseSequence
  92: { then_subgraph: subgraph, else_subgraph: subgraph }, // If
  93: LOOP, // While
  94: { block_size: int }, // DepthToSpace
  101: { adj_x: bool, adj_y: bool }, // BatchMatMul
  102: { exclusive: bool, reverse: bool }, // Cumsum
  106: {
    padding,
    stride_d: int,
    stride_w: int,
    stride_h: int,
    ...ACTIVATION,
    dilation_d_factor: intOrOne,
    ...DILATIONS,
  }, // Conv3D
  111: { container: string, shared_name: string }, // VarHandle
};

/** The union `BuiltinOptions2`, by type code. */
const OPTIONS_2: Readonly<Record<number, OptionsSchema>> = {
  1: { dimension: long }, // StablehloConcatenate
  2: { broadcast_dimensions: longs }, // StablehloBroadcastInDim
  3: { start_indices: longs, limit_indices: longs, strides: longs }, // StablehloSlice
  4: { // StablehloConvolution
    window_strides: longs,
    padding: longs,
    lhs_dilation: longs,
    rhs_dilation: longs,
    window_reversal: unused,
    input_batch_dimension: long,
    input_feature_dimension: long,
    input_spatial_dimensions: longs,
    kernel_input_feature_dimension: long,
    kernel_output_feature_dimension: long,
    kernel_spatial_dimensions: longs,
    output_batch_dimension: long,
    output_feature_dimension: long,
    output_spatial_dimensions: longs,
    feature_group_count: long,
    batch_group_count: long,
  },
  6: { dimensions: longs }, // StablehloReduce
  9: { slice_sizes: longs }, // StablehloDynamicSlice
  10: { edge_padding_low: longs, edge_padding_high: longs, interior_padding: longs }, // StablehloPad
  12: { // StablehloDotGeneral
    lhs_batching_dimensions: longs,
    rhs_batching_dimensions: longs,
    lhs_contracting_dimensions: longs,
    rhs_contracting_dimensions: longs,
  },
  13: { // StablehloReduceWindow
    window_dimensions: longs,
    window_strides: longs,
    base_dilations: longs,
    window_dilations: longs,
    padding: longs,
  },
  15: LOOP, // StablehloWhile
  16: { // StablehloGather
    offset_dims: longs,
    collapsed_slice_dims: longs,
    start_index_map: unused,
    index_vector_dim: long,
    slice_sizes: longs,
  },
  17: { permutation: longs }, // StablehloTranspose
  21: { name: string, decomposition_subgraph: subgraph }, // StableHLOComposite
  23: { branch_subgraphs: subgraphs }, // StablehloCase
};

/** The builtin options of `operator` whose names are keys of `declared`. */
export function readOptions(
  operator: Table,
  declared: object,
  getSubgraph: SubgraphResolver,
): Record<string, unknown> {
  const attrs: Record<string, unknown> = {};
  const schema2 = OPTIONS_2[operator.readNumber(OPERATOR.options2Type, "uint8")];
  const schema = schema2 ?? OPTIONS[operator.readNumber(OPERATOR.optionsType, "uint8")];
  const table = schema && operator.readTable(schema2 ? OPERATOR.options2 : OPERATOR.options);
  if (!table) return attrs;
  Object.entries(schema).forEach(([name, read], field) => {
    if (read && name in declared) attrs[name] = read(table, field, getSubgraph);
  });
  return attrs;
}
