/** What is known of one element of a small tensor. */

import { Dim } from "../dim/mod.ts";
import type { DType } from "./dtype.ts";

/**
 * A float that is computed from dimensions, kept as the steps that compute it, since each of them rounds.
 * @internal
 */
export interface FloatExpression {
  /** `cast`, or a function's name such as `mul` or `sqrt`. */
  readonly op: string;
  /** What it is applied to. */
  readonly args: readonly (Dim | number | FloatExpression)[];
  /** The type that the result is rounded to. */
  readonly dtype: DType;
}

/** Integers are `Dim`s, and so are booleans, as 0 or 1. Floats are numbers or float expressions. Unknown is undefined. */
export type Element = Dim | number | FloatExpression | undefined;

/** A tensor's elements in row-major order. */
export type Elements = readonly Element[];

/**
 * Elements that are read from a file on first use, once for all the infos that share them.
 * @internal
 */
export class LazyElements {
  #source: (() => Elements | undefined) | undefined;
  #elements: Elements | undefined;

  /** `source` decodes them. */
  constructor(source: () => Elements | undefined) {
    this.#source = source;
  }

  /** Whether `read` has been called. */
  get isRead(): boolean {
    return this.#source === undefined;
  }

  /** The elements; undefined if the file does not have them. */
  read(): Elements | undefined {
    if (this.#source) this.#elements = this.#source();
    this.#source = undefined;
    return this.#elements;
  }
}

/** Shape functions compute the elements of tensors with at most this many. */
export const MAX_FOLDED = 256;

export const isFloatExpression = (element: Element): element is FloatExpression =>
  typeof element === "object" && !(element instanceof Dim);

/** The element with each dimension in it mapped. */
export function mapElement(element: Element, callback: (dim: Dim) => Dim): Element {
  if (element instanceof Dim) return callback(element);
  if (!isFloatExpression(element)) return element;
  return { ...element, args: element.args.map((arg) => mapElement(arg, callback)!) };
}

export function isSameElement(a: Element, b: Element): boolean {
  if (Object.is(a, b)) return true;
  if (a instanceof Dim && b instanceof Dim) return a.structurallyEquals(b);
  if (!isFloatExpression(a) || !isFloatExpression(b)) return false;
  return a.op === b.op && a.dtype === b.dtype && a.args.length === b.args.length &&
    a.args.every((arg, i) => isSameElement(arg, b.args[i]));
}
