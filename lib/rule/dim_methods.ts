import { type ErrorDetails, ShapeError } from "../base/mod.ts";
import {
  type AssumptionSet,
  type Condition,
  decide,
  Dim,
  divisible,
  eq,
  ge,
  guardDivisors,
  indicator,
  le,
  mapDims,
  not,
  type Operand,
  simplifyCondition,
} from "../dim/mod.ts";
import { Shape, type TensorInfo } from "../shape/mod.ts";
import type { DriverInterface, FreshSize } from "./driver_interface.ts";
import { createConflictError, type DimLocation, type Mismatch } from "./mismatch.ts";

export const NON_NEGATIVE = "a size cannot be negative";

/**
 * The methods of an `InferenceContext` that work on dimensions and conditions.
 * @internal
 */
export class DimMethods {
  /** What is known of each input; undefined for one that is omitted. */
  readonly inputs: readonly (TensorInfo | undefined)[];
  protected readonly driver: DriverInterface;

  /**
   * Only the driver makes contexts.
   * @internal
   */
  constructor(driver: DriverInterface, inputs: DimMethods["inputs"]) {
    this.inputs = inputs;
    this.driver = driver;
  }

  /** What is known of the symbols where this node runs. */
  get facts(): AssumptionSet {
    return this.driver.scopes.current.facts;
  }

  /**
   * Throws the error that the node can never run. The driver adds its op, its name and its input shapes.
   * @param detail The cause, as a clause that names the operand, the expected value and the actual one.
   * @param details The error's `code`, which is `invalid-shape` by default, and its `fields`.
   */
  fail(detail: string, details?: Pick<ErrorDetails, "code" | "fields">): never {
    throw new ShapeError(detail, details);
  }

  /** Reports `message` as a warning on this node. The inference continues. */
  warn(message: string): void {
    this.driver.constraints.warn(message);
  }

  /** True if `condition` always holds here, false if it never does, else undefined. */
  decide(condition: Condition): boolean | undefined {
    return typeof condition === "boolean" ? condition : decide(condition, this.facts);
  }

  /** Whether `condition` is shown to hold. False means "not shown". */
  proves(condition: Condition): boolean {
    return this.decide(condition) === true;
  }

  /** The number that `dim` must be here, if there is only one. */
  valueOf(dim: Dim): number | undefined {
    return dim.value ?? this.facts.getConstantValue(dim);
  }

  /** Whether `dim` must be one number here, which `valueOf` returns. */
  valueKnown(dim: Dim): boolean {
    return this.valueOf(dim) !== undefined;
  }

  /**
   * Records a constraint, and throws if it can never hold.
   * @param condition What must hold for the node to run. One that always holds is not recorded.
   * @param reason A clause such as "the window must fit", shown beside the constraint and in an error.
   * @param evidence What the error shows: an expected and an actual value, or a list of dimensions.
   */
  require(condition: Condition, reason: string, evidence?: Mismatch | readonly Dim[]): void {
    if (this.tryRequire(condition, reason)) return;
    if (!evidence || !("actual" in evidence)) throw createConflictError(condition, reason, evidence);
    throw createConflictError(condition, reason, {
      ...evidence,
      operand: this.resolveOperand(evidence.operand),
    });
  }

  /** The name or the index by which an error refers to `operand`. Inputs may share a shape: "input 1 or 2". */
  protected resolveOperand(operand: DimLocation["operand"] | Shape["dims"]): string | number | undefined {
    if (typeof operand !== "object") return operand;
    const dims = operand instanceof Shape ? operand.dims : operand;
    const indices = [...this.inputs.keys()].filter((i) => dims && this.inputs[i]?.shape.dims === dims);
    return indices.length > 1 ? `input ${indices.join(" or ")}` : indices[0];
  }

  /** Records a constraint; false if it can never hold. */
  protected tryRequire(condition: Condition, reason: string): boolean {
    return typeof condition === "boolean" ? condition : this.driver.constraints.require(condition, reason);
  }

  /**
   * Records an assumption of the formulas, not of the model. Returns false if it can never hold.
   * @param condition The assumption. Where it fails, `bind` runs the inference again.
   * @param reason A clause such as "exact below 2^24", shown beside the assumption.
   */
  presume(condition: Condition, reason: string): boolean {
    const undecided = simplifyCondition(condition, this.facts);
    if (typeof undecided !== "boolean") this.driver.constraints.presume(undecided, reason);
    return undecided !== false;
  }

  /**
   * A new symbol for a dimension that no formula gives; its bound itself, if the bounds meet.
   * @param request The symbol's name, the reason for it, and its bounds, which are 0 and none by default.
   */
  freshDim(request: FreshSize): Dim {
    const { min = 0, max } = request;
    return max !== undefined && this.proves(le(max, min))
      ? Dim.of(min)
      : this.driver.symbols.freshDim(request);
  }

  /** A new symbol for a dimension of which nothing is known. Reports show `reason` beside it. */
  unknownDim(reason = "it depends on something that is not known"): Dim {
    return this.freshDim({ name: "unknown", reason });
  }

  /**
   * Requires `a == b`, and returns the simpler, or `a` on a tie: `mergeDims(2*floor(H/2), H)` is `H`.
   * @param a The expected value in an error, unless `location.isActualFirst`.
   * @param b The actual value in an error.
   * @param reason The clause shown beside the constraint and in an error.
   * @param location The operand and the axis that an error names.
   */
  mergeDims(a: Dim, b: Dim, reason = "the dimensions must match", location?: DimLocation): Dim {
    if (a.structurallyEquals(b)) return a;
    const representative = this.selectRepresentative(a, b), condition = eq(a, b);
    if (this.tryRequire(condition, reason)) return representative;
    const [expected, actual] = location?.isActualFirst ? [b, a] : [a, b];
    const operand = this.resolveOperand(location?.operand);
    throw createConflictError(condition, reason, { ...location, operand, expected, actual }, [a, b]);
  }

  /** Whether `dim` holds a symbol that stands for something unknown. */
  hasUnknownSymbol(dim: Dim): boolean {
    return this.driver.symbols.hasUnknownSymbol(dim);
  }

  /** Of `a` and `b`, which are equal here, the preferred one: without unknown symbols, then the shorter. */
  selectRepresentative(a: Dim, b: Dim): Dim {
    const order = +this.hasUnknownSymbol(a) - +this.hasUnknownSymbol(b) ||
      a.complexity - b.complexity;
    return order > 0 ? b : a;
  }

  /**
   * Requires `dim` to equal `value`, and returns the simpler of the two.
   * @param reason The clause shown beside the constraint and in an error.
   * @param location The operand and the axis that an error names.
   */
  withValue(
    dim: Dim,
    value: Operand,
    reason = `the dimension must be ${value}`,
    location?: DimLocation,
  ): Dim {
    return this.mergeDims(Dim.of(value), dim, reason, location);
  }

  /** `a + b`. */
  add(a: Operand, b: Operand): Dim {
    return Dim.of(a).add(b);
  }

  /**
   * `a - b`, which must not be negative.
   * @param reason The clause shown beside the constraint and in an error.
   * @param location The operand and the axis of `a`, which an error names.
   */
  subtract(a: Operand, b: Operand, reason: string = NON_NEGATIVE, location?: DimLocation): Dim {
    this.require(ge(a, b), reason, { ...location, actual: a, relation: "at least", expected: b });
    return Dim.of(a).sub(b);
  }

  /** `a * b`. */
  multiply(a: Operand, b: Operand): Dim {
    return Dim.of(a).mul(b);
  }

  /**
   * `floor(a/b)`, for `b >= 1`.
   * @param evenly Requires `b` to divide `a`. A string is also the reason for that constraint.
   * @param location The operand and the axis of `a`, which an error names.
   */
  divide(a: Operand, b: Operand, evenly: boolean | string = false, location?: DimLocation): Dim {
    this.require(ge(b, 1), "a divisor must be at least 1", { actual: b, relation: "at least", expected: 1 });
    const quotient = this.simplify(Dim.of(a).floorDiv(b));
    const reason = typeof evenly === "string" ? evenly : "the size must divide evenly";
    if (!evenly) return quotient;
    this.require(divisible(a, b), reason, { ...location, actual: a, relation: "a multiple of", expected: b });
    return quotient;
  }

  /** `max(a, b)`, resolved where the facts allow. */
  max(a: Operand, b: Operand): Dim {
    const ordered = this.decide(ge(a, b));
    return ordered === undefined ? this.simplify(Dim.of(a).max(b)) : Dim.of(ordered ? a : b);
  }

  /** `min(a, b)`, resolved where the facts allow. */
  min(a: Operand, b: Operand): Dim {
    const ordered = this.decide(ge(a, b));
    return ordered === undefined ? this.simplify(Dim.of(a).min(b)) : Dim.of(ordered ? b : a);
  }

  /** `dim` in its simplest form here. Output shapes are simplified automatically. */
  simplify(dim: Dim): Dim {
    return dim.isConstant || dim.complexity === 1 ? dim : this.facts.simplify(dim);
  }

  /** `a` where `condition` holds and `b` elsewhere, as one formula. The one not chosen may divide by 0. */
  choose(condition: Condition, a: Operand, b: Operand): Dim {
    const undecided = simplifyCondition(mapDims(condition, (e) => this.simplify(e)), this.facts);
    if (typeof undecided === "boolean") return Dim.of(undecided ? a : b);
    const yes = guardDivisors(Dim.of(a), this.facts), no = guardDivisors(Dim.of(b), this.facts);
    const whenTrue = this.facts.createChild(), whenFalse = this.facts.createChild();
    if (!whenTrue.assume(undecided)) return no;
    if (!whenFalse.assume(not(undecided))) return yes;
    const coversBoth = (dim: Dim): boolean =>
      decide(eq(dim, yes), whenTrue)! && decide(eq(dim, no), whenFalse)!;
    return [yes, no].find(coversBoth) ?? [this.max(yes, no), this.min(yes, no)].find(coversBoth) ??
      this.simplify(no.add(indicator(undecided).mul(yes.sub(no))));
  }
}
