/** What actual shapes say about an inference's inputs and symbols. */

import { InputError, quote } from "../base/mod.ts";
import { type Bindings, Dim } from "../dim/mod.ts";
import type { Tensor } from "../graph/mod.ts";
import { alignShapes, solveAxes } from "../shape/match_shapes.ts";
import { parseShapePattern, Shape, VariadicShape } from "../shape/mod.ts";
import type { Inference } from "./inference.ts";

type Shapes = ReadonlyMap<string, number[]>;

function alignInferredShapes(inference: Inference, shapes: Shapes): ReturnType<typeof alignShapes> {
  // A definition uses only earlier symbols, so the reverse order removes all defined ones.
  const definitions = inference.symbols.filter(({ formula }) => formula).reverse();
  const inlineDefinitions = (dim: Dim): Dim =>
    definitions.reduce((result, { name, formula }) => result.substitute({ [name]: formula! }), dim);
  const patterns = [...shapes.keys()].map((name) =>
    [name, parseShapePattern(inference.of(name).map(inlineDefinitions))] as const
  );
  return alignShapes(new Map(patterns), shapes);
}

/** The new shapes of the inputs whose rank is unknown or variadic in `inference`, and that `shapes` fixes. */
export function resolveInputRanks(inference: Inference, shapes: Shapes): Map<Tensor, Shape> {
  const { leadingAxes } = alignInferredShapes(inference, shapes), { graph, inputs } = inference.graph;
  const resolved = new Map<Tensor, Shape>();
  for (const input of inputs) {
    const shape = inference.of(input);
    if (!(shape instanceof VariadicShape) || !leadingAxes.has(shape.leadingName)) continue;
    resolved.set(input, shape.expand(leadingAxes.get(shape.leadingName)!.map((size) => Dim.of(size))));
  }
  for (const [name, dims] of shapes) {
    const tensor = graph.find(name);
    if (tensor && inputs.includes(tensor) && !inference.of(tensor).dims) resolved.set(tensor, Shape.of(dims));
  }
  return resolved;
}

/** The values of the symbols that `shapes` determine. Throws a `ShapeError` if they contradict `inference`. */
export function solveBindings(inference: Inference, shapes: Shapes): Bindings {
  const unrankedName = [...shapes.keys()].find((name) => !inference.of(name).dims);
  if (unrankedName !== undefined) {
    throw new InputError("its rank is unknown", { context: `Cannot match ${quote(unrankedName)}` });
  }
  return Object.fromEntries(solveAxes(alignInferredShapes(inference, shapes).equations));
}
