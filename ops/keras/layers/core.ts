/** Core, activation and regularization layers: https://keras.io/api/layers/core_layers/ */

import {
  attributeKind,
  type AttributeValues,
  bool,
  count,
  type Dim,
  type DimLike,
  dtype,
  type InferenceContext,
  isInteger,
  optional,
  Shape,
  size,
  string,
} from "../../../lib/rule/mod.ts";
import { axisList, oneOrMore } from "../../common/builders/list_attributes.ts";
import { renameOp } from "../../common/builders/standard_rules.ts";
import { ZERO } from "../../common/nn/window.ts";
import { equation } from "../../common/shape/einsum.ts";
import { requireIndices } from "../../common/shape/gather.ts";
import { matmul } from "../../common/shape/matmul.ts";
import { setOutputType } from "../shared/dtypes.ts";
import {
  countIf,
  countPositions,
  defineLayer,
  defineSameShapeLayer,
  LAYER,
  readBuiltDim,
} from "../shared/layer.ts";
import { createWeightHooks, KERNEL, type KernelWeights } from "../shared/quantization.ts";

const DENSE = { ...KERNEL, units: count(), use_bias: bool(true) };

export const Dense = defineLayer({
  name: "Dense",
  attrs: DENSE,
  infer: (c, { units }) => c.setOutput(0, c.replaceDim(c.withRankAtLeast(c.input(0), 2), -1, units)),
  cost: (c, attrs) => countPositions(c, c.input(0))?.mul(readBuiltDim(c, attrs, -1)).mul(attrs.units),
  ...createWeightHooks<typeof DENSE>((c, attrs) => {
    const { units, use_bias, lora_rank } = attrs, rows = readBuiltDim(c, attrs, -1);
    return {
      rows,
      columns: units,
      unquantized: lora_rank.mul(rows.add(units)).add(countIf(use_bias, units)),
    };
  }),
  example: { inputs: { inputs: ["N", "T", "C"] }, attrs: { units: "U" } },
});
export const TernaryDense = renameOp("TernaryDense", Dense);

const nullableSize = attributeKind<Dim | null, DimLike | null>(
  "a size or null",
  (given, declare) => given === null ? null : size().read(given, declare),
);
const EINSUM = {
  ...KERNEL,
  equation: equation(),
  output_shape: oneOrMore(nullableSize())(),
  bias_axes: string(""),
};

/** The dimension of each label of an `EinsumDense`, and the axes of its ellipsis. */
function resolveEinsumLabels(
  c: InferenceContext,
  attrs: AttributeValues<typeof EINSUM>,
): { getDims: (labels: readonly string[]) => Dim[]; ellipsis: Shape } {
  const { operands: [input = [], kernel = []], result } = attrs.equation, dims = new Map<string, Dim>();
  const start = input.indexOf("..."), isLeading = start === 0;
  const shape = start < 0
    ? c.withRank(c.input(0), input.length)
    : c.withRankAtLeast(c.input(0), input.length - 1);
  // `output_shape` omits the batch axis, and the axes of a leading ellipsis.
  const outputLabels = result.filter((label) => label !== "...");
  outputLabels.forEach((label, i) => {
    const given = attrs.output_shape[isLeading ? i + attrs.output_shape.length - outputLabels.length : i - 1];
    if (given) dims.set(label, given);
  });
  input.forEach((label, i) => {
    const axis = isLeading ? i - input.length : i;
    if (i !== start) {
      dims.set(label, kernel.includes(label) ? readBuiltDim(c, attrs, axis) : c.dim(shape, axis));
    }
  });
  const getDim = (label: string): Dim =>
    dims.get(label) ?? c.fail(`output_shape gives no size for the label ${label}`);
  return {
    getDims: (labels) => labels.filter((label) => label !== "...").map(getDim),
    ellipsis: start < 0 ? Shape.SCALAR : c.subshape(shape, start, start + 1 - input.length || undefined),
  };
}

export const EinsumDense = defineLayer({
  name: "EinsumDense",
  attrs: EINSUM,
  infer(c, attrs) {
    const { getDims, ellipsis } = resolveEinsumLabels(c, attrs), { result } = attrs.equation;
    c.setOutput(0, c.concatenate(...result.map((label) => label === "..." ? ellipsis : getDims([label]))));
  },
  cost(c, attrs) {
    const { getDims, ellipsis } = resolveEinsumLabels(c, attrs);
    return ellipsis.dims &&
      c.numElements([...ellipsis.dims, ...getDims([...new Set(attrs.equation.operands.flat())])]);
  },
  ...createWeightHooks<typeof EINSUM>((c, attrs) => {
    const { getDims } = resolveEinsumLabels(c, attrs),
      { operands: [input = [], kernel = []], result } = attrs.equation;
    const multiply = (labels: readonly string[]): Dim => c.numElements(getDims(labels));
    const factors = attrs.lora_rank.mul(multiply(kernel.slice(0, -1)).add(multiply(kernel.slice(-1))));
    return {
      rows: multiply(kernel.filter((label) => !result.includes(label))),
      columns: multiply(kernel.filter((label) => result.includes(label))),
      batch: multiply(kernel.filter((label) => input.includes(label) && result.includes(label))),
      unquantized: factors.add(countIf(attrs.bias_axes !== "", multiply([...attrs.bias_axes]))),
    };
  }),
  example: {
    inputs: { inputs: ["N", "T", "C"] },
    attrs: { equation: "abc,cde->abde", output_shape: [null, "h", "d"] },
  },
});

const EMBEDDING = { ...KERNEL, input_dim: count(), output_dim: count() };
const EMBEDDING_EXAMPLE = {
  inputs: { inputs: { shape: ["N", "T"], dtype: "int32" } },
  attrs: { input_dim: "V", output_dim: "D" },
};

function setEmbedded(c: InferenceContext, attrs: AttributeValues<typeof EMBEDDING>): void {
  if (isInteger(c.dtype(0))) requireIndices(c, 0, attrs.input_dim, "signed");
  c.setOutput(0, c.concatenate(c.input(0), [attrs.output_dim]));
}

function countEmbeddingWeights(attrs: AttributeValues<typeof EMBEDDING>, tableCount = 1): KernelWeights {
  const { input_dim, output_dim, lora_rank } = attrs;
  return {
    rows: output_dim,
    columns: input_dim,
    unquantized: lora_rank.mul(input_dim.add(output_dim)),
    tableCount,
  };
}

export const Embedding = defineLayer({
  name: "Embedding",
  attrs: EMBEDDING,
  infer: setEmbedded,
  ...createWeightHooks<typeof EMBEDDING>((_, attrs) => countEmbeddingWeights(attrs)),
  example: EMBEDDING_EXAMPLE,
});

const REVERSIBLE = {
  ...EMBEDDING,
  tie_weights: bool(true),
  reverse: bool(false),
  reverse_dtype: optional(dtype()),
};

/** With `reverse`, it projects hidden states to the vocabulary. */
export const ReversibleEmbedding = defineLayer({
  name: "ReversibleEmbedding",
  attrs: REVERSIBLE,
  infer(c, attrs) {
    if (!attrs.reverse) setEmbedded(c, attrs);
    else c.setOutput(0, matmul(c, c.input(0), c.matrix(attrs.output_dim, attrs.input_dim)));
    setOutputType(c, attrs.reverse && attrs.reverse_dtype || attrs.dtype);
  },
  cost: (c, { reverse, input_dim }) =>
    reverse ? c.input(0).dims && c.numElements(c.input(0)).mul(input_dim) : ZERO,
  ...createWeightHooks<typeof REVERSIBLE>((_, attrs) =>
    countEmbeddingWeights(attrs, attrs.tie_weights ? 1 : 2)
  ),
  example: EMBEDDING_EXAMPLE,
}, "none");

/** A leaky ReLU with one slope for each element of a sample, except along `shared_axes`. */
export const PReLU = defineLayer({
  name: "PReLU",
  attrs: { ...LAYER, shared_axes: axisList([]) },
  infer: (c) => c.setOutput(0, c.input(0)),
  parameters(c, attrs) {
    const axes = c.input(0).dims?.keys().filter((axis) => axis > 0 && !attrs.shared_axes.includes(axis));
    return axes && c.numElements(axes.map((axis) => readBuiltDim(c, attrs, axis)).toArray());
  },
});

/** Forwards each of its inputs. */
export const Identity = defineLayer({
  name: "Identity",
  attrs: LAYER,
  infer: (c) => c.inputs.forEach((_, index) => c.forward(index, index)),
});

export const Activation = defineSameShapeLayer("Activation");
export const ELU = defineSameShapeLayer("ELU");
export const LeakyReLU = defineSameShapeLayer("LeakyReLU");
export const ReLU = defineSameShapeLayer("ReLU");
export const ThresholdedReLU = defineSameShapeLayer("ThresholdedReLU");
export const Softmax = defineSameShapeLayer("Softmax");
export const Masking = defineSameShapeLayer("Masking");
export const ActivityRegularization = defineSameShapeLayer("ActivityRegularization");
export const AlphaDropout = defineSameShapeLayer("AlphaDropout");
export const Dropout = defineSameShapeLayer("Dropout");
export const GaussianDropout = defineSameShapeLayer("GaussianDropout");
export const GaussianNoise = defineSameShapeLayer("GaussianNoise");
export const SpatialDropout1D = defineSameShapeLayer("SpatialDropout1D", "floats", 3);
export const SpatialDropout2D = defineSameShapeLayer("SpatialDropout2D", "floats", 4);
export const SpatialDropout3D = defineSameShapeLayer("SpatialDropout3D", "floats", 5);
