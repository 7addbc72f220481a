/** Graphs with subgraphs, for the tests of control flow. */

import { Graph, onnx, runRule } from "../../mod.ts";
import { input } from "../support.ts";

/** A subgraph with `inputs` inputs. `write` takes the subgraph and its inputs, and returns its outputs. */
export function createSubgraph(parent, inputs, write) {
  const g = new Graph(parent);
  g.setOutputs(...[write(g, ...Array.from({ length: inputs }, (_, i) => g.input(`in${i}`)))].flat());
  return g;
}

export const addDimension = (g, x, axis) => g.add(onnx.Gather, [g.add(onnx.Shape, [x]), g.constant(axis)]);
export const addConcat = (g, ...parts) => g.add(onnx.Concat, parts, { axis: 1 });
export const addReshape = (g, x, sizes) => g.add(onnx.Reshape, [x, g.constant(sizes)]);
export const getMessages = (inference) =>
  inference.diagnostics.map(({ severity, message }) => `${severity}: ${message}`);

/** A graph with the input `x: [N, L]`. */
export function createGraphWithInput() {
  const g = new Graph();
  return [g, g.input("x", ["N", "L"])];
}

/** The outputs of `op` on inputs in the notation of `inferOk`. It builds containers, which have no notation. */
export const inferOutputs = (op, inputs, attrs = {}) => runRule(op, inputs.map(input), attrs).outputs;
