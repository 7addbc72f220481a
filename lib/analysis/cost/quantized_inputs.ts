/** Which constant inputs are packed weights, and which are scales and zero points, which hold no parameters. */

import { Dim } from "../../dim/mod.ts";
import type { Tensor } from "../../graph/mod.ts";
import type { Inference } from "../../infer/mod.ts";
import { getBitWidth } from "../../shape/mod.ts";
import {
  callOpHook,
  flattenSteps,
  type InlinedGraph,
  type Step,
  type Value,
} from "../shared/inlined_graph.ts";
import { countElements } from "./memory.ts";

/** A constant that a node reads. */
interface ConstantInput {
  readonly value: Value;
  /** The parameters that it represents, if the node determines that; null if it is packed in an unknown way. */
  readonly parameters: Dim | null | undefined;
}

const ZERO = Dim.of(0);

/** Reads the ops' `inputParameters`, and recognizes a dequantization of the form `(convert(q) - zero) * scale`. */
export class QuantizedInputs {
  readonly #inference: Inference;

  /** The steps that multiply a weight's scale by that of an activation. */
  readonly #scaleProducts = new Set<Step>();
  readonly #auxiliary = new Set<Tensor>();

  constructor(inference: Inference, program: InlinedGraph) {
    this.#inference = inference;
    for (const step of flattenSteps(program.steps)) {
      const index = step.node.op.dequantizationStep === "scale" ? this.#findQuantizedOperand(step) : -1;
      const scale = index < 0 ? undefined : step.reads[1 - index]!,
        producer = scale?.isConstant ? undefined : scale?.producer;
      if (producer?.node.op.dequantizationStep === "scale") this.#scaleProducts.add(producer);
    }
  }

  /** Whether a node that was listed reads `tensor` as a scale or a zero point. */
  isAuxiliary(tensor: Tensor): boolean {
    return this.#auxiliary.has(tensor);
  }

  listConstantInputs(step: Step): ConstantInput[] {
    if (!step.reads.some((read) => read?.isConstant)) return [];
    const counts = this.#countInputParameters(step);
    return step.reads.flatMap((value, index) => {
      if (!value?.isConstant) return [];
      const count = counts[index], parameters = typeof count === "number" ? Dim.of(count) : count;
      if (parameters?.value === 0) this.#auxiliary.add(value.tensor);
      return { value, parameters };
    });
  }

  #countInputParameters(step: Step): Readonly<Record<number, Dim | 0 | null | undefined>> {
    const { op } = step.node;
    if (op.inputParameters) return callOpHook(this.#inference, step, op.inputParameters) ?? {};
    if (this.#scaleProducts.has(step)) return [ZERO, ZERO];
    const index = this.#findQuantizedOperand(step);
    if (index < 0) return {};
    // A short int32 vector is a bias here, and not a list of dimensions.
    const { info } = step.reads[index]!;
    return { [index]: info.shape.rank ? countElements(info) : undefined, [1 - index]: ZERO };
  }

  /** The index of the operand that an offset or a scale dequantizes, or -1. */
  #findQuantizedOperand({ node, reads }: Step): number {
    const role = node.op.dequantizationStep, isConstant = reads.every((read) => read?.isConstant);
    if (role !== "offset" && role !== "scale") return -1;
    return reads.slice(0, role === "scale" ? 2 : 1).findIndex((read, index) => {
      const source = read && this.#findQuantizedSource(read), other = reads[1 - index];
      if (!source || !other) return false;
      if (!source.isConstant) return source.producer?.node.op.cost !== undefined;
      const [count, otherCount] = [read, other].map((x) => countElements(x.info)?.value);
      return isConstant && count !== undefined && otherCount !== undefined && count >= otherCount;
    });
  }

  /** The integers or small floats that `value` is converted from, before any scale. */
  #findQuantizedSource({ producer }: Value, mayHaveOffset = true): Value | undefined {
    const source = producer?.reads[0], role = producer?.node.op.dequantizationStep;
    if (!source) return undefined;
    if (role === "offset") return mayHaveOffset ? this.#findQuantizedSource(source, false) : undefined;
    const { dtype = "", shape } = source.info;
    const isQuantized = dtype !== "bool" &&
      (getBitWidth(dtype) ?? Infinity) <= (dtype.includes("int") ? 32 : 8);
    return role === "convert" && isQuantized && shape.rank !== 0 ? source : undefined;
  }
}
