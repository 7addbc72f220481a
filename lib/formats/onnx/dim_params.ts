/** The `dim_param` of each dimension. Runtimes parse no formulas, but assume that axes of one name are equal. */

import { memoizeUnbounded } from "../../base/mod.ts";
import type { AssumptionSet, Dim } from "../../dim/mod.ts";
import { formatDim } from "../../formula/mod.ts";
import type { Tensor } from "../../graph/mod.ts";
import type { Inference } from "../../infer/mod.ts";
import type { Shape } from "../../shape/mod.ts";
import type { DeclaredDim } from "../shared/input_shapes.ts";

export class DimParams {
  readonly #originalNames: ReadonlyMap<string, string>;
  readonly #facts: AssumptionSet;
  /** The computed tensors that a Reshape reads. */
  readonly #reshaped: Set<Tensor | undefined>;
  readonly #formatDim = memoizeUnbounded((dimension: Dim) => formatDim(dimension));

  constructor({ graph, facts, frames }: Inference) {
    this.#originalNames = graph.graph.symbols.spellings;
    this.#facts = facts;
    const reshapes = frames.flatMap(({ graph }) => graph.nodes.filter(({ op }) => op.name === "Reshape"));
    this.#reshaped = new Set(reshapes.map(({ inputs }) => inputs[0]));
    for (const input of graph.inputs) this.#reshaped.delete(input);
  }

  /** Numbers and names for a tensor's axes; undefined for an unknown rank. */
  resolveDims(tensor: Tensor, shape: Shape): DeclaredDim[] | undefined {
    return shape.dims?.map((dimension) => {
      if (dimension.isConstant) return dimension.constantTerm;
      // On a match of names, onnxruntime turns a Reshape's target into [0, -1], which fails if it is empty.
      const mustNotMatch = this.#reshaped.has(tensor) && !dimension.is(">=", 1, this.#facts);
      if (dimension.name !== undefined && !mustNotMatch) {
        return this.#originalNames.get(dimension.name) ?? dimension.name;
      }
      const formula = this.#formatDim(dimension);
      return this.#disambiguate(mustNotMatch ? `(${formula})` : formula);
    });
  }

  /** An input's axis may have a name that equals `text`, and yet another value. */
  #disambiguate(text: string): string {
    return [...this.#originalNames.values()].includes(text) ? this.#disambiguate(`(${text})`) : text;
  }
}
