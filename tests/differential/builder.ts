/** Writes ONNX graphs as expressions: `g.op("Relu", [x])` adds a node and gives its output's name. */

import { graph, model, node, tensor } from "../formats/onnx/build.ts";

export const TO_THE_END = 2n ** 63n - 1n;

export class Builder {
  nodes = [];
  initializers = [];
  /** A line for each node, to show with a failure. Subgraphs share it, which keeps their names unique. */
  lines;

  constructor(lines = []) {
    this.lines = lines;
  }

  #name(base, text) {
    const name = `${base.toLowerCase()}${this.lines.length}`;
    this.lines.push(`${name} = ${text}`);
    return name;
  }

  /** A scalar or a vector. */
  constant(values, dtype = "int64", dims = Array.isArray(values) ? [values.length] : []) {
    const name = this.#name("c", `${dtype}[${dims}] ${[values].flat().slice(0, 8)}`);
    this.initializers.push(tensor(name, dtype, dims, [values].flat()));
    return name;
  }

  /** Inputs that are not names become int64 constants. */
  ops(count, op, inputs, attrs = {}) {
    const names = inputs.map((input) => typeof input === "string" ? input : this.constant(input));
    const shown = JSON.stringify(attrs, (_, value) => value instanceof Uint8Array ? "..." : value);
    const name = this.#name(op, `${op}(${names}) ${shown}`);
    const outputs = Array.from({ length: count }, (_, i) => i ? `${name}_${i}` : name);
    this.nodes.push(node(op, names, outputs, attrs));
    return outputs;
  }

  op(op, inputs, attrs) {
    return this.ops(1, op, inputs, attrs)[0];
  }

  /** An axis's size as a scalar, or as a vector if the axis is one. */
  size(x, axis) {
    return this.op("Gather", [this.op("Shape", [x]), axis]);
  }

  /** A subgraph with inputs of these types. `write` takes its builder and their names, and gives outputs. */
  subgraph(types, write, outputType) {
    const inner = new Builder(this.lines), names = types.map((type) => this.#name("in", type));
    const outputs = [write(inner, ...names)].flat().map((name) => inner.op("Identity", [name]))
      .map((name) => outputType ? `${name}: ${outputType}` : name);
    const { nodes, initializers } = inner;
    return graph({ nodes, initializers, outputs, inputs: names.map((name, i) => `${name}: ${types[i]}`) });
  }

  if(condition, yes, no) {
    return this.op("If", [condition], {
      then_branch: this.subgraph([], yes),
      else_branch: this.subgraph([], no),
    });
  }

  /** A Loop. `write` takes the iteration and the state, and gives `{ again, state, slices }`. */
  loop({ count = "", start = this.constant(1, "bool"), state, types = state.map(() => "float32") }, write) {
    let outputs;
    const body = this.subgraph(["int64[]", "bool[]", ...types], (g, i, going, ...carried) => {
      const { again = going, state = carried, slices = [] } = write(g, i, ...carried);
      outputs = state.length + slices.length;
      return [again, ...state, ...slices];
    });
    return this.ops(outputs, "Loop", [count, start, ...state], { body });
  }

  model(inputs, outputs, opset = 19) {
    return model({ nodes: this.nodes, initializers: this.initializers, inputs, outputs, opset });
  }
}
