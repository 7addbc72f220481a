/** Mixtures of experts. */

import {
  and,
  type AttributeValues,
  type Condition,
  count,
  defineOp,
  type Dim,
  type InferenceContext,
  int,
  type NoAttributes,
  type Op,
  optional,
  or,
  size,
  string,
  sumDims,
} from "../../../lib/rule/mod.ts";
import { defineSameShapeOp } from "../../common/builders/elementwise.ts";
import { requireAtMost } from "../../common/shape/constraints.ts";
import { matmul } from "../../common/shape/matmul.ts";
import { expectElementCount, expectShape, matchShape, requirePositive } from "./operands.ts";
import { markScales } from "../../common/builders/quantization.ts";
import { readRankBetween } from "../../common/shape/input_axes.ts";

const ATTRS = { k: count(1), activation_type: string("relu") };

const QUANTIZED_ATTRS = {
  ...ATTRS,
  quant_type: string("int"),
  block_size: size(0),
  expert_weight_bits: int(4),
  fc1_expert_weight_bits: optional(int()),
  fc2_expert_weight_bits: optional(int()),
  fc3_expert_weight_bits: optional(int()),
};

type Attrs = AttributeValues<typeof ATTRS>;

/** The output and input features of one layer of an expert. */
type Features = readonly [outputs: Dim, inputs: Dim];

/** Sets the output, and checks the router's scores. Returns the number of experts. */
function routeTokens(c: InferenceContext, { k }: Attrs): Dim {
  const x = readRankBetween(c, 0, 2, 3);
  const [rows, experts] = c.withRank(c.input(1), 2).dims as [Dim, Dim];
  if (x.dims) {
    c.merge(c.numElements(x.dims.slice(0, -1)), rows, "router_probs axis 0 must equal the token count");
  }
  requireAtMost(c, k, experts, "k must not exceed num_experts", { operand: 1, axis: 1 });
  requirePositive(c, { hidden_size: x.dims?.at(-1) }, 0);
  c.setOutput(0, x);
  return experts;
}

/**
 * Checks the weights of fc1, fc2 and fc3, at `weightIndices`, with `packSize` weights in each element. They
 * are `[experts, outputs, inputs / packSize]`, or in older models `[experts, inputs, outputs / packSize]`.
 * Returns the features of each layer, or none if fc2 is absent or the rank of input 0 is unknown.
 */
function checkWeights(
  c: InferenceContext,
  { activation_type }: Attrs,
  experts: Dim,
  weightIndices: readonly [number, number, number],
  packSize: number,
): readonly Features[] {
  const weights = weightIndices.map((i) => c.hasInput(i) ? c.withRank(c.input(i), 3) : undefined);
  const hidden = c.input(0).dims?.at(-1), fc2 = weights[1]?.dims;
  if (!hidden || !fc2) return [];
  requirePositive(c, { inter_size: fc2[1]!.mul(fc2[2]!) }, "fc2_experts_weights");
  c.divide(hidden, packSize, `hidden_size must be a multiple of ${packSize}`);
  const isGateFused = ["swiglu", "geglu"].includes(activation_type) && !weights[2];
  const getLayers = (
    inner: Dim,
  ): Features[] => [[inner.mul(isGateFused ? 2 : 1), hidden], [hidden, inner], [inner, hidden]];
  const matchLayout = (inner: Dim, isTransposed: boolean): Condition =>
    and(
      ...getLayers(inner).map((features, layer) => {
        const [rows, columns] = isTransposed ? features.toReversed() : features, shape = weights[layer];
        return !shape ||
          matchShape(c.replaceDim(shape, 2, shape.dims[2]!.mul(packSize)), [experts, rows!, columns!]);
      }),
    );
  c.require(
    or(matchLayout(fc2[2]!.mul(packSize), false), matchLayout(fc2[1]!, true)),
    "the weights of each layer must have shape [num_experts, output features, input features]",
  );
  return getLayers(c.divide(fc2[1]!.mul(fc2[2]!).mul(packSize), hidden));
}

/** The multiply-accumulates of `k` experts for each token, from the weights that each layer has for all experts. */
function countExpertMacs(c: InferenceContext, k: Dim, weightCounts: readonly Dim[]): Dim | undefined {
  const [tokens, experts] = c.input(1).dims ?? [];
  return experts && tokens!.mul(k).mul(sumDims(weightCounts).floorDiv(experts));
}

/** The weights that fc1, fc2 and fc3 of QMoE represent, by input index. */
function countPackedWeights(
  c: InferenceContext,
  attrs: AttributeValues<typeof QUANTIZED_ATTRS>,
): Record<number, Dim> {
  return Object.fromEntries(([1, 2, 3] as const).flatMap((layer) => {
    const index = 3 * layer - 1, bits = attrs[`fc${layer}_expert_weight_bits`] || attrs.expert_weight_bits;
    if (!c.hasInput(index)) return [];
    const count = c.numElements(c.input(index));
    return [[index, c.dtype(index) === "uint8" ? count.mul(8).floorDiv(bits) : count]];
  }));
}

const example = { inputs: { input: ["B", "T", "D"], router_probs: ["B*T", "E"] } };

/** Sends each token through the experts that score best. */
export const MoE = defineOp({
  name: "MoE",
  requiredInputs: [0, 1, 2, 4],
  cost: (c, { k }) =>
    countExpertMacs(c, k, [2, 4, 6].filter((i) => c.hasInput(i)).map((i) => c.numElements(c.input(i)))),
  attrs: ATTRS,
  infer(c, attrs) {
    const experts = routeTokens(c, attrs);
    checkWeights(c, attrs, experts, [2, 4, 6], 1).forEach(([outputs], layer) =>
      expectShape(c, 3 + 2 * layer, `fc${layer + 1}_experts_bias`, [experts, outputs])
    );
  },
  example,
});

/** The same with quantized weights. */
export const QMoE = defineOp({
  name: "QMoE",
  requiredInputs: [0, 1, 2, 5],
  cost: (c, attrs) => countExpertMacs(c, attrs.k, Object.values(countPackedWeights(c, attrs))),
  inputParameters: (c, attrs) => ({
    ...countPackedWeights(c, attrs),
    ...markScales(3, 6, 9, 11, 12, 13, 15, 16, 17, 18, 19, 20),
  }),
  attrs: QUANTIZED_ATTRS,
  infer(c, attrs) {
    const experts = routeTokens(c, attrs), { block_size, expert_weight_bits: bits } = attrs;
    if (c.hasInput(14)) {
      c.merge(c.input(1), c.input(14), "router_weights must have the shape of router_probs");
    }
    // The layouts of float formats and of mixed widths depend on the execution provider.
    const layerBits = ([1, 2, 3] as const).map((layer) => attrs[`fc${layer}_expert_weight_bits`]);
    if (attrs.quant_type !== "int" || layerBits.some((width) => width && width !== bits)) return;
    if (![2, 4, 8].includes(bits)) c.fail(`expert_weight_bits must be 2, 4 or 8, but is ${bits}`);
    checkWeights(c, attrs, experts, [2, 5, 8], 8 / bits).forEach(([outputs, inputs], layer) => {
      const prefix = `fc${layer + 1}`, scalesIndex = 3 + 3 * layer, rows = [experts, outputs];
      const scales = c.inputs[scalesIndex]?.shape;
      expectShape(c, 4 + 3 * layer, `${prefix}_experts_bias`, rows);
      if (!scales?.dims) return;
      const blocks = block_size.value === 0 ? scales.at(2) ?? 1 : inputs.ceilDiv(block_size);
      expectShape(c, scalesIndex, `${prefix}_scales`, rows, [...rows, 1], [...rows, blocks]);
      const perRow = [experts, outputs.ceilDiv(8 / bits)];
      const perBlock = scales.rank === 3 ? [[...rows, scales.at(2)!.ceilDiv(8 / bits)]] : [];
      expectShape(c, 11 + layer, `${prefix}_zero_points`, perRow, ...perBlock);
    });
  },
  example,
});

/** The same with weights that are packed into bytes. */
export const MoEPacked: Op<NoAttributes> = {
  ...defineSameShapeOp("MoEPacked"),
  requiredInputs: [0, 1, 2, 4],
  cost: () => undefined,
  inputParameters: () => ({ 2: null, 3: null, 4: null }),
};

/** Scores `[tokens, experts]`, for experts that are chosen by groups. */
export const MoEGroupRouter = defineOp({
  name: "MoEGroupRouter",
  requiredInputs: [0, 1],
  attrs: { top_k: count(1), n_group: count(1), topk_group: count(1) },
  infer(c, { top_k, n_group, topk_group }) {
    const logits = c.withRankAtLeast(c.input(0), 2), tokens = c.numElements(c.subshape(logits, 0, -1));
    const width = c.dim(logits, -1), experts = c.hasInput(2) ? c.withRank(c.input(2), 2).dims[0]! : width;
    expectElementCount(c, 1, "expert_bias", experts);
    if (c.hasInput(2)) {
      c.withRank(logits, 2);
      expectShape(c, 1, "expert_bias", [experts]);
      expectShape(c, 2, "projection_weight", [experts, width]);
      requirePositive(c, { "the projection's width": width });
      c.divide(width, 256, "the projection's width must be a multiple of 256");
    }
    const selected = c.divide(experts, n_group, "num_experts must be a multiple of n_group").mul(topk_group);
    requireAtMost(c, top_k, selected, "top_k must not exceed the experts of topk_group groups");
    c.outputs.forEach((_, i) => c.setOutput(i, [tokens, experts], i ? "float32" : undefined));
  },
  example: { inputs: { logits: ["B", "T", "E"], expert_bias: ["E"] } },
});

/** One product that gives the router's logits and the gated activation of a shared expert. */
export const RouterGateUpProj = defineOp({
  name: "RouterGateUpProj",
  attrs: { router_size: size() },
  outputs: () => 2,
  infer(c, { router_size }) {
    const product = matmul(c, c.input(0), c.withRank(c.input(1), 2));
    const halves = c.subtract(c.dim(c.input(1), 1), router_size, "W axis 1 must be at least router_size");
    c.setOutput(0, c.replaceDim(product, -1, router_size));
    c.setOutput(1, c.replaceDim(product, -1, c.divide(halves, 2, "W axis 1 minus router_size must be even")));
  },
  cost: (c) => c.input(0).dims && c.numElements(c.input(0)).mul(c.dim(c.input(1), 1)),
  example: { inputs: { X: ["T", "K"], W: ["K", "E + 2N"] }, attrs: { router_size: "E" } },
});
