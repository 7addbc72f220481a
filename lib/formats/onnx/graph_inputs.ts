/** A model's inputs, and the declared types of its other tensors in terms of the inputs' symbols. */

import { Dim } from "../../dim/mod.ts";
import { type DeclaredType, getBuilder, type Graph } from "../../graph/mod.ts";
import { MAX_RANK, Shape, TensorInfo } from "../../shape/mod.ts";
import { declareInputs, type InputShapes } from "../shared/input_shapes.ts";
import { createInfoFromType, type DeclaredValue, type OnnxType } from "./types.ts";

/** Converts a type in the file to the graph's declared type. */
export type DeclarationResolver = (type: OnnxType) => DeclaredType;

/** An optional tensor has one shape if it is there; the tensors of a sequence may all differ. */
const unwrapOptional = (type: OnnxType): OnnxType => type.dtype === "optional" ? type.element! : type;

function createInputInfo(graph: Graph, name: string, type: OnnxType, shape: Shape | undefined): TensorInfo {
  const { dtype, element } = type, { symbols } = graph;
  if (!element) return shape?.dims ? new TensorInfo(dtype, shape) : createInfoFromType(type);
  const isOptional = dtype === "optional", counter = `${name}_${isOptional ? "given" : "length"}`;
  const count = symbols.find(counter) ? symbols.getAxisSymbol(counter, 0) : symbols.getOrCreate(counter);
  const contents = {
    length: isOptional ? count.min(1) : count,
    common: createInputInfo(graph, `${name}_item`, element, shape),
  };
  return new TensorInfo(dtype, Shape.UNKNOWN, undefined, { contents });
}

/** Adds the main graph's inputs, and returns the resolver for the file's other declarations. */
export function addInputs(
  graph: Graph,
  inputs: readonly DeclaredValue[],
  overrides: InputShapes,
): DeclarationResolver {
  const declared = inputs.map(({ name, type }) => ({ name, dims: unwrapOptional(type).dims }));
  const shapes = declareInputs(graph, declared, overrides);
  for (const [i, { name, type }] of inputs.entries()) {
    getBuilder(graph).addInput(name, createInputInfo(graph, name, type, shapes[i]));
  }

  // A name resolves to a dimension only if all input axes of that name have that dimension.
  const dimByName = new Map<string, Dim | undefined>();
  let isStale = false;
  for (const [i, { dims }] of declared.entries()) {
    dims?.forEach((size, axis) => {
      const actual = shapes[i]!.at(axis)!;
      if (typeof size !== "string") isStale ||= size !== null && !actual.structurallyEquals(Dim.of(size));
      else if (!dimByName.has(size) || dimByName.get(size)?.structurallyEquals(actual)) {
        dimByName.set(size, actual);
      } else dimByName.set(size, undefined);
    });
  }
  // If a static dimension is overridden, any declared dimension or rank may depend on its old value.
  return ({ dtype, dims }) => {
    if (isStale || !dims || dims.length > MAX_RANK) return { dtype, dims: undefined };
    // A declared 0 far more often means "unknown to the converter" than an empty tensor.
    return {
      dtype,
      dims: dims.map((size) =>
        typeof size === "string" ? dimByName.get(size) : size ? Dim.of(size) : undefined
      ),
    };
  };
}
