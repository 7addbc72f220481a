import type { Dim } from "../dim/mod.ts";
import { joinLatexList, type LatexOptions, toLatex } from "../formula/mod.ts";
import { Shape } from "./shape.ts";

/**
 * A shape such as `[*batch, C]`, whose first dimension stands for any number of leading axes. That dimension is a
 * symbol, and in formulas it is the product of those axes.
 */
export class VariadicShape extends Shape {
  declare readonly dims: readonly Dim[];

  /** The symbol of the leading axes. */
  get leadingName(): string {
    return this.dims[0]!.name!;
  }

  /** The shape with `leadingDims` as its leading axes. */
  expand(leadingDims: readonly Dim[]): Shape {
    return new Shape([...leadingDims, ...this.dims.slice(1)]);
  }

  override map(callback: (dim: Dim, axis: number) => Dim): Shape {
    const mapped = super.map(callback);
    return mapped !== this && mapped.at(0)!.name === this.leadingName
      ? new VariadicShape(mapped.dims)
      : mapped;
  }

  override toString(format?: (dim: Dim) => string): string {
    return `[*${super.toString(format).slice(1)}`;
  }

  override toLatex(options?: LatexOptions): string {
    return joinLatexList(this.dims.map((dim, axis) => (axis === 0 ? "{*}" : "") + toLatex(dim, options)));
  }

  override toJSON(): (number | string)[] {
    return super.toJSON()!.with(0, `*${this.leadingName}`);
  }
}
