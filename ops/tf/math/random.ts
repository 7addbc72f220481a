/** Random tensors: https://www.tensorflow.org/api_docs/python/tf/raw_ops */

import {
  type Attribute,
  defineOp,
  type DType,
  dtype,
  type InferenceContext,
  type Op,
  optional,
  type Shape,
} from "../../../lib/rule/mod.ts";
import { defineSameShapeOp } from "../../common/builders/elementwise.ts";
import { expectInput } from "../../common/shape/constraints.ts";
import { readScalarDim } from "../shared/operands.ts";
import { readShapeVector } from "../../common/shape/operands.ts";
import { defineScalarOp } from "../shared/builders.ts";

const readShape = (c: InferenceContext): Shape => readShapeVector(c, 0);

const requireSeed = (c: InferenceContext, i: number): void =>
  expectInput(c, i, [2], "a seed must be two integers");

const readPerParameterShape = (c: InferenceContext): Shape => c.concatenate(readShape(c), c.input(1));

const SAMPLES = { dtype: optional(dtype()) };
const EXAMPLE = { inputs: { shape: { values: ["N", "C"] } } };

/** Samples in the shape that input 0 holds. Their type is `dtype`, else that of input `type`, else `type`. */
const defineRandomOp = (
  name: string,
  type: DType | number = "float32",
  computeShape = readShape,
): Op<typeof SAMPLES> =>
  defineOp({
    name,
    attrs: SAMPLES,
    example: typeof type === "string" && computeShape !== readPerParameterShape ? EXAMPLE : undefined,
    infer: (c, { dtype }) =>
      c.setOutput(0, computeShape(c), dtype ?? (typeof type === "number" ? c.dtype(type) ?? null : type)),
  });

/** As `defineRandomOp`, with a seed in input 1. */
const defineSeededOp = (name: string, type?: DType | number): Op<typeof SAMPLES> =>
  defineRandomOp(name, type, (c) => {
    requireSeed(c, 1);
    return readShape(c);
  });

export const RandomUniform = defineRandomOp("RandomUniform");
export const RandomStandardNormal = defineRandomOp("RandomStandardNormal");
export const TruncatedNormal = defineRandomOp("TruncatedNormal");
export const RandomUniformInt = defineRandomOp("RandomUniformInt", 1);
export const ParameterizedTruncatedNormal = defineRandomOp("ParameterizedTruncatedNormal", 1);

// These sample from a seed.
export const StatelessRandomUniform = defineSeededOp("StatelessRandomUniform");
export const StatelessRandomNormal = defineSeededOp("StatelessRandomNormal");
export const StatelessTruncatedNormal = defineSeededOp("StatelessTruncatedNormal");
export const StatelessRandomUniformInt = defineSeededOp("StatelessRandomUniformInt", 2);
export const StatelessRandomUniformFullInt = defineSeededOp("StatelessRandomUniformFullInt", "uint64");
export const StatelessRandomBinomial = defineSeededOp("StatelessRandomBinomial", "int64");
export const StatelessRandomPoisson = defineSeededOp("StatelessRandomPoisson", "int32");
export const StatelessRandomGammaV2 = defineSeededOp("StatelessRandomGammaV2", 2);
export const StatelessParameterizedTruncatedNormal = defineSeededOp(
  "StatelessParameterizedTruncatedNormal",
  2,
);

// These sample from a key and a counter.
export const StatelessRandomUniformV2 = defineRandomOp("StatelessRandomUniformV2");
export const StatelessRandomNormalV2 = defineRandomOp("StatelessRandomNormalV2");
export const StatelessTruncatedNormalV2 = defineRandomOp("StatelessTruncatedNormalV2");
export const StatelessRandomUniformIntV2 = defineRandomOp("StatelessRandomUniformIntV2", 4);
export const StatelessRandomUniformFullIntV2 = defineRandomOp("StatelessRandomUniformFullIntV2", "uint64");
export const StatelessRandomGammaV3 = defineRandomOp("StatelessRandomGammaV3", 4);

/** Gamma samples in a given shape, for each parameter. */
export const RandomGamma = defineRandomOp("RandomGamma", 1, readPerParameterShape);
/** Poisson samples in a given shape, for each rate. */
export const RandomPoissonV2 = defineRandomOp("RandomPoissonV2", "int64", readPerParameterShape);

export const RandomShuffle = defineSameShapeOp("RandomShuffle");

/** `RandomShuffle` from a key and a counter. */
export const StatelessShuffle = defineSameShapeOp("StatelessShuffle");

/** Classes drawn from each row of log-probabilities. */
export const Multinomial = defineOp({
  name: "Multinomial",
  attrs: { output_dtype: dtype("int64") },
  example: { inputs: { logits: ["N", "C"], num_samples: { values: "S" } } },
  infer: (c, { output_dtype }) =>
    c.setOutput(0, [c.dim(c.withRank(c.input(0), 2), 0), readScalarDim(c, 1)], output_dtype),
});

export const StatelessMultinomial = { ...Multinomial, name: "StatelessMultinomial" };

/** The key and the counter for a seed. */
export const StatelessRandomGetKeyCounter = defineOp({
  name: "StatelessRandomGetKeyCounter",
  outputs: () => 2,
  infer(c) {
    requireSeed(c, 0);
    c.setOutput(0, [1], "uint64");
    c.setOutput(1, [2], "uint64");
    c.setOutput(2, [], "int32");
  },
});

/** The key and the counter for a seed, and the device's algorithm. */
export const StatelessRandomGetKeyCounterAlg = {
  ...StatelessRandomGetKeyCounter,
  name: "StatelessRandomGetKeyCounterAlg",
  outputs: () => 3,
};
/** The device's algorithm. */
export const StatelessRandomGetAlg = defineScalarOp("StatelessRandomGetAlg", "int32");

/** Defines an op whose output has the shape in input 2. */
function defineSamplingOp(
  name: string,
  type: DType = "float32",
): Op<{ dtype: Attribute<DType, DType, true> }> {
  return defineOp({
    name,
    attrs: { dtype: dtype(type) },
    infer: (c, { dtype }) => c.setOutput(0, c.shapeFromTensor(2), dtype),
  });
}

// These sample from a generator's state. `FullInt` covers the full range of the type.
export const StatefulStandardNormalV2 = defineSamplingOp("StatefulStandardNormalV2");
export const StatefulTruncatedNormal = defineSamplingOp("StatefulTruncatedNormal");
export const StatefulUniform = defineSamplingOp("StatefulUniform");
export const StatefulUniformInt = defineSamplingOp("StatefulUniformInt", "int64");
export const StatefulUniformFullInt = defineSamplingOp("StatefulUniformFullInt", "uint64");

/** Advances a generator, and returns its previous counter and key. */
export const RngReadAndSkip = defineOp({
  name: "RngReadAndSkip",
  infer: (c) => c.setOutput(0, [3], "int64"),
});
