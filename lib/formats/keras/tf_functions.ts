/** The TensorFlow functions that Keras 2 wraps in a `TFOpLambda` or a `SlicingOpLambda`, and the op for each. */

import { indexByNames } from "../../base/mod.ts";
import { asList, asString } from "../shared/json.ts";

/** An op, and the function's parameters in the syntax of `KERAS_SIGNATURES`. */
export interface TfFunction {
  readonly domain: string;
  readonly opName: string;
  /** `name=JSON` has a default. For a `tf` op, only `...name` is several inputs; other lists are packed into one. */
  readonly signature: string;
  /** Maps the function's attributes to the op's. */
  readonly mapAttributes?: (attrs: Record<string, unknown>) => Record<string, unknown>;
}

/** In `op`, `tf.` selects that domain, and `*` is the function's name in PascalCase, without any `reduce_`. */
type Row = readonly [op: string, signature: string, mapAttributes?: TfFunction["mapAttributes"]];

const REDUCTION = "input_tensor @axis @keepdims";

/** A `ksize` or `strides` of more than two entries includes the batch and channel axes. */
function readPoolAttributes(
  { ksize, strides, padding, data_format }: Record<string, unknown>,
): Record<string, unknown> {
  const isChannelsFirst = asString(data_format).startsWith("NC");
  const getSpatial = (value: unknown): unknown =>
    asList(value).length > 2 ? asList(value).slice(...isChannelsFirst ? [2] : [1, -1]) : value;
  return {
    pool_size: getSpatial(ksize),
    strides: getSpatial(strides ?? 1),
    padding: asString(padding).toLowerCase(),
    data_format: isChannelsFirst ? "channels_first" : "channels_last",
  };
}

/** Functions are named without their module. The `keras.ops` functions accept Python scalars and `axis=None`. */
const ROWS: Readonly<Record<string, Row>> = {
  "add subtract maximum minimum": ["*", "x y"],
  "multiply multiply_no_nan": ["Multiply", "x y"],
  "truediv divide realdiv divide_no_nan": ["TrueDivide", "x y"],
  "floordiv floor_div": ["FloorDivide", "x y"],
  "floormod mod": ["Mod", "x y"],
  pow: ["Power", "x y"],
  squared_difference: ["tf.SquaredDifference", "x y"],
  atan2: ["Arctan2", "y x"],
  "equal not_equal greater greater_equal less less_equal": ["*", "x y"],
  eq: ["Equal", "self other"],
  ne: ["NotEqual", "self other"],
  "logical_and logical_or logical_xor": ["*", "x y"],
  "logical_not negative abs": ["*", "x"],
  "is_nan is_inf is_finite": ["Isfinite", "x"],
  "floor ceil round sqrt": ["tf.*", "x"],
  "identity stop_gradient convert_to_tensor ensure_shape": ["tf.Identity", "input"],
  where: ["Where", "condition x y"],
  add_n: ["tf.AddN", "...inputs"],
  bias_add: ["tf.BiasAdd", "value bias @data_format"],
  cast: ["Cast", "x @dtype"],
  "zeros_like ones_like": ["*", "input @dtype"],
  "zeros ones": ["tf.Empty", 'shape @dtype="float32"'],
  fill: ["tf.Fill", "dims value"],
  range: ["Arange", "start limit delta @dtype"],
  "shape size": ["tf.*", "input @out_type"],
  rank: ["tf.Rank", "input"],
  "reduce_sum reduce_prod reduce_mean reduce_std reduce_logsumexp reduce_any reduce_all": ["*", REDUCTION],
  "reduce_max reduce_min": ["Nanmax", REDUCTION],
  reduce_variance: ["Var", REDUCTION],
  norm: ["Norm", "tensor @ord @axis @keepdims"],
  moments: ["Moments", "x @axes @shift @keepdims"],
  argmax: ["tf.ArgMax", "input axis=0 @output_type"],
  argmin: ["tf.ArgMin", "input axis=0 @output_type"],
  argsort: ["Argsort", "values @axis=-1"],
  top_k: ["tf.TopKV2", "input k=1"],
  cumsum: ["Cumsum", "x @axis=0"],
  reshape: ["tf.Reshape", "tensor shape"],
  broadcast_to: ["tf.BroadcastTo", "input shape"],
  expand_dims: ["ExpandDims", "input @axis"],
  squeeze: ["Squeeze", "input @axis"],
  transpose: ["Transpose", "a @perm", ({ perm }) => ({ axes: perm })],
  matrix_transpose: ["Swapaxes", "a @axis1=-1 @axis2=-2"],
  concat: ["tf.ConcatV2", "...values axis"],
  stack: ["tf.Pack", "...values @axis"],
  unstack: ["Unstack", "value @num @axis"],
  tile: ["tf.Tile", "input multiples"],
  repeat: ["Repeat", "input @repeats @axis"],
  slice: ["tf.Slice", "input_ begin size"],
  getitem: ["GetItem", "tensor @slice_spec", ({ slice_spec }) => ({ key: slice_spec })],
  gather: ["tf.GatherV2", "params indices axis=0 @batch_dims"],
  gather_nd: ["tf.GatherNd", "params indices"],
  one_hot: ["OneHot", "indices @depth @axis @dtype", (attrs) => ({ ...attrs, num_classes: attrs.depth })],
  matmul: ["tf.BatchMatMulV2", "a b", (attrs) => ({
    adj_x: attrs.transpose_a || attrs.adjoint_a,
    adj_y: attrs.transpose_b || attrs.adjoint_b,
  })],
  tensordot: ["Tensordot", "a b @axes"],
  resize: ["Resize", "images size"],
  "max_pool1d max_pool2d": ["MaxPool", "input", readPoolAttributes],
  "avg_pool1d avg_pool2d": ["AveragePool", "input", readPoolAttributes],
  "depth_to_space space_to_depth": ["tf.*", "input @block_size @data_format"],
  extract_patches: ["tf.ExtractImagePatches", "images", (attrs) => ({ ...attrs, ksizes: attrs.sizes })],
};

/** The functions whose result has the shape and the type of their first argument. */
const SAME_SHAPE = new Set(
  ("relu relu6 leaky_relu elu selu gelu silu swish sigmoid log_sigmoid softplus softsign softmax log_softmax tanh " +
    "exp expm1 log log1p rsqrt square reciprocal sign sin cos tan sinh cosh asin acos atan asinh acosh atanh erf " +
    "l2_normalize clip_by_value clip_by_norm dropout roll reverse sort band_part cumprod flip_left_right flip_up_down " +
    "per_image_standardization local_response_normalization").split(" "),
);

const ROW_BY_NAME = indexByNames(Object.entries(ROWS));

/** The row for calls whose op depends on an argument; null if no op has their meaning. */
function selectRow(name: string, kwargs: Readonly<Record<string, unknown>>): Row | null | undefined {
  switch (name) {
    case "split": {
      const parts = kwargs.num_or_size_splits;
      return typeof parts === "number"
        ? ["Split", "value @num_or_size_splits @axis", ({ axis }) => ({ axis, indices_or_sections: parts })]
        : ["tf.SplitV", "value num_or_size_splits axis=0", () => ({ num_split: asList(parts).length })];
    }
    case "pad": {
      const mode = String(kwargs.mode ?? "CONSTANT").toUpperCase();
      return [mode === "CONSTANT" ? "tf.Pad" : "tf.MirrorPad", "tensor paddings", () => ({ mode })];
    }
    case "resize":
      return kwargs.preserve_aspect_ratio ? null : undefined;
    case "gather":
      return kwargs.batch_dims
        ? ["tf.GatherV2", `params indices axis=${Number(kwargs.batch_dims) || 0} @batch_dims`]
        : undefined;
    case "max_pool2d":
      return Array.isArray(kwargs.padding) ? null : undefined;
    case "one_hot":
      return typeof kwargs.depth === "number" && (kwargs.on_value ?? null) === null ? undefined : null;
    case "gather_nd":
      return kwargs.batch_dims ? null : undefined;
    case "where":
      return (kwargs.x ?? null) === null ? ["tf.Where", "condition"] : undefined;
  }
}

/** The op for a call of the function at `path`, such as `math.multiply`; undefined if it is unsupported. */
export function findTfFunction(
  path: string,
  kwargs: Readonly<Record<string, unknown>>,
): TfFunction | undefined {
  // Other modules, such as `sparse` and `strings`, reuse these names with other meanings.
  const name = path.match(/^(?:compat\.v[12]\.)?(?:(?:math|nn|linalg|image|__operators__)\.)?(\w+)$/)?.[1] ??
    "";
  if (SAME_SHAPE.has(name)) return { domain: "keras.ops", opName: "Copy", signature: "x" };
  const selected = selectRow(name, kwargs), row = selected === undefined ? ROW_BY_NAME.get(name) : selected;
  if (!row) return undefined;
  const [op, signature, mapAttributes] = row;
  const pascalCase = name.replace(/(?:^reduce_|^|_)(.)/g, (_, letter) => letter.toUpperCase());
  const opName = op.replace("tf.", "").replace("*", pascalCase);
  return { domain: op.startsWith("tf.") ? "tf" : "keras.ops", opName, signature, mapAttributes };
}
