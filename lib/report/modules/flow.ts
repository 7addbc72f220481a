/** The data path of a model, without the steps that only compute shapes or constants. */

import { countArithmetic, type Counts } from "../../analysis/cost/arithmetic.ts";
import { simplifiedSizes } from "../../analysis/sizes/simplified.ts";
import { getInlinedGraph, type Step, type Value } from "../../analysis/shared/inlined_graph.ts";
import { memoizeUnbounded } from "../../base/mod.ts";
import type { Inference } from "../../infer/mod.ts";
import type { Shape } from "../../shape/mod.ts";

export interface FlowStep extends Pick<Step, "name" | "node" | "frame" | "writes">, Counts {
  /** Its index in `Flow.steps`. */
  readonly index: number;
  /** The distinct inputs that are on the data path. */
  readonly reads: readonly Value[];
  readonly constants: readonly Value[];
}

const hasKnownElement = ({ info }: Value): boolean => !!info.values?.some((element) => element !== undefined);

export class Flow {
  readonly inference: Inference;
  readonly inputs: readonly Value[];
  readonly outputs: readonly Value[];
  /** Each has parameters, or reads a value that depends on the inputs' data or on such a step. */
  readonly steps: FlowStep[] = [];
  readonly #simplify: (shape: Shape) => Shape;
  /** By value id. Only a value on the data path has an entry. */
  readonly #consumers: FlowStep[][] = [];
  /** By value id. */
  readonly #producers: FlowStep[] = [];
  /** The values that a step with multiply-accumulates depends on. */
  readonly #layerInputs = new Set<Value>();
  readonly #outputs: ReadonlySet<Value>;

  constructor(inference: Inference) {
    const { inputs, steps, outputs } = getInlinedGraph(inference);
    this.inference = inference;
    this.inputs = inputs;
    this.outputs = outputs;
    this.#outputs = new Set(outputs);
    this.#simplify = memoizeUnbounded(simplifiedSizes(inference).shape);
    const { getCounts } = countArithmetic(inference);
    for (const { id } of inputs) this.#consumers[id] = [];
    for (const step of steps) this.#addStep(step, getCounts(step));
    for (const { node, reads, writes } of this.steps.toReversed()) {
      if (!node.op.cost && !writes.some((value) => this.#layerInputs.has(value))) continue;
      for (const read of reads) this.#layerInputs.add(read);
    }
  }

  /** Appends `step` if it is on the data path. */
  #addStep(step: Step, { parameters, macs }: Counts): void {
    const { name, node, frame } = step, index = this.steps.length;
    const operands = new Set(step.reads), reads: Value[] = [], constants: Value[] = [];
    for (const operand of operands) {
      if (operand?.isConstant) constants.push(operand);
      else if (operand && this.#consumers[operand.id]) reads.push(operand);
    }
    if (reads.length === 0 && parameters.value === 0) return;
    const writes = step.writes.filter((value) => !hasKnownElement(value));
    if (writes.length === 0) return;
    const flowStep = { name, node, frame, parameters, macs, index, reads, writes, constants };
    this.steps.push(flowStep);
    for (const { id } of reads) this.#consumers[id]!.push(flowStep);
    for (const { id } of writes) [this.#consumers[id], this.#producers[id]] = [[], flowStep];
  }

  getShape({ info }: Value): Shape {
    return this.#simplify(info.shape);
  }

  hasSameShape(a: Value, b: Value): boolean {
    return this.getShape(a).structurallyEquals(this.getShape(b));
  }

  getProducer(value: Value): FlowStep | undefined {
    return this.#producers[value.id];
  }

  getConsumers(value: Value): readonly FlowStep[] {
    return this.#consumers[value.id] ?? [];
  }

  isOutput(value: Value): boolean {
    return this.#outputs.has(value);
  }

  /** The values that `steps` read and do not write. */
  getArguments(steps: readonly FlowStep[]): readonly Value[] {
    if (steps.length === 1) return steps[0]!.reads;
    const own = new Set<FlowStep | undefined>(steps), found = new Set<Value>();
    for (const { reads } of steps) {
      for (const read of reads) if (!own.has(this.getProducer(read))) found.add(read);
    }
    return [...found];
  }

  /** The last value of `steps` that is used outside them, preferring one that a later layer depends on. */
  getResult(steps: readonly FlowStep[]): Value {
    if (steps.length === 1 && steps[0]!.writes.length === 1) return steps[0]!.writes[0]!;
    const own = new Set(steps);
    const isReadOutside = (value: Value): boolean =>
      this.getConsumers(value).some((consumer) => !own.has(consumer));
    const findLast = (isCandidate: (value: Value) => boolean): Value | undefined =>
      steps.findLast(({ reads, writes }) => reads.length > 0 && writes.some(isCandidate))?.writes.find(
        isCandidate,
      );
    return findLast((value) => this.#layerInputs.has(value) && isReadOutside(value)) ??
      findLast((value) => this.#outputs.has(value) || isReadOutside(value)) ?? steps.at(-1)!.writes[0]!;
  }

  /** Whether the result of `steps` differs in shape from each of their arguments. */
  changesShape(steps: readonly FlowStep[]): boolean {
    const result = this.getResult(steps);
    return !this.getArguments(steps).some((read) => this.hasSameShape(read, result));
  }
}
