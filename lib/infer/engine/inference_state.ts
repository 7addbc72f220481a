import type { Dim } from "../../dim/mod.ts";
import { createTemporarySymbol, type StateKey } from "../../rule/mod.ts";
import { ShapeTable } from "../../shape/mod.ts";

/** The state that lasts for an inference and its updates, which reuse its tensors. */
export class InferenceState {
  readonly shapes: ShapeTable = new ShapeTable();
  /** Counts the uses of mutable state by shape functions. A call that changes it is not memoized. */
  accessCount = 0;
  readonly #values = { inference: new Map<unknown, unknown>(), subgraph: new Map<unknown, unknown>() };
  #temporarySymbolCount = 0;

  getValue<T>(key: StateKey<T>): T {
    this.accessCount++;
    return this.#values[key.lifetime ?? "inference"].getOrInsertComputed(key, () => key.create()) as T;
  }

  clearSubgraphValues(): void {
    this.#values.subgraph.clear();
  }

  createTemporarySymbol(): Dim {
    this.accessCount++;
    return createTemporarySymbol(`t${++this.#temporarySymbolCount}`);
  }
}
