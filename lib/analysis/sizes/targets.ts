/** Target shapes, as `solve` and `checkContract` take them. */

import { createArgumentError, InputError, quote } from "../../base/mod.ts";
import { type Dim, eq } from "../../dim/mod.ts";
import { dim, type DimLike, parseShape } from "../../formula/mod.ts";
import type { Inference } from "../../infer/mod.ts";
import { VariadicShape } from "../../shape/mod.ts";
import { getConstraintSystem, type SourcedConstraint } from "../shared/constraint_system.ts";

/** A shape as text, such as `"N,512,7,?"`, or as a list. `?` and `null` stand for any size. */
export type TargetShape = string | readonly (DimLike | null)[];

/** The dimensions that a tensor is to have; undefined for any size. */
export type Target = readonly [tensor: string, dims: readonly (Dim | undefined)[]];

/** Parses each of `shapes`. An error names `caller` and its `parameter`. */
export function parseTargets(
  caller: string,
  parameter: string,
  shapes: Readonly<Record<string, TargetShape>>,
): Target[] {
  return Object.entries(shapes).map(([tensor, shape]) => {
    if (typeof shape === "string") return [tensor, parseShape(shape).map((size) => size ?? undefined)];
    if (Array.isArray(shape)) {
      return [
        tensor,
        shape.map((size) => size === null || size === "?" || size === -1 ? undefined : dim(size)),
      ];
    }
    const expected = 'a shape such as "N,512,7,?", or an array of dimensions';
    throw createArgumentError(caller, `${parameter}.${tensor}`, expected, shape);
  });
}

/** The equations for the tensors to have their target dimensions. Throws if a rank differs. */
export function createTargetConstraints(
  inference: Inference,
  targets: readonly Target[],
): SourcedConstraint[] {
  return targets.flatMap(([tensor, sizes]) => {
    const context = `Cannot solve for ${quote(tensor)}`, shape = inference.of(tensor);
    if (!shape.dims) throw new InputError("its rank is unknown", { context });
    if (shape.rank !== sizes.length) {
      const detail = shape instanceof VariadicShape
        ? `its shape ${shape} has no fixed rank; give the input a fixed rank, or use bindShapes`
        : `its shape ${shape} has ${shape.rank} axes, not ${sizes.length}`;
      throw new InputError(detail, { code: "rank-mismatch", context });
    }
    return shape.dims.flatMap((size, axis) => {
      const goal = sizes[axis]?.substitute(inference.bindings);
      if (!goal || goal.structurallyEquals(size)) return [];
      getConstraintSystem(inference).checkSymbols(
        goal.symbols,
        `solve for ${quote(tensor)}`,
        " (? stands for any size)",
      );
      return { condition: eq(size, goal), target: { tensor, axis, actual: size, expected: goal } };
    });
  });
}

/** Whether no shape of `bound` contradicts its target. */
export const allowsTargets = (bound: Inference, targets: readonly Target[]): boolean =>
  targets.every(([tensor, dims]) =>
    !bound.of(tensor).dims ||
    bound.of(tensor).rank === dims.length &&
      createTargetConstraints(bound, [[tensor, dims]]).every(({ condition }) => condition !== false)
  );
