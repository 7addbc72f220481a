/** The input shapes of a static export. */

import type { Inference } from "../../infer/mod.ts";
import { getConstraintSystem } from "../shared/constraint_system.ts";

/** Sizes by input name. */
export type FixedShapes = Readonly<Record<string, readonly number[]>>;

/** The inputs to which the file gives numbers, and an override other numbers. */
export function getOverriddenInputs(inference: Inference): FixedShapes {
  return Object.fromEntries(inference.graph.inputs.flatMap((input) => {
    const own = inference.graph.graph.replacedSizes.get(input),
      given = inference.frames[0]!.infos[input.id]?.shape.toNumbers();
    const isReplaced = given && own?.every((size) => size !== undefined) &&
      own.some((size, i) => size !== given[i]);
    return isReplaced ? [[input.name, own as number[]]] : [];
  }));
}

/** The inputs' shapes, if the model itself makes them all numbers. */
export function getStaticInputs(inference: Inference): FixedShapes | null {
  const { graph, bindings } = inference;
  if (getConstraintSystem(inference).symbols.length > 0 || Object.keys(bindings).length > 0) return null;
  const shapes = graph.inputs.map((input) => [input, inference.of(input).toNumbers()] as const);
  const areOwn = shapes.every(([input, sizes]) =>
    sizes?.every((size, i) => size === (graph.graph.replacedSizes.get(input) ?? sizes)[i])
  );
  return areOwn ? Object.fromEntries(shapes.map(([{ name }, sizes]) => [name, sizes!])) : null;
}
