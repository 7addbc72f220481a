import {
  and,
  type Condition,
  Dim,
  eq,
  expression,
  fromAst,
  ge,
  le,
  type Operand,
  or,
  simplifyCondition,
  toAst,
} from "../dim/mod.ts";
import {
  type DType,
  type Element,
  type Elements,
  isInteger,
  MAX_FOLDED,
  Shape,
  TensorInfo,
} from "../shape/mod.ts";
import { NON_NEGATIVE } from "./dim_methods.ts";
import type { DriverInterface, StateKey } from "./driver_interface.ts";
import { ConflictError, type DimLocation } from "./mismatch.ts";
import { ShapeMethods } from "./shape_methods.ts";
import type { Subgraph, SubgraphInputs, SubgraphOptions, SubgraphResult } from "./subgraph.ts";

/** A more complex element becomes unknown. */
const MAX_ELEMENT_COMPLEXITY = 600;

/** The number of elements of a shape that is small enough to have them computed. */
export function getFoldableCount(shape: Shape): number | undefined {
  if (!shape.dims) return undefined;
  let count = 1;
  for (const { value } of shape.dims) {
    if (value === undefined || value > MAX_FOLDED) return undefined;
    count *= value;
  }
  return count <= MAX_FOLDED ? count : undefined;
}

const POSITIONAL = { ...TensorInfo.UNKNOWN.details, isPositional: true };

/**
 * Whether an output of `dtype` is computed from growing elements: from the integers of input 0, or from inputs of which
 * none holds data. It is decided for every op here, so that one which drops a value range cannot hide a limit on a size.
 */
function derivesPositions(inputs: InferenceContext["inputs"], dtype: DType | undefined): boolean {
  let isGrowing = false;
  for (const info of inputs) {
    if (!info || info.hasValues) continue;
    if (!info.details.valueRange && !info.details.isPositional) {
      return isGrowing && inputs[0]?.hasGrowingElements === true && isInteger(inputs[0].dtype) &&
        isInteger(dtype);
    }
    isGrowing ||= info.hasGrowingElements;
  }
  return isGrowing && dtype !== "bool";
}

/** Whether `output` is a container that receives positions, or an item of one that holds them. */
function transfersPositions(inputs: InferenceContext["inputs"], output: TensorInfo): boolean {
  const items = output.details.contents?.common;
  if (output.hasValues || !isInteger((items ?? output).dtype)) return false;
  return items?.holdsPositions ||
    inputs.some((info) => info?.hasGrowingElements && (items || info.details.contents));
}

/** The argument of a shape function: a node's inputs and outputs, and methods to compute the outputs. */
export class InferenceContext extends ShapeMethods {
  /** What the shape function has set. An output that it leaves is unknown. */
  readonly outputs: TensorInfo[];
  /** The version of the op's domain that the model uses; infinite in a graph that a user builds. */
  readonly opset: number;

  /**
   * Only the driver makes contexts.
   * @internal
   */
  constructor(
    driver: DriverInterface,
    inputs: InferenceContext["inputs"],
    outputs: TensorInfo[],
    opset: number,
  ) {
    super(driver, inputs);
    this.outputs = outputs;
    this.opset = opset;
  }

  /** Whether the optional input `i` is present. Inputs and outputs are indexed from 0. */
  hasInput(i: number): boolean {
    return this.inputs[i] !== undefined;
  }

  /** All that is known of input `i`, which must be present. */
  info(i: number): TensorInfo {
    return this.inputs[i] ??
      this.fail(`input ${i} is missing`, { code: "missing-input", fields: { operand: i } });
  }

  /** The shape of input `i`, which must be present. */
  input(i: number): Shape {
    return this.info(i).shape;
  }

  /** The shapes of the inputs from `start` up to `end`. */
  inputShapes(start = 0, end: number = this.inputs.length): Shape[] {
    const shapes: Shape[] = [];
    for (let i = start; i < end; i++) shapes.push(this.input(i));
    return shapes;
  }

  /** The element type of input `i`, which must be present; undefined if it is unknown. */
  dtype(i: number): DType | undefined {
    return this.info(i).dtype;
  }

  /** The elements of input `i` in row-major order, if it is present and small, and any are known. */
  values(i: number): Elements | undefined {
    const info = this.inputs[i];
    return info?.hasValues && getFoldableCount(info.shape) !== undefined ? info.values : undefined;
  }

  /** The elements of integer input `i`, unknown ones as undefined; undefined if their number is unknown. */
  dims(i: number): readonly (Dim | undefined)[] | undefined {
    const values = this.values(i);
    if (values?.every(isIntegerElement)) return values;
    if (values) {
      return values.map((x) =>
        isIntegerElement(x) ? x : Number.isSafeInteger(x) ? Dim.of(x as number) : undefined
      );
    }
    const count = getFoldableCount(this.input(i));
    return count === undefined ? undefined : new Array(count).fill(undefined);
  }

  /** The one element of integer input `i`, if it is known. More than one is an error. */
  scalarDim(i: number): Dim | undefined {
    return this.#getOnlyElement(i, this.dims(i));
  }

  /** The elements of input `i`, such as axes or scales, if each is a number. */
  numbers(i: number): number[] | undefined {
    const values = this.values(i) ?? (this.hasInput(i) ? this.dims(i) : undefined);
    const numbers = values?.map((x) =>
      x instanceof Dim ? (x.isConstant ? Number(x.constantTerm) : this.valueOf(x)) : x
    );
    return numbers?.every((x) => typeof x === "number") ? numbers as number[] : undefined;
  }

  /** The one element of input `i`, such as an axis, if it is a number. More than one is an error. */
  number(i: number): number | undefined {
    return this.#getOnlyElement(i, this.numbers(i));
  }

  #getOnlyElement<T>(operand: number, elements: readonly T[] | undefined): T | undefined {
    if (!elements || elements.length === 1) return elements?.[0];
    const fields = { operand, expected: 1, actual: elements.length };
    this.fail(`input ${operand} must have one element, but has ${elements.length}`, { fields });
  }

  /**
   * An element that must not be negative. If it is unknown, every node that asks gets the same symbol.
   * @param i The index of an integer input.
   * @param index The element's row-major index; 0 by default.
   */
  sizeFrom(i: number, index = 0): Dim {
    const known = this.dims(i)?.[index];
    if (known) {
      this.#requireNonNegative(known, { operand: i, element: index });
      return known;
    }
    const { valueId } = this.info(i), key = valueId === undefined ? undefined : `element ${valueId} ${index}`;
    return this.freshDim({ name: "size", reason: "it is read from a tensor's values", key });
  }

  /** The shape whose dimensions are the elements of input `i`, a vector or a scalar. */
  shapeFromTensor(i: number): Shape {
    this.withRankAtMost(this.input(i), 1);
    const sizes = this.dims(i);
    return sizes ? new Shape(sizes.map((_, index) => this.sizeFrom(i, index))) : Shape.UNKNOWN;
  }

  /**
   * Requires the elements of an integer input, such as indices, to lie in a range.
   * @param i The input's index.
   * @param min The smallest valid element.
   * @param max The largest valid element, inclusive.
   * @param reason The clause shown beside the constraint and in an error.
   */
  requireElements(i: number, min: Operand, max: Operand, reason = "an index must be in range"): void {
    const { shape, hasGrowingElements, details: { valueRange: range, source, dataMaximum } } = this.info(i);
    const values = this.values(i);
    const requireInRange = (condition: Condition, lowest: Dim, highest: Dim): void => {
      if (this.tryRequire(condition, reason)) return;
      const actual = lowest.structurallyEquals(highest) ? `${lowest}` : `${lowest} to ${highest}`,
        expected = `${min} to ${max}`;
      const detail = `${reason}, but input ${i} holds ${actual}, and the range is ${expected}`;
      throw new ConflictError(detail, condition, [highest, Dim.of(max)], {
        fields: { operand: i, expected, actual },
      });
    };
    for (const x of values ?? []) {
      if (!(x instanceof Dim)) continue;
      requireInRange(ge(x, min), x, x);
      requireInRange(le(x, max), x, x);
    }
    if (!values && range && shape.dims) {
      const isEmpty = shape.dims.map((dim) => eq(dim, 0));
      requireInRange(or(...isEmpty, and(ge(range.min, min), le(range.max, max))), range.min, range.max);
    }
    const isInRange = !dataMaximum || !!values || !!range ||
      simplifyCondition(le(dataMaximum, max), this.facts);
    if (isInRange !== true) this.driver.constraints.markIndexUnchecked(isInRange);
    if (hasGrowingElements && !range && !dataMaximum) this.driver.constraints.markIndexUnchecked();
    if (source !== undefined) this.driver.constraints.limitInput(source, Dim.of(min), Dim.of(max));
  }

  /** The shape of output `i`; of unknown rank until it is set. */
  output(i: number): Shape {
    return this.outputs[i]?.shape ?? Shape.UNKNOWN;
  }

  /**
   * Sets an output's shape and element type.
   * @param i The output's index. One that the node lacks is ignored.
   * @param shape A shape, or its dimensions, of which an undefined one is unknown.
   * @param dtype That of input 0 by default; null is an unknown type.
   */
  setOutput(i: number, shape: Shape | readonly (Operand | undefined)[], dtype?: DType | null): void {
    if (i >= this.outputs.length) return;
    const simplified = this.#simplifyShape(i, shape instanceof Shape ? shape : this.makeShape(shape));
    const type = dtype === null ? undefined : dtype ?? this.inputs[0]?.dtype;
    this.outputs[i] = new TensorInfo(
      type,
      simplified,
      undefined,
      derivesPositions(this.inputs, type) ? POSITIONAL : undefined,
    );
  }

  /** Sets output `i` to `info`, with its type, elements and details. An output that the node lacks is ignored. */
  setInfo(i: number, info: TensorInfo): void {
    if (i >= this.outputs.length) return;
    const output = transfersPositions(this.inputs, info) ? info.with({ isPositional: true }) : info;
    this.outputs[i] = output.reshaped(this.#simplifyShape(i, info.shape));
  }

  /**
   * Sets an output that holds an input's elements in the same order, as a reshape does.
   * @param i The output's index.
   * @param input The input's index.
   * @param shape The output's shape; the input's by default.
   */
  forward(i: number, input: number, shape: Shape = this.input(input)): void {
    if (i < this.outputs.length) this.outputs[i] = this.info(input).reshaped(this.#simplifyShape(i, shape));
  }

  /**
   * Gives an output that is already set its elements.
   * @param i The output's index.
   * @param compute Returns the elements in row-major order, given the dimensions. It runs only if the output is small.
   */
  setValues(i: number, compute: (sizes: readonly number[]) => Elements | undefined): void {
    const output = this.outputs[i], count = output && getFoldableCount(output.shape);
    const values = count === undefined ? undefined : compute(output!.shape.toNumbers()!);
    if (!values || values.length !== count || count > 0 && values.every((x) => x === undefined)) return;
    const simplified = values.map((x) =>
      x instanceof Dim ? (x.complexity > MAX_ELEMENT_COMPLEXITY ? undefined : this.simplify(x)) : x
    );
    this.outputs[i] = new TensorInfo(output!.dtype, output!.shape, simplified, output!.details);
  }

  /** Whether this node is in a subgraph that runs with the option `dryRun`, so that nothing is reported. */
  get isDryRun(): boolean {
    return this.driver.scopes.current.isDryRun;
  }

  /** The value that this inference keeps under `key`, created on first use. */
  getState<T>(key: StateKey<T>): T {
    return this.driver.state.getValue(key);
  }

  /** A new symbol for a shape function's own reasoning. It must never reach an output's shape. */
  createTemporarySymbol(): Dim {
    return this.driver.state.createTemporarySymbol();
  }

  /**
   * Runs a branch, a loop's body or a function, in a scope of its own.
   * @param graph The subgraph, from an attribute.
   * @param inputs What is known of its inputs, in order.
   * @param options The condition under which it runs, how often, and whether it is reported.
   */
  inferSubgraph(
    graph: Subgraph,
    inputs: SubgraphInputs,
    options: SubgraphOptions = {},
  ): SubgraphResult {
    return this.driver.inferSubgraph(graph, inputs, options);
  }

  #requireNonNegative(actual: Dim, location: DimLocation): void {
    const condition = ge(actual, 0);
    if (condition === true) return;
    this.require(condition, NON_NEGATIVE, { ...location, actual, relation: "at least", expected: 0 });
  }

  #simplifyShape(output: number, shape: Shape): Shape {
    if (shape === this.inputs[0]?.shape) return shape;
    return shape.map((dim, axis) => {
      if (dim.isConstant ? dim.constantTerm >= 0n : dim.complexity === 1) return dim;
      if (!this.#provesNonNegative(dim)) this.#requireNonNegative(dim, { operand: `output ${output}`, axis });
      return this.driver.symbols.simplifyOrDefineSymbol(dim);
    });
  }

  /** The prover sees a product multiplied out, so its factors are also tried one by one. */
  #provesNonNegative(dim: Dim): boolean {
    if (this.proves(ge(dim, 0))) return true;
    const tree = toAst(dim);
    return (tree.kind === "product" || tree.kind === "power") &&
      expression.getChildren(tree).every((factor) => this.proves(ge(fromAst(factor), 0)));
  }
}

const isIntegerElement = (x: Element): x is Dim | undefined => x === undefined || x instanceof Dim;
