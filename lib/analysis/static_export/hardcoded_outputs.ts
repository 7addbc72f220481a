/** Outputs that the file declares dynamic and that are constant: the export ran, but recorded one size. */

import { Dim, eq } from "../../dim/mod.ts";
import type { Tensor } from "../../graph/mod.ts";
import type { Inference } from "../../infer/mod.ts";
import { Budget, DEFAULT_WORK, entails } from "../../solver/mod.ts";
import { type DimLocation, formatValue } from "../provenance/dim_location.ts";
import { getTracer, type Tracer } from "../provenance/tracer.ts";
import { getConstraintSystem } from "../shared/constraint_system.ts";
import { toNodeReference } from "../shared/node_reference.ts";
import type { HardcodedConstant } from "./findings.ts";

/** An output with a constant dimension where the file declares a symbol of the inputs. */
export interface HardcodedOutput {
  /** Its name. */
  readonly output: string;
  /** Its declared shape; null for a dimension that is not declared in terms of the inputs. */
  readonly declared: readonly (number | string | null)[];
  /** Its inferred shape. */
  readonly actual: readonly (number | string)[];
  /** The axes that are declared dynamic and are constant. */
  readonly axes: readonly number[];
  /** The constants whose elements those axes derive from; empty if they come from a weight or a reduction. */
  readonly constants: readonly Pick<HardcodedConstant, "node" | "tensor" | "values">[];
}

/** A symbol that the constraints fix at the output's constant is declared correctly, and is not reported. */
export function findHardcodedOutputs(inference: Inference): HardcodedOutput[] {
  const system = getConstraintSystem(inference), budget = new Budget(DEFAULT_WORK / 4);
  return inference.graph.outputs.flatMap((output) => {
    const declared = inference.graph.declaredTypes.get(output)?.dims,
      { shape, details } = inference.info(output);
    const actual = shape.dims;
    if (!declared || declared.length !== actual?.length || details.declared) return [];
    const axes = [...declared.keys()].filter((axis) => {
      const size = declared[axis];
      return size && !size.isConstant && actual[axis]!.isConstant &&
        size.symbols.every((symbol) => system.symbols.includes(symbol)) &&
        !entails(system.region, eq(size, actual[axis]!), budget);
    });
    if (axes.length === 0) return [];
    const tracer = getTracer(inference), locations = tracer.getLocations(output);
    return {
      output: output.name,
      declared: declared.map((size) => size?.toJSON() ?? null),
      actual: actual.map((size) => size.toJSON()),
      axes,
      constants: findShapeConstants(tracer, axes.map((axis) => locations[axis]!)),
    };
  });
}

/** Traces the `axes` upstream to the constants that hold them as positive elements. */
function findShapeConstants(tracer: Tracer, axes: readonly DimLocation[]): HardcodedOutput["constants"] {
  // For each location, the nearest axis downstream of it.
  const consumers = new Map(axes.map((location) => [location, location])),
    constants = new Map<Tensor, HardcodedOutput["constants"][number]>();
  for (const [location, consumer] of consumers) {
    const { copied, operands } = tracer.getDerivation(location);
    const sources = copied ? [copied] : operands;
    for (const source of sources) {
      if (!consumers.has(source)) consumers.set(source, source.kind === "axis" ? source : consumer);
    }
    const { node } = tracer.getDerivation(consumer), { kind, tensor, frame, value } = location;
    const isSize = kind === "element" && value instanceof Dim && value.constantTerm > 0n;
    if (!isSize || !node || sources.length > 0 || !tracer.isConstant(location)) continue;
    const elements = tracer.getLocations(tensor, frame).filter((each) => each.kind === "element");
    const values = elements.map((element) => formatValue(element.value));
    constants.set(tensor, { tensor: tensor.name, values, node: toNodeReference(node) });
  }
  return [...constants.values()];
}
