import assert from "node:assert/strict";
import { Graph, infer } from "../../../mod.ts";
import * as openvino from "../../../ops/openvino/mod.ts";
import { registry } from "../../../ops/mod.ts";
import { testRules } from "../layout_table.ts";

/** The ops of opsets 1 to 17, from OpenVINO's `opset*_tbl.hpp`, except Parameter and Result. */
const PUBLISHED = `
  Abs Acos Acosh AdaptiveAvgPool AdaptiveMaxPool Add Asin Asinh Assign Atan Atanh AvgPool BGRtoNV12
  BatchNormInference BatchToSpace BinaryConvolution BitwiseAnd BitwiseLeftShift BitwiseNot BitwiseOr
  BitwiseRightShift BitwiseXor Broadcast Bucketize CTCGreedyDecoder CTCGreedyDecoderSeqLen CTCLoss
  Ceiling Clamp Col2Im Concat Constant Convert ConvertLike ConvertPromoteTypes Convolution ConvolutionBackpropData
  Cos Cosh CumSum DFT DeformableConvolution DeformablePSROIPooling DepthToSpace DetectionOutput Divide
  Einsum Elu EmbeddingBagOffsets EmbeddingBagOffsetsSum EmbeddingBagPacked EmbeddingBagPackedSum
  EmbeddingSegmentsSum Equal Erf ErfInv Exp ExperimentalDetectronDetectionOutput
  ExperimentalDetectronGenerateProposalsSingleImage ExperimentalDetectronPriorGridGenerator
  ExperimentalDetectronROIFeatureExtractor ExperimentalDetectronTopKROIs ExtractImagePatches Eye
  FakeConvert FakeQuantize Floor FloorMod GRN GRUCell GRUSequence Gather GatherElements GatherND
  GatherTree Gelu GenerateProposals Greater GreaterEqual GridSample GroupConvolution
  GroupConvolutionBackpropData GroupNormalization GroupedMatMul HSigmoid HSwish HardSigmoid Histc
  I420toBGR I420toRGB IDFT IRDFT ISTFT Identity If Interpolate Inverse IsFinite IsInf IsNaN LRN LSTMCell
  LSTMSequence Less LessEqual Log LogSoftmax LogicalAnd LogicalNot LogicalOr LogicalXor Loop MVN MatMul
  MatrixNms MaxPool Maximum Minimum Mish Mod MulticlassNms Multinomial Multiply NMSRotated NV12toBGR
  NV12toRGB Negative NonMaxSuppression NonZero NormalizeL2 NotEqual OneHot PRelu PSROIPooling Pad Power
  PriorBox PriorBoxClustered Proposal QSAPrepare RDFT RGBtoNV12 RNNCell RNNSequence ROIAlign
  ROIAlignRotated ROIPooling RandomUniform Range ReadValue ReduceL1 ReduceL2 ReduceLogicalAnd
  ReduceLogicalOr ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum RegionYolo Relu ReorgYolo Reshape
  Reverse ReverseSequence Roll Round STFT ScaledDotProductAttention ScatterElementsUpdate ScatterNDUpdate
  ScatterUpdate SearchSorted SegmentMax Select Selu ShapeOf ShuffleChannels Sigmoid Sign Sin Sinh Slice
  SliceScatter SoftPlus SoftSign Softmax SpaceToBatch SpaceToDepth SparseAttention SparseAttentionIndexer
  SparseFillEmptyRows Split Sqrt SquaredDifference Squeeze StridedSlice StringTensorPack
  StringTensorUnpack Subtract Swish Tan Tanh TensorIterator Tile TopK Transpose Unique Unsqueeze
  VariadicSplit Xor`;

Deno.test("every op of OpenVINO's opsets has a shape function", () => {
  assert.deepEqual(
    PUBLISHED.trim().split(/\s+/).filter((name) => !registry.find("openvino", name)?.infer),
    [],
  );
});

const pool = { kernel: [2], strides: [2], pads_begin: [1], pads_end: [1] },
  scales = { shape_calculation_mode: "scales" };

testRules("OpenVINO", openvino, {
  Convert: [[["int32[1] = H"], { destination_type: "i64" }, "int64[1] = H"]],
  Squeeze: [[["[N, 3]", "[2] = 0, 1"], { allow_axis_skip: false }, "[3]"]],
  ConvertLike: [[["int32[1] = H", "int64[]"], {}, "int64[1] = H"]],
  ConvertPromoteTypes: [
    [["uint8[N]", "int8[2]"], {}, ["int16[N]", "int16[2]"]],
    [["int64[]", "int8[2]"], { pytorch_scalar_promotion: true }, ["int8[]", "int8[2]"]],
  ],
  Clamp: [[["int64[1] = H"], { min: 2.5, max: 1e30 }, "int64[1] = max(H, 3)"]],
  FakeQuantize: [[["[N, 3]", "[1, 3]", "[1, 3]", "[]", "[]"], {}, "[N, 3]"], [
    ["[N, 3]", "[2]", "[]", "[]", "[]"],
    {},
    /match/,
  ]],
  "MaxPool AvgPool": [
    [["[N, C, 5]"], pool, "[N, C, 3]"],
    [["[N, C, 5]"], { ...pool, rounding_type: "ceil" }, "[N, C, 4]"],
    [["[N, C, 5]"], { ...pool, rounding_type: "ceil_torch" }, "[N, C, 3]"],
    [["[N, C, 1]"], { kernel: [2], strides: [2], rounding_type: "ceil" }, /window/],
  ],
  GroupConvolution: [[["[N, 4, H]", "[2, 3, 2, 3]"], {}, "[N, 6, H - 2]"], [
    ["[N, 6, H]", "[2, 3, 2, 3]"],
    {},
    /channels/,
  ]],
  GroupConvolutionBackpropData: [[["[N, 4, H]", "[2, 2, 3, 2]"], { strides: [2] }, "[N, 6, 2H]"]],
  Interpolate: [
    [["[N, H]", "float32[1] = 0.5", "[1] = 1"], scales, "[N, floor(H/2)]"],
    [["[N, 10]", "float32[1] = 0.7", "[1] = 1"], scales, "[N, 7]"],
    [["[N, H]", "[1] = K", "[1] = 1"], {}, "[N, K]"],
  ],
  GRUSequence: [
    [
      ["[N, T, 3]", "[N, 1, 5]", "[N]", "[1, 15, 3]", "[1, 15, 5]", "[1, 20]"],
      { linear_before_reset: true },
      ["[N, 1, T, 5]", "[N, 1, 5]"],
    ],
    [["[N, T, 3]", "[N, 1, 5]", "[N]", "[1, 15, 3]", "[1, 15, 5]", "[1, 20]"], {}, /B must match/],
  ],
  ScaledDotProductAttention: [
    [["[N, 2, L, 4]", "[1, 2, S, 4]", "[1, 2, S, 6]", "[L, S]"], {}, "[N, 2, L, 6]"],
    [["[N, 3, 4]", "[N, 5, 4]", "[N, 5, 6]", "[3, 4]"], {}, /match/],
  ],
  IRDFT: [[["[N, T, 2]", "[1] = -1"], {}, "[N, 2T - 2]"], [
    ["[N, T, 2]", "[1] = 1", "[1] = 7"],
    {},
    "[N, 7]",
  ]],
  SpaceToBatch: [[["[N, 5]", "[2] = 1, 2", "[2] = 0, 1", "[2] = 0, 0"], {}, "[2N, 3]"]],
  ScatterUpdate: [[["[3] = A, B, C", "[] = 1", "[] = D", "[] = 0"], {}, "[3] = A, D, C"]],
  PriorBox: [[
    ["[2] = H, W", "[2]"],
    { min_size: [2], max_size: [4], aspect_ratio: [2], flip: true },
    "[2, 16*H*W]",
  ]],
  DetectionOutput: [[["[N, 8]", "[N, 6]", "[1, 2, 8]"], { normalized: true, top_k: 5 }, "[1, 1, 15N, 7]"]],
  NV12toRGB: [[["[N, 6, 4, 1]"], {}, "[N, 4, 4, 3]"], [["[N, 5, 4, 1]"], {}, /multiple of 3/]],
});

Deno.test("a bound at the limit of float32 keeps the formula of a dimension", () => {
  const graph = new Graph(), x = graph.input("x", ["H"]);
  const createScalar = (value) => graph.constant(value, { dtype: "float32" });
  const shape = graph.add(openvino.ShapeOf, [x]);
  const length = graph.add(openvino.Convert, [shape], { destination_type: "f32" });
  const clipped = graph.add(openvino.Minimum, [createScalar(3.4028234663852886e38), length]);
  const doubled = graph.add(openvino.Add, [clipped, length]);
  const target = graph.add(openvino.Convert, [doubled], { destination_type: "i64" });
  const y = graph.add(openvino.Broadcast, [createScalar(0), target]);
  assert.equal(infer(graph).of(y).toString(String), "[2*H]");
});
