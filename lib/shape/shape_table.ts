import { Shape } from "./shape.ts";

/** A table with this many shapes is emptied, which bounds its memory. */
const CAPACITY = 65_536;

/**
 * Interns shapes: maps all equal shapes to one object, which caches can then use as a key.
 * @internal
 */
export class ShapeTable {
  readonly #shapesByHash = new Map<number, Shape>();

  intern(shape: Shape): Shape {
    if (!shape.dims) return Shape.UNKNOWN;
    const shapes = this.#shapesByHash;
    let { hash } = shape;
    for (let known; (known = shapes.get(hash)); hash++) if (known.structurallyEquals(shape)) return known;
    if (shapes.size >= CAPACITY) shapes.clear();
    shapes.set(hash, shape);
    return shape;
  }
}
