/** Ops that move elements: https://www.tensorflow.org/mlir/tfl_ops */

import { bool, count, defineOp, Dim, type InferenceContext, int, ints, type Op } from "../../lib/rule/mod.ts";
import { renameOp, renameOpAndAttributes } from "../common/builders/standard_rules.ts";
import { concat, stack } from "../common/shape/concat.ts";
import { expectInput } from "../common/shape/constraints.ts";
import { gather } from "../common/shape/gather.ts";
import { requireDimAtMost } from "../common/shape/input_axes.ts";
import { readVectorLength } from "../common/shape/operands.ts";
import { PLAIN_ZEROS, setReshaped } from "../common/shape/reshape.ts";
import { readSubscripts, stridedSlice, type Subscripts } from "../common/shape/strided_slice.ts";
import * as concatSplit from "../tf/layout/concat_split.ts";
import { GatherNd } from "../tf/layout/gather.ts";
import * as reshapes from "../tf/layout/reshape.ts";
import { ScatterNd } from "../tf/layout/scatter.ts";
import * as slices from "../tf/layout/slice.ts";
import * as blocks from "../tf/layout/space_to_depth.ts";
import * as reorders from "../tf/layout/transpose_tile.ts";
import { MatrixDiag, MatrixSetDiag } from "../tf/math/diagonal.ts";
import { SparseToDense } from "../tf/sparse/layout.ts";

// These have the meaning of TensorFlow's ops.
export const PACK = renameOp("PACK", concatSplit.Pack);
export const UNPACK = renameOp("UNPACK", concatSplit.Unpack);
export const GATHER_ND = renameOp("GATHER_ND", GatherNd);
export const SCATTER_ND = renameOp("SCATTER_ND", ScatterNd);
export const SPARSE_TO_DENSE = renameOp("SPARSE_TO_DENSE", SparseToDense);
export const RANK = renameOp("RANK", reshapes.Rank);
export const SQUEEZE = renameOp("SQUEEZE", reshapes.Squeeze);
export const EXPAND_DIMS = renameOp("EXPAND_DIMS", reshapes.ExpandDims);
export const SLICE = renameOp("SLICE", slices.Slice);
export const PAD = renameOp("PAD", slices.Pad);
export const PADV2 = renameOp("PADV2", slices.Pad);
export const MIRROR_PAD = renameOp("MIRROR_PAD", slices.MirrorPad);
export const SPACE_TO_BATCH_ND = renameOp("SPACE_TO_BATCH_ND", blocks.SpaceToBatchND);
export const BATCH_TO_SPACE_ND = renameOp("BATCH_TO_SPACE_ND", blocks.BatchToSpaceND);
export const TRANSPOSE = renameOp("TRANSPOSE", reorders.Transpose);
export const TILE = renameOp("TILE", reorders.Tile);
export const BROADCAST_TO = renameOp("BROADCAST_TO", reorders.BroadcastTo);
export const REVERSE_V2 = renameOp("REVERSE_V2", reorders.ReverseV2);
export const MATRIX_DIAG = renameOp("MATRIX_DIAG", MatrixDiag);
export const MATRIX_SET_DIAG = renameOp("MATRIX_SET_DIAG", MatrixSetDiag);

/** Reverses the start of each sequence of a batch. The kernel does not check all lengths against the input. */
export const REVERSE_SEQUENCE = defineOp({
  name: "REVERSE_SEQUENCE",
  attrs: reorders.ReverseSequence.attrs,
  infer(c, { seq_dim, batch_dim }) {
    if (seq_dim === batch_dim) c.fail(`seq_dim must differ from batch_dim, but both are ${seq_dim}`);
    const input = c.withRankAtLeast(c.input(0), seq_dim + 1);
    expectInput(c, 1, [c.dim(input, batch_dim)], "each sequence must have a length");
    c.setOutput(0, input);
  },
});

export const SHAPE = renameOpAndAttributes("SHAPE", reshapes.Shape, { out_type: "output_dtype" });

/** The same elements in the shape that input 1 holds if it is a vector, else in `new_shape`. */
export const RESHAPE = defineOp({
  name: "RESHAPE",
  attrs: { new_shape: ints([]) },
  infer(c, { new_shape }) {
    if (c.hasInput(1) && (c.input(1).rank ?? 1) === 1) return setReshaped(c, c.dims(1), PLAIN_ZEROS);
    // Old converters wrote a scalar's shape as [0].
    const isScalar = new_shape.length === 1 && new_shape[0] === 0;
    setReshaped(c, isScalar ? [] : new_shape.map((size) => Dim.of(size)), PLAIN_ZEROS);
  },
  example: { inputs: { input: ["N", "H", "W", "C"], shape: { values: ["N", -1] } } },
});

/** Concatenates its inputs. Scalars give a vector. */
export const CONCATENATION = defineOp({
  name: "CONCATENATION",
  attrs: { axis: int(0) },
  infer: (c, { axis }) =>
    axis === 0 && c.inputShapes().every(({ rank }) => rank === 0) ? stack(c, 0) : concat(c, axis, 0),
  example: { inputs: { a: ["N", "A"], b: ["N", "B"] }, attrs: { axis: 1 } },
});

const SPLIT_ATTRS = { num_splits: int() };

const defineSplitOp = (name: string, op: typeof concatSplit.Split): Op<typeof SPLIT_ATTRS> =>
  defineOp({
    name,
    attrs: SPLIT_ATTRS,
    outputs: ({ num_splits }) => num_splits,
    infer(c, { num_splits }) {
      if (num_splits !== c.outputs.length) {
        c.fail(`num_splits must equal the ${c.outputs.length} outputs, but is ${num_splits}`);
      }
      op.infer!(c, { num_split: num_splits });
    },
    example: { inputs: op.example!.inputs, attrs: { num_splits: 2 } },
  });

export const SPLIT = defineSplitOp("SPLIT", concatSplit.Split);
export const SPLIT_V = defineSplitOp("SPLIT_V", concatSplit.SplitV);

export const GATHER = defineOp({
  name: "GATHER",
  attrs: { axis: int(0), batch_dims: int(0) },
  infer: (c, { axis, batch_dims }) => gather(c, { axis, batchAxes: batch_dims, range: "positive" }),
  example: { inputs: { params: ["V", "D"], indices: { shape: ["N", "T"], dtype: "int32" } } },
});

/** Sets output 0 to a slice whose ends are lengths. The kernel does not clamp them to the input. */
function setOffsetSlice(c: InferenceContext, subscripts: Subscripts): void {
  const input = c.input(0);
  if (!subscripts || subscripts.some(({ kind }) => kind === "ellipsis" || kind === "newAxis")) {
    return c.setOutput(0, c.unknownShape());
  }
  const lengths = subscripts.flatMap((entry, i) => {
    if (entry.kind !== "range") return [];
    const extent = c.dims(2)?.[i], stride = entry.stride?.value;
    return extent && stride
      ? c.max(extent.mul(Math.sign(stride)).ceilDiv(Math.abs(stride)), 0)
      : c.unknownDim();
  });
  const rest = c.subshape(c.withRankAtLeast(input, subscripts.length), subscripts.length);
  c.setOutput(0, c.concatenate(lengths, rest));
  if (input.rank !== 1) return;
  c.setValues(0, ([length = 1]) => {
    const values = c.values(0), begin = c.number(1), stride = c.number(3);
    if (!values || begin === undefined || !stride) return undefined;
    return Array.from({ length }, (_, i) => values[(begin < 0 ? begin + values.length : begin) + i * stride]);
  });
}

/** NumPy's indexing, with TensorFlow's masks. With `offset`, input 2 holds each end relative to its begin. */
export const STRIDED_SLICE = defineOp({
  name: "STRIDED_SLICE",
  attrs: { ...slices.StridedSlice.attrs, offset: bool(false) },
  infer(c, attrs) {
    const { hasValues, details: { valueRange } } = c.info(0);
    const isSet = (mask: Exclude<keyof typeof attrs, "offset">, bit: number): boolean =>
      bit < 32 && (attrs[mask] >> bit & 1) === 1;
    // The kernel accepts an index that is out of range, so the index matters only for folding.
    const subscripts = readSubscripts(c, { begin: 1, end: 2, strides: 3, isSet })?.map((entry) =>
      entry.kind === "index" && !hasValues && !valueRange ? { ...entry, index: undefined } : entry
    );
    if (attrs.offset) setOffsetSlice(c, subscripts);
    else stridedSlice(c, subscripts);
  },
  example: { inputs: slices.StridedSlice.example!.inputs },
});

const BLOCK_ATTRS = { block_size: count() };

const defineDepthOp = (name: string, op: typeof blocks.DepthToSpace): Op<typeof BLOCK_ATTRS> =>
  defineOp({
    name,
    attrs: BLOCK_ATTRS,
    infer: (c, { block_size }) => op.infer!(c, { block_size, data_format: "NHWC" }),
    example: { inputs: op.example!.inputs, attrs: { block_size: "b" } },
  });

export const DEPTH_TO_SPACE = defineDepthOp("DEPTH_TO_SPACE", blocks.DepthToSpace);
export const SPACE_TO_DEPTH = defineDepthOp("SPACE_TO_DEPTH", blocks.SpaceToDepth);

/** Sets output 0 to input 0, in which input 1 must fit. */
function setUpdated(c: InferenceContext): void {
  const { dims } = c.input(0);
  if (dims) c.withRank(c.input(1), dims.length);
  dims?.forEach((size, axis) => requireDimAtMost(c, 1, axis, size, "the update must fit in the operand"));
  c.setOutput(0, c.input(0));
}

/** Input 0 with input 1 written at the start indices in input 2. */
export const DYNAMIC_UPDATE_SLICE = defineOp({
  name: "DYNAMIC_UPDATE_SLICE",
  infer(c) {
    expectInput(c, 2, [c.input(0).rank ?? readVectorLength(c, 2)], "each axis must have a start index");
    setUpdated(c);
  },
  example: { inputs: { operand: ["N", "L"], update: ["N", "T"], start_indices: { values: [0, "p"] } } },
});

/** `DYNAMIC_UPDATE_SLICE` with a scalar input for each start index. */
export const STABLEHLO_DYNAMIC_UPDATE_SLICE = defineOp({
  name: "STABLEHLO_DYNAMIC_UPDATE_SLICE",
  infer: setUpdated,
  example: { inputs: { operand: ["L"], update: ["T"], start_index: { values: "p" } } },
});
