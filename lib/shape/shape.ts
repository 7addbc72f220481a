import { LimitError } from "../base/mod.ts";
import { type Dim, mixHash } from "../dim/mod.ts";
import {
  createJupyterBundle,
  dim as parseDim,
  type DimLike,
  formatDim,
  joinLatexList,
  type LatexOptions,
  toLatex,
} from "../formula/mod.ts";

/** The maximum rank of a tensor. */
export const MAX_RANK = 64;

export function checkRankLimit(rank: number): void {
  if (rank <= MAX_RANK) return;
  throw new LimitError(`the limit is ${MAX_RANK}`, { context: `Cannot hold a shape of rank ${rank}` });
}

/** A shape, the list of its dimensions, or `null` for an unknown rank. */
export type ShapeLike = Shape | readonly DimLike[] | null;

/** An immutable list of dimensions, or a shape of unknown rank. An unknown dimension is a symbol like any other. */
export class Shape {
  /** The shape of unknown rank. */
  static readonly UNKNOWN: Shape = new Shape(undefined);
  /** The shape of rank 0. */
  static readonly SCALAR: Shape = new Shape([]);

  /** The dimensions; undefined if the rank is unknown. */
  readonly dims: readonly Dim[] | undefined;
  #hash = 0;

  /** Keeps `dims` without copying it; undefined is an unknown rank. `Shape.of` also reads numbers and formulas. */
  constructor(dims: readonly Dim[] | undefined) {
    if (dims) checkRankLimit(dims.length);
    this.dims = dims;
  }

  /** The shape that `source` describes: `Shape.of(["N", 3, "2H"])`. */
  static of(source: ShapeLike): Shape {
    if (source instanceof Shape) return source;
    return source ? new Shape(source.map((dim) => parseDim(dim))) : Shape.UNKNOWN;
  }

  /** The number of axes, if it is known. */
  get rank(): number | undefined {
    return this.dims?.length;
  }

  /** Shapes with dimensions of the same form have the same hash. */
  get hash(): number {
    if (this.#hash === 0 && this.dims) {
      let hash = 1;
      for (let axis = 0; axis < this.dims.length; axis++) hash = mixHash(hash + 1, this.dims[axis]!.hash);
      this.#hash = hash;
    }
    return this.#hash;
  }

  /** The dimension of `axis`, counted from the end if negative; undefined if there is no such axis. */
  at(axis: number): Dim | undefined {
    return this.dims?.at(axis);
  }

  /** Whether `other` has the same rank, known or not, and dimensions of the same form. */
  structurallyEquals(other: Shape): boolean {
    const { dims } = this, otherDims = other.dims;
    if (dims === otherDims) return true;
    if (!dims || dims.length !== otherDims?.length) return false;
    // A plain loop, since interning calls this for most tensors.
    for (let axis = 0; axis < dims.length; axis++) {
      if (!dims[axis]!.structurallyEquals(otherDims[axis]!)) return false;
    }
    return true;
  }

  /** The shape with `callback` applied to each dimension and its axis; itself if none changes. */
  map(callback: (dim: Dim, axis: number) => Dim): Shape {
    const { dims } = this;
    let changed: Dim[] | undefined;
    for (let axis = 0; dims && axis < dims.length; axis++) {
      const dim = callback(dims[axis]!, axis);
      if (dim !== dims[axis]) (changed ??= dims.slice())[axis] = dim;
    }
    return changed ? new Shape(changed) : this;
  }

  /** The dimensions as numbers, if all of them are. */
  toNumbers(): number[] | undefined {
    const { dims } = this, numbers = dims && new Array<number>(dims.length);
    for (let axis = 0; dims && axis < dims.length; axis++) {
      if (dims[axis]!.value === undefined) return undefined;
      numbers![axis] = dims[axis]!.value!;
    }
    return numbers;
  }

  /**
   * `[N, 64, ceil(H/2)]`, or `?` for an unknown rank.
   * @param format Prints one dimension; `formatDim` by default. `String` gives the plain formula, and is faster.
   */
  toString(format: (dim: Dim) => string = formatDim): string {
    return this.dims ? `[${this.dims.map((dim) => format(dim)).join(", ")}]` : "?";
  }

  /**
   * The shape as LaTeX math, without delimiters.
   * @param options Those of `formatDim`, and `unicode`.
   */
  toLatex(options?: LatexOptions): string {
    return this.dims ? joinLatexList(this.dims.map((dim) => toLatex(dim, options))) : "?";
  }

  /** Typesets the shape in a Jupyter cell. */
  [Symbol.for("Jupyter.display")](): Record<string, string> {
    return createJupyterBundle(this.toString(), this.toLatex({ unicode: true }));
  }

  /** Numbers and formulas, or `null` for an unknown rank. */
  toJSON(): (number | string)[] | null {
    return this.dims?.map((dim) => dim.toJSON()) ?? null;
  }

  /** Shows the dimensions in Deno's and Node's consoles. */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return this.toString();
  }
}

/** `[N, ?, 4]`, where `?` is an undefined dimension. */
export const formatPartialDims = (dims: readonly (Dim | number | undefined)[]): string =>
  `[${dims.map((dim) => dim ?? "?").join(", ")}]`;
