import { Dim, type Operand } from "../dim/mod.ts";
import { checkRankLimit, Shape } from "../shape/mod.ts";
import { DimMethods } from "./dim_methods.ts";
import { describeMismatch, type DimLocation, formatLocation, type Mismatch } from "./mismatch.ts";

/** A shape whose rank is known. */
export type RankedShape = Shape & { readonly dims: readonly Dim[]; readonly rank: number };

/** Whether a shape's rank is known. */
export const isRanked = (shape: Shape): shape is RankedShape => shape.dims !== undefined;

/**
 * The methods of an `InferenceContext` that work on shapes. All of them accept an unknown rank.
 * @internal
 */
export class ShapeMethods extends DimMethods {
  /** The shape with the dimensions `dims`; an undefined one is unknown. */
  makeShape(dims: readonly (Operand | undefined)[]): RankedShape {
    return new Shape(dims.map((dim) => dim === undefined ? this.unknownDim() : Dim.of(dim))) as RankedShape;
  }

  /** `[]`. */
  scalar(): RankedShape {
    return Shape.SCALAR as RankedShape;
  }

  /** `[length]`. */
  vector(length: Operand | undefined): RankedShape {
    return this.makeShape([length]);
  }

  /** `[rows, columns]`. */
  matrix(rows: Operand | undefined, columns: Operand | undefined): RankedShape {
    return this.makeShape([rows, columns]);
  }

  /** The shape of unknown rank. */
  unknownShape(): Shape {
    return Shape.UNKNOWN;
  }

  /** A shape of `rank` unknown dimensions, or of unknown rank if that is undefined. Reports show `reason`. */
  unknownShapeOfRank(rank: number | undefined, reason?: string): Shape {
    if (rank === undefined) return Shape.UNKNOWN;
    if (rank < 0) this.fail(`a rank cannot be ${rank}`);
    checkRankLimit(rank);
    return new Shape(Array.from({ length: rank }, () => this.unknownDim(reason)));
  }

  /** The number of axes of `shape`, if it is known. */
  rank(shape: Shape): number | undefined {
    return shape.rank;
  }

  /** Whether the number of axes of `shape` is known. */
  rankKnown(shape: Shape): shape is RankedShape {
    return isRanked(shape);
  }

  /**
   * An axis counted from the start: `axis(-1, 4)` is 3.
   * @param axis From `-rank` to `rank - 1`, or else it is an error.
   * @param rankOrDims The rank, or the `dims` of a shape. Those of an input let the error name it.
   */
  axis(axis: number, rankOrDims: number | readonly Dim[]): number {
    const rank = typeof rankOrDims === "number" ? rankOrDims : rankOrDims.length;
    if (!(axis >= -rank && axis < rank)) {
      const operand = typeof rankOrDims === "number" ? undefined : this.resolveOperand(rankOrDims);
      this.fail(`axis ${axis} is out of range for rank ${rank}${formatLocation({ operand })}`, {
        fields: { ...operand !== undefined && { operand }, axis, rank },
      });
    }
    return axis < 0 ? axis + rank : axis;
  }

  /** The dimension of `axis` of `shape`, from the end if negative: `dim([N, C], -1)` is `C`. */
  dim(shape: Shape, axis: number): Dim {
    return shape.dims ? shape.dims[this.axis(axis, shape.dims)]! : this.unknownDim();
  }

  /**
   * Requires `shape` to have `rank` axes, and returns it: `withRank(?, 2)` has two unknown dimensions.
   * @param operand Names `shape` in an error; by default the input that has it.
   */
  withRank(shape: Shape, rank: number, operand?: DimLocation["operand"]): RankedShape {
    if (!isRanked(shape)) return this.unknownShapeOfRank(rank) as RankedShape;
    return shape.rank === rank ? shape : this.#failRank(shape, { expected: rank, operand });
  }

  /**
   * Requires `shape` to have at least `rank` axes, and returns it; an unknown rank stays unknown.
   * @param operand Names `shape` in an error; by default the input that has it.
   */
  withRankAtLeast(shape: Shape, rank: number, operand?: DimLocation["operand"]): Shape {
    if (!isRanked(shape) || shape.rank >= rank) return shape;
    this.#failRank(shape, { expected: rank, relation: "at least", operand });
  }

  /**
   * Requires `shape` to have at most `rank` axes, and returns it; an unknown rank stays unknown.
   * @param operand Names `shape` in an error; by default the input that has it.
   */
  withRankAtMost(shape: Shape, rank: number, operand?: DimLocation["operand"]): Shape {
    if (!isRanked(shape) || shape.rank <= rank) return shape;
    this.#failRank(shape, { expected: rank, relation: "at most", operand });
  }

  #failRank(shape: RankedShape, mismatch: Omit<Mismatch, "actual">, reason?: string): never {
    const operand = this.resolveOperand(mismatch.operand ?? shape);
    reason ??= `${shape.toString(String)} has the wrong rank`;
    const { detail, fields } = describeMismatch(reason, { ...mismatch, operand, actual: shape.rank });
    this.fail(detail, { code: "rank-mismatch", fields });
  }

  /**
   * `mergeDims`: requires `a == b`, and returns the simpler. An error reads "expected `a`, got `b`".
   * @param reason The clause shown beside the constraint and in an error.
   * @param location The operand and the axis that an error names.
   */
  merge(a: Dim, b: Dim, reason?: string, location?: DimLocation): Dim;
  /**
   * Requires `a` to equal `b`, and returns all that is known: `[4, ?]` with `[?, 13]` is `[4, 13]`.
   * @param reason The clause shown beside the constraint and in an error.
   * @param location The operand that an error names; by default the input that has `b`, or else `a`.
   */
  merge(a: Shape, b: Shape, reason?: string, location?: DimLocation): Shape;
  merge(a: Dim | Shape, b: Dim | Shape, reason?: string, location?: DimLocation): Dim | Shape {
    if (a instanceof Dim) return this.mergeDims(a, b as Dim, reason, location);
    const other = b as Shape;
    if (a === other || !isRanked(other)) return a.dims ? a : other;
    if (!isRanked(a)) return other;
    if (a.rank !== other.rank) {
      location ??= this.#locateInput(a, other);
      const [expected, actual] = location.isActualFirst ? [other, a] : [a, other];
      const shapes = `${a.toString(String)} and ${other.toString(String)}`;
      this.#failRank(
        actual,
        { expected: expected.rank, operand: location.operand },
        `${shapes} must have the same rank`,
      );
    }
    return a.map((dim, axis) =>
      dim === other.dims[axis]
        ? dim
        : this.mergeDims(dim, other.dims[axis]!, reason, { ...location ?? this.#locateInput(a, other), axis })
    );
  }

  /** Whichever of two merged shapes is an input, preferably `b`, as the actual value of an error. */
  #locateInput(a: Shape, b: Shape): DimLocation {
    const isActualFirst = this.resolveOperand(b) === undefined && this.resolveOperand(a) !== undefined;
    return { operand: isActualFirst ? a : b, isActualFirst };
  }

  /**
   * Requires `shape` to start with `prefix`, and returns all that is known of each: `[N, 3, W]` with `[2, C]` gives
   * `[2, 3, W]` and `[2, 3]`. If either rank is unknown, both are returned unchanged.
   * @param reason The clause shown beside the constraint and in an error.
   * @param location The operand that an error names; by default the input that has `shape`.
   */
  mergePrefix(
    shape: Shape,
    prefix: Shape,
    reason?: string,
    location: DimLocation = { operand: shape },
  ): [shape: Shape, prefix: Shape] {
    if (!isRanked(shape) || !isRanked(prefix)) return [shape, prefix];
    this.withRankAtLeast(shape, prefix.rank, location.operand);
    const merged = this.merge(
      prefix,
      this.subshape(shape, 0, prefix.rank),
      reason,
      location,
    );
    return [this.concatenate(merged, this.subshape(shape, prefix.rank)), merged];
  }

  /**
   * A range of the axes of `shape`: `subshape([N, C, H, W], 1, -1)` is `[C, H]`.
   * @param start The first axis; counted from the end if negative.
   * @param end The axis after the last, counted likewise; the rank by default.
   */
  subshape(shape: Shape, start: number, end?: number): Shape {
    if (!shape.dims) return shape;
    const lowest = Math.min(start, end ?? 0);
    if (lowest < 0) this.axis(lowest, shape.dims);
    return new Shape(shape.dims.slice(start, end));
  }

  /** The axes of all `shapes`, in order: `concatenate([N], [H, W])` is `[N, H, W]`. */
  concatenate(...shapes: (Shape | readonly Operand[])[]): Shape {
    const dims: Dim[] = [];
    for (const shape of shapes) {
      const sizes = shape instanceof Shape ? shape.dims : shape;
      if (!sizes) return Shape.UNKNOWN;
      for (const dim of sizes) dims.push(Dim.of(dim));
    }
    return new Shape(dims);
  }

  /** `shape` with `dim` at `axis`, which is counted from the end if negative. */
  replaceDim(shape: Shape, axis: number, dim: Operand): Shape {
    if (!shape.dims) return shape;
    const index = this.axis(axis, shape.dims), replacement = Dim.of(dim);
    return shape.dims[index] === replacement ? shape : new Shape(shape.dims.with(index, replacement));
  }

  /** The product of the dimensions of `shape`; a new unknown dimension if its rank is unknown. */
  numElements(shape: Shape | readonly Dim[]): Dim {
    const dims = shape instanceof Shape ? shape.dims : shape;
    return dims ? dims.reduce((product, dim) => product.mul(dim), Dim.of(1)) : this.unknownDim();
  }
}
