import { InputError } from "../base/mod.ts";
import { type Condition, Dim, mapDims, printCondition } from "../dim/mod.ts";
import { dim, type DimLike } from "../formula/mod.ts";
import { type DType, isFloat } from "./dtype.ts";
import { type Element, type Elements, isSameElement, LazyElements, mapElement } from "./element.ts";
import { Shape, type ShapeLike } from "./shape.ts";
import type { ShapeTable } from "./shape_table.ts";

/** The least and the greatest element of an integer tensor. Unless it is empty, both occur in it. */
export interface ValueRange {
  /** The least element. */
  readonly min: Dim;
  /** The greatest element. */
  readonly max: Dim;
}

/** What a sequence, an optional, a tensor list or a resource handle holds. */
export interface ContainerInfo {
  /** How many tensors: 0 or 1 for an optional, 1 for a handle. */
  readonly length: Dim;
  /** What is true of each of them. */
  readonly common: TensorInfo;
  /** Each of them, where that is known. */
  readonly items?: readonly TensorInfo[];
  /** For each axis, the sum of their dimensions, where a loop has found it and `common` does not give it. */
  readonly totals?: readonly (Dim | undefined)[];
}

/** What a tensor is where a condition holds. */
export interface Variant {
  /** The condition, on dimensions. */
  readonly when: Condition;
  /** The tensor there. */
  readonly info: TensorInfo;
}

/**
 * The parts of a `TensorInfo` that most tensors lack.
 * @internal
 */
export class TensorDetails {
  /** For integer tensors too large or too symbolic to have values. */
  readonly valueRange?: ValueRange;
  /** With `valueRange`: the constant difference between consecutive elements in row-major order, as in a range. */
  readonly step?: number;
  /** The value range of each column, where the elements are read in rows of that many, as rows of indices are. */
  readonly columns?: readonly (ValueRange | undefined)[];
  /** The graph input whose elements this holds, all of them and unchanged. */
  readonly source?: string;
  /** No element is negative, as in a count of flags. */
  readonly nonNegative?: boolean;
  /** For integers with no value range: an upper bound, such as the greatest cumulative sum that a mask can give. */
  readonly dataMaximum?: Dim;
  /** The elements are computed from positions along a dynamic axis, so a larger dimension may give larger ones. */
  readonly isPositional?: boolean;
  /** An upstream node has an error, so nothing is inferred from this tensor. */
  readonly failed?: boolean;
  /** For a container. */
  readonly contents?: ContainerInfo;
  /** For a rank that depends on dimensions, as downstream of `x.squeeze(2)`. Exactly one holds. Shape functions never see them. */
  readonly variants?: readonly Variant[];
  /** The tensor exists only where this holds, as downstream of TensorFlow's Switch. */
  readonly guard?: Condition;
  /** It depends on a declared shape downstream of an unsupported op. */
  readonly declared?: boolean;
  /** For a stored tensor: whether the file lists it as a parameter, and not as a buffer or a constant. */
  readonly isParameter?: boolean;
  /** For a stored tensor: the bytes of the scales and zero points that the file keeps with it; null if unknown. */
  readonly quantizationBytes?: number | null;
}

/** Elements as users give them: numbers, booleans or formulas, nested to any depth. */
export type ValuesLike = DimLike | boolean | readonly ValuesLike[];

/** It has every field, so the details that `with` derives from it share one layout, and reading them is monomorphic. */
const NO_DETAILS: TensorDetails = { ...new TensorDetails() };

/** Constants belong to a graph and outlive its inferences, so value ids are unique across all of them. */
let lastValueId = 0;

/** All that is known of a tensor. It is immutable, and any part may be unknown. */
export class TensorInfo {
  /** Nothing is known. */
  static readonly UNKNOWN: TensorInfo = new TensorInfo(undefined, Shape.UNKNOWN);
  /** The output of a node that has an error, and an undefined tensor. */
  static readonly FAILED: TensorInfo = new TensorInfo(undefined, Shape.UNKNOWN, undefined, { failed: true });

  /** The element type. */
  readonly dtype: DType | undefined;
  /** The shape. */
  readonly shape: Shape;
  /** The rest. */
  readonly details: TensorDetails;
  #values: Elements | LazyElements | undefined;
  #valueId = 0;

  /**
   * What is known of one tensor.
   * @param dtype The element type; undefined if it is unknown.
   * @param shape The shape, which must be all numbers if there are `values`.
   * @param values The elements in row-major order, or a function that is called on their first use.
   * @param details Further facts, such as the range of the elements; none by default.
   */
  constructor(
    dtype: DType | undefined,
    shape: Shape,
    values?: Elements | LazyElements | (() => Elements | undefined),
    details = NO_DETAILS,
  ) {
    this.dtype = dtype;
    this.shape = shape;
    this.details = details;
    this.#values = typeof values === "function" ? new LazyElements(values) : values;
  }

  /**
   * A tensor with these elements: `TensorInfo.constant([[1, 2], ["N", 4]], "int64")`.
   * @param values One element or nested lists of them. An integer element may be a formula.
   * @param dtype The element type; by default it follows from `values`.
   * @param shape The shape; by default that of the nested lists.
   */
  static constant(values: ValuesLike, dtype?: DType, shape?: ShapeLike): TensorInfo {
    const nested: number[] = [];
    let level: ValuesLike[] = [values];
    while (level.some(Array.isArray)) {
      const length = Array.isArray(level[0]) ? level[0].length : -1;
      if (level.some((row) => !Array.isArray(row) || row.length !== length)) {
        throw new InputError("its rows differ in length", { context: "Cannot make a tensor" });
      }
      nested.push(length);
      level = (level as ValuesLike[][]).flat();
    }
    const flat = level as (DimLike | boolean)[];
    dtype ??= typeof flat[0] === "boolean"
      ? "bool"
      : flat.some((x) => typeof x === "number" && !Number.isInteger(x))
      ? "float32"
      : "int64";
    const sizes = Shape.of(shape ?? nested);
    if (sizes.toNumbers()?.reduce((a, b) => a * b, 1) !== flat.length) {
      const context = `Cannot make a tensor of shape ${sizes}`;
      throw new InputError(`got ${flat.length} values`, { context });
    }
    return new TensorInfo(dtype, sizes, flat.map((x) => toElement(x, dtype)));
  }

  /**
   * Identifies the run-time value: tensors with one id hold the same elements, known or not. `with`, `map` and a
   * change of shape give a new id. Undefined for `UNKNOWN` and `FAILED`, which stand for many values.
   */
  get valueId(): number | undefined {
    return this === TensorInfo.UNKNOWN || this === TensorInfo.FAILED
      ? undefined
      : this.#valueId ||= ++lastValueId;
  }

  /** Whether `values` may be defined. This does not read lazy elements. */
  get hasValues(): boolean {
    return this.#values !== undefined;
  }

  /** Whether it has lazy elements that `values` has not read yet. */
  get hasUnreadValues(): boolean {
    return this.#values instanceof LazyElements && !this.#values.isRead;
  }

  /**
   * Whether it has too many elements to fold, and they may grow with a dimension, as those of a range do.
   * @internal
   */
  get hasGrowingElements(): boolean {
    if (this.details === NO_DETAILS || this.hasValues) return false;
    const { valueRange: range, dataMaximum, isPositional = false } = this.details;
    return range ? !range.min.isConstant || !range.max.isConstant : isPositional && !dataMaximum?.isConstant;
  }

  /**
   * Whether its elements, known or not, may depend on a dimension or an iteration number.
   * @internal
   */
  get holdsPositions(): boolean {
    return this.hasGrowingElements || Array.isArray(this.#values) && this.#values.some(isSymbolic);
  }

  /** Whether `map` could find a symbol in it. This does not read lazy elements. */
  get hasSymbols(): boolean {
    return this.details.contents !== undefined || (this.shape.dims?.some(isSymbolic) ?? false) ||
      Array.isArray(this.#values) && this.#values.some(isSymbolic);
  }

  /** The elements in row-major order, if any are known. A file's constant is read on first use. */
  get values(): Elements | undefined {
    return this.#values instanceof LazyElements ? this.#values = this.#values.read() : this.#values;
  }

  /** For the driver: replaces `shape` by the equal shape in `table`. A copy of the info would have a new `valueId`. */
  internShape(table: ShapeTable): void {
    (this as { shape: Shape }).shape = table.intern(this.shape);
  }

  /** An equal info with a new `valueId`; itself if it has none. */
  copy(): TensorInfo {
    return this === TensorInfo.UNKNOWN || this === TensorInfo.FAILED
      ? this
      : new TensorInfo(this.dtype, this.shape, this.#values, this.details);
  }

  /** The same elements in the same order, under `shape`, which must have as many. */
  reshaped(shape: Shape): TensorInfo {
    if (shape === this.shape) return this;
    const values = shape.dims?.every((size) => size.isConstant) ? this.#values : undefined;
    return new TensorInfo(this.dtype, shape, values, this.details);
  }

  /** The same tensor with the fields of `details` replaced, and its other details kept. */
  with(details: TensorDetails): TensorInfo {
    return new TensorInfo(this.dtype, this.shape, this.#values, { ...this.details, ...details });
  }

  /**
   * The same tensor with every dimension in it mapped.
   * @param callback Applied to each `Dim` of the shape, the elements and the details.
   * @param shape The result's shape, if the caller has mapped it already.
   */
  map(callback: (dim: Dim) => Dim, shape: Shape = this.shape.map(callback)): TensorInfo {
    const own = this.#values, { valueRange, columns, dataMaximum, contents, guard, variants } = this.details;
    const mapRange = (x: ValueRange | undefined): ValueRange | undefined =>
      x && { min: callback(x.min), max: callback(x.max) };
    // Elements that are still to be read come from a file, and hold no symbols.
    const values = Array.isArray(own) ? own.map((element: Element) => mapElement(element, callback)) : own;
    const details: TensorDetails =
      !valueRange && !columns && !dataMaximum && !contents && !variants && guard === undefined
        ? this.details
        : {
          ...this.details,
          valueRange: mapRange(valueRange),
          columns: columns?.map(mapRange),
          dataMaximum: dataMaximum && callback(dataMaximum),
          variants: variants?.map(({ when, info }) => ({
            when: mapDims(when, callback),
            info: info.map(callback),
          })),
          guard: guard && mapDims(guard, callback),
          contents: contents && {
            length: callback(contents.length),
            common: contents.common.map(callback),
            items: contents.items?.map((item) => item.map(callback)),
            totals: contents.totals?.map((total) => total && callback(total)),
          },
        };
    return new TensorInfo(this.dtype, shape, values, details);
  }

  /** Every dimension that `map` visits. */
  collectDims(): Dim[] {
    const dims: Dim[] = [];
    this.map((dim) => (dims.push(dim), dim));
    return dims;
  }

  /**
   * Whether both have the same element type and details.
   * @internal
   */
  hasSameTypeAndDetails(other: TensorInfo): boolean {
    return this.dtype === other.dtype &&
      (this.details === other.details || areSameDetails(this.details, other.details));
  }

  /** What `console.log` prints, without the details that it lacks. */
  [Symbol.for("nodejs.util.inspect.custom")](): object {
    const details = Object.entries(this.details).filter(([, value]) => value !== undefined);
    return { dtype: this.dtype, shape: this.shape, ...Object.fromEntries(details) };
  }

  /** Whether `other` has the same type, shape, elements and details. */
  structurallyEquals(other: TensorInfo): boolean {
    return this === other ||
      this.shape.structurallyEquals(other.shape) && this.hasSameTypeAndDetails(other) &&
        (this.#values === other.#values ||
          this.hasValues && other.hasValues && areSameLists(this.values, other.values, isSameElement));
  }
}

const isSymbolic = (x: Element): boolean => x instanceof Dim ? !x.isConstant : typeof x === "object";

function toElement(value: DimLike | boolean, dtype: DType): Element {
  if (!isFloat(dtype)) return dim(typeof value === "boolean" ? +value : value);
  if (typeof value !== "string" && !(value instanceof Dim)) {
    return dtype === "float64" ? Number(value) : Math.fround(Number(value));
  }
  return { op: "cast", args: [dim(value)], dtype };
}

const areSameOptionals = <T>(a: T | undefined, b: T | undefined, same: (a: T, b: T) => boolean): boolean =>
  a === b || a !== undefined && b !== undefined && same(a, b);

const areSameLists = <T>(a: readonly T[] | undefined, b: typeof a, same: (a: T, b: T) => boolean): boolean =>
  areSameOptionals(a, b, (a, b) => a.length === b.length && a.every((x, i) => same(x, b[i]!)));

const areSameContents = (a: ContainerInfo, b: ContainerInfo): boolean =>
  a.length.structurallyEquals(b.length) && a.common.structurallyEquals(b.common) &&
  areSameLists(a.items, b.items, (x, y) => x.structurallyEquals(y)) &&
  areSameLists(a.totals, b.totals, isSameElement);

export const areSameRanges = (a: ValueRange | undefined, b: ValueRange | undefined): boolean =>
  areSameOptionals(a, b, (x, y) => x.min.structurallyEquals(y.min) && x.max.structurallyEquals(y.max));

const areSameConditions = (a: Condition, b: Condition): boolean => printCondition(a) === printCondition(b);

const areSameDetails = (a: TensorDetails, b: TensorDetails): boolean =>
  a.source === b.source && a.failed === b.failed && a.declared === b.declared &&
  a.nonNegative === b.nonNegative && a.isPositional === b.isPositional && a.step === b.step &&
  a.isParameter === b.isParameter && a.quantizationBytes === b.quantizationBytes &&
  isSameElement(a.dataMaximum, b.dataMaximum) && areSameOptionals(a.contents, b.contents, areSameContents) &&
  areSameRanges(a.valueRange, b.valueRange) && areSameLists(a.columns, b.columns, areSameRanges) &&
  areSameLists(
    a.variants,
    b.variants,
    (x, y) => areSameConditions(x.when, y.when) && x.info.structurallyEquals(y.info),
  ) &&
  areSameOptionals(a.guard, b.guard, areSameConditions);
