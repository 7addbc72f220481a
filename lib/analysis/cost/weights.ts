/** The parameters and the bytes of stored tensors, each counted once. */

import { Dim, sumDims } from "../../dim/mod.ts";
import type { Graph, Node, Tensor } from "../../graph/mod.ts";
import type { Inference } from "../../infer/mod.ts";
import { isFloat, type TensorInfo } from "../../shape/mod.ts";
import { type Accuracy, combineAccuracy } from "../shared/accuracy.ts";
import {
  callOpHook,
  getOperands,
  getStoredWeight,
  type InlinedGraph,
  type Step,
  type Value,
} from "../shared/inlined_graph.ts";
import { inferOutputs } from "../shared/rerun.ts";
import { computeBytes, countElements } from "./memory.ts";
import { QuantizedInputs } from "./quantized_inputs.ts";
import { multiplyByRepeatCount } from "./repeat_count.ts";
import { findUnlearnedConstants } from "./tables.ts";

const ZERO = Dim.of(0);
/** A node's own constant with no more elements than this is a setting, such as scales, and not a weight. */
const MAX_SETTING = 16;

/** A variable's handle stands for its value. */
const getStoredInfo = (info: TensorInfo): TensorInfo => info.details.contents?.common ?? info;

const isShort = (info: TensorInfo): boolean => (countElements(info)?.value ?? Infinity) <= MAX_SETTING;

function countParameters(info: TensorInfo, isGiven: boolean): Dim {
  const count = countElements(info) ?? ZERO;
  if (info.details.isParameter !== undefined) return info.details.isParameter ? count : ZERO;
  const isSetting = (info.dtype === "int32" || !isGiven) && isShort(info);
  return isSetting || info.shape.rank === 0 || ["int64", "bool", "string"].includes(info.dtype!)
    ? ZERO
    : count;
}

/** Whether `value` may be shape arithmetic. A small bias that is reshaped at run time has known elements too. */
const isShapeValue = ({ isConstant, info: { hasValues, dtype, shape } }: Value): boolean =>
  hasValues && (isConstant || !isFloat(dtype) || (shape.rank ?? Infinity) < 3);

/** A parameter's name in a PyTorch module, such as `layers.0.norm.bias`. The exporter's own names do not match. */
const PARAMETER_PATH = /^(?:\w+\.)+[A-Za-z_]\w*$/;

/**
 * Whether `value` is a parameter that the TorchScript exporter stored as an Identity of another with equal elements,
 * as it does for the biases and the normalization weights of an untrained model.
 */
const isDeduplicatedParameter = ({ tensor, producer }: Value): boolean =>
  producer?.node.op.name === "Identity" && PARAMETER_PATH.test(tensor.name) &&
  producer.reads[0]?.producer === undefined;

/** Assigns each weight to the first step that reads it, and sums the bytes. */
export class WeightCounter {
  parameterAccuracy: Accuracy = "exact";
  byteAccuracy: Accuracy = "exact";
  readonly #inference: Inference;

  readonly #quantized: QuantizedInputs;
  readonly #unlearned: ReadonlySet<Value | undefined>;
  /** What has had its parameters counted. A string is a node's `weightsId`. */
  readonly #counted = new Set<Value | Tensor | Graph | Node | string>();
  /** The `sharingKey` and the parameter count of each counted node that has one. */
  readonly #sharingKeys = new Set<string>();
  /** The constants that a step reads, scales and zero points included. */
  readonly #constants = new Set<Value>();
  readonly #bytes = new Map<Tensor | Node, Dim>();

  constructor(inference: Inference, program: InlinedGraph) {
    this.#inference = inference;
    this.#quantized = new QuantizedInputs(inference, program);
    this.#unlearned = findUnlearnedConstants(program.steps);
    for (const output of program.outputs) if (output.isConstant) this.#constants.add(output);
  }

  /** The parameters that `step` is the first to read. */
  countStep(step: Step): Dim {
    const { node, reads, writes, subgraphs } = step;
    for (const read of reads) if (read?.isConstant) this.#constants.add(read);
    // An operand of shape arithmetic, such as a scale, is not a weight.
    const isOnSizes = writes.length > 0 && writes.every(isShapeValue);
    const counts = node.op.parameters
      ? [this.#countOwnWeights(step)]
      : isOnSizes
      ? []
      : this.#countInputs(step);
    for (const graph of subgraphs) {
      if (this.#isNew(graph)) counts.push(sumDims(this.#countSubgraph(graph, node)));
    }
    return counts.length === 0 ? ZERO : sumDims(counts);
  }

  /** The bytes of the stored tensors of the steps that were counted. */
  sumBytes(): Dim {
    for (const value of this.#constants) {
      const operands = getOperands(value);
      for (const operand of operands) this.#constants.add(operand);
      if (operands.length > 0 || this.#bytes.has(value.tensor)) continue;
      this.#recordBytes(value.tensor, getStoredInfo(value.info), ZERO, value.tensor);
    }
    return sumDims([...this.#bytes.values()]);
  }

  #isNew(holder: Value | Tensor | Graph | Node | string): boolean {
    return this.#counted.size < this.#counted.add(holder).size;
  }

  /** The weights that are not inputs, as in a Keras layer. */
  #countOwnWeights(step: Step): Dim {
    const { node } = step, { weightsId, sharingKey } = node.metadata?.() ?? {};
    if (!this.#isNew(weightsId ?? node)) return ZERO;
    const count = callOpHook(this.#inference, step, node.op.parameters);
    const bytes = count?.value === 0 ? ZERO : callOpHook(this.#inference, step, node.op.weightBytes);
    if (!count) this.parameterAccuracy = combineAccuracy(this.parameterAccuracy, "lower-bound");
    if (bytes) this.#bytes.set(node, bytes);
    else this.byteAccuracy = combineAccuracy(this.byteAccuracy, "lower-bound");
    if (sharingKey !== undefined && count && count.value !== 0) {
      const key = `${count} ${sharingKey}`;
      if (this.#sharingKeys.has(key)) {
        this.parameterAccuracy = combineAccuracy(this.parameterAccuracy, "upper-bound");
        this.byteAccuracy = combineAccuracy(this.byteAccuracy, "upper-bound");
      }
      this.#sharingKeys.add(key);
    }
    return count ?? ZERO;
  }

  /** The weights among the inputs of `step`, and those that its constant inputs are computed from. */
  #countInputs(step: Step): Dim[] {
    const counts: Dim[] = [], pending = this.#quantized.listConstantInputs(step);
    for (const { value, parameters } of pending) {
      if (parameters === null) this.parameterAccuracy = "unknown";
      const isUnlearned = this.#unlearned.has(value) && !getStoredWeight(value).info.details.isParameter;
      if (parameters?.value === 0 || isUnlearned || !this.#isNew(value)) continue;
      const { tensor, frame } = value;
      if (isDeduplicatedParameter(value)) counts.push(parameters ?? countParameters(value.info, true));
      else if (getOperands(value).length > 0) {
        const inputs = this.#quantized.listConstantInputs(value.producer!);
        // A packed weight may be cast or reshaped on its way to the node that unpacks it.
        const [first] = inputs, count = (x: Value) => countElements(x.info)?.value;
        const isSameWeight = first && first.parameters === undefined && count(first.value) === count(value);
        for (const input of inputs) {
          pending.push(isSameWeight && input === first ? { ...input, parameters } : input);
        }
      } else if (this.#isNew(tensor)) {
        const info = getStoredInfo(value.info);
        const count = parameters ?? countParameters(info, frame.graph.sourceInfos[tensor.id] !== undefined);
        counts.push(this.#recordBytes(tensor, info, count, tensor));
      }
    }
    return counts;
  }

  /** The parameters that a subgraph of `owner` stores itself. It need not have run. */
  #countSubgraph(graph: Graph, owner: Node): Dim[] {
    const { sourceInfos, tensors, inputs, nodes } = graph.snapshot();
    const countTensor = (tensor: Tensor, handle: TensorInfo, isGiven: boolean): Dim[] => {
      const info = getStoredInfo(handle);
      if (this.#quantized.isAuxiliary(tensor) || !this.#isNew(tensor)) return [];
      return [this.#recordBytes(tensor, info, countParameters(info, isGiven), owner.outputs.find(Boolean))];
    };
    return [
      ...sourceInfos.flatMap((info, id) =>
        info && !inputs.includes(tensors[id]!) ? countTensor(tensors[id]!, info, true) : []
      ),
      ...nodes.flatMap((node) => {
        const { inputs, captures, outputs: [output] } = node;
        if (inputs.length + captures.length > 0 || !output || this.#counted.has(output)) return [];
        return inferOutputs(node, []).slice(0, 1).flatMap((info) => countTensor(output, info, false));
      }),
    ];
  }

  /** Records the bytes of `tensor`, and returns its `parameters`, both for each copy of `repeated`. */
  #recordBytes(tensor: Tensor, info: TensorInfo, parameters: Dim, repeated: Tensor | undefined): Dim {
    const repeat = (count: Dim): Dim => multiplyByRepeatCount(this.#inference, repeated, count);
    const isWeight = parameters.value !== 0, { quantizationBytes = 0 } = info.details;
    const isShapeConstant = !isWeight && isShort(info) && ["int32", "int64"].includes(info.dtype!);
    const bytes = isShapeConstant ? ZERO : computeBytes(info);
    if (!bytes && isWeight || quantizationBytes === null) {
      this.byteAccuracy = combineAccuracy(this.byteAccuracy, "lower-bound");
    }
    this.#bytes.set(tensor, repeat(bytes?.add(quantizationBytes ?? 0) ?? ZERO));
    return repeat(parameters);
  }
}
