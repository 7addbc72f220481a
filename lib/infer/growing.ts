/** Shapes of a graph that is being built. `update` copies the whole run each time, which is quadratic for a builder. */

import { Dim, ge } from "../dim/mod.ts";
import { getBuilder, getConsumedTensors, type Graph, type Node, type Tensor } from "../graph/mod.ts";
import type { Shape } from "../shape/mod.ts";
import type { Run } from "./engine/initialize.ts";
import { parseSettings } from "./engine/options.ts";
import { runGraph } from "./engine/run.ts";
import { Inference } from "./inference.ts";

/** One mutable run that continues with each appended node. Any other edit of the graph restarts it. */
export class GrowingInference {
  readonly #graph: Graph;
  #run!: Run;
  /** The builder's revision that `#run` is for; undefined if the run must restart. */
  #revision: number | undefined;
  /** How many of the builder's nodes, and of its inputs and constants, `#run` covers. */
  #nodeCount = 0;
  #sourceCount = 0;

  constructor(graph: Graph) {
    this.#graph = graph;
  }

  /** The shape of `tensor` in the graph as it is now. */
  getShape(tensor: Tensor): Shape {
    const shape = this.#refreshInference().of(tensor);
    if (shape.dims) return shape;
    // A rank that depends on dimensions is narrowed only at the end of a whole run.
    this.#revision = undefined;
    return this.#refreshInference().of(tensor);
  }

  /** The message of the first error in the graph as it is now, else of the first warning. */
  getFirstDiagnostic(): string | undefined {
    const { errors, diagnostics } = this.#refreshInference();
    return (errors[0] ?? diagnostics.find(({ code }) => code !== "model-warning"))?.message;
  }

  /** The result shares the mutable run, so it must not outlive the call. */
  #refreshInference(): Inference {
    const builder = getBuilder(this.#graph), isResumable = this.#revision === builder.revision;
    // If a step throws, the next call starts over.
    this.#revision = undefined;
    if (!isResumable || !this.#runAdditions()) {
      this.#run = runGraph(this.#graph.snapshot(), parseSettings({}));
    }
    this.#revision = builder.revision;
    this.#nodeCount = builder.nodes.length;
    this.#sourceCount = builder.sourceTensorIds.length;
    return new Inference(this.#run);
  }

  /** False if the additions affect earlier nodes or are out of order; the run is then unusable. */
  #runAdditions(): boolean {
    const { driver, frame } = this.#run, { infos } = frame, builder = getBuilder(this.#graph);
    if (frame.graph.validationErrors.length > 0) return false;
    for (const id of builder.sourceTensorIds.slice(this.#sourceCount)) {
      if (infos[id]) return false;
      const info = infos[id] = builder.sourceInfos[id]!;
      info.internShape(driver.state.shapes);
      if (!info.hasSymbols) continue;
      for (const name of info.collectDims().flatMap((dim) => dim.symbols)) {
        const kind = driver.symbols.all.get(name)?.kind;
        if (kind === "unknown" || kind === "defined") return false;
        if (!kind) driver.symbols.add({ name, kind: "axis" });
        const isPositive = this.#graph.symbols.hyperparameters.has(name);
        if (isPositive && !driver.scopes.current.facts.assume(ge(Dim.symbol(name), 1))) return false;
      }
      for (const dim of info.shape.dims ?? []) {
        if (dim.name !== undefined && !driver.scopes.current.facts.assume(ge(dim, 1))) return false;
      }
    }
    for (const node of builder.nodes.slice(this.#nodeCount) as Node[]) {
      const isMissing = (read?: Tensor): boolean => read?.graph === this.#graph && !infos[read.id];
      if (
        getConsumedTensors(node).some(isMissing) || node.outputs.some((output) => output && infos[output.id])
      ) {
        return false;
      }
      driver.runTopNode(frame, node.id, node);
    }
    return true;
  }
}
