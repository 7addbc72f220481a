/** Disjoint sets, with union by rank. An element that was never merged is a set of its own. */
export class UnionFind<T = string> {
  readonly #parents = new Map<T, T>();
  readonly #ranks = new Map<T, number>();

  /** The representative of the set that contains `item`. */
  findRoot(item: T): T {
    for (let next = this.#parents.get(item); next !== undefined; next = this.#parents.get(next)) item = next;
    return item;
  }

  /** Merges the sets of `a` and `b`. Returns their former roots, the remaining one first. */
  mergeSets(a: T, b: T): [kept: T, dropped: T] {
    const kept = this.findRoot(a), dropped = this.findRoot(b);
    if (kept === dropped) return [kept, dropped];
    const keptRank = this.#ranks.get(kept) ?? 0, droppedRank = this.#ranks.get(dropped) ?? 0;
    if (keptRank < droppedRank) return this.mergeSets(dropped, kept);
    this.#parents.set(dropped, kept);
    this.#ranks.set(kept, Math.max(keptRank, droppedRank + 1));
    return [kept, dropped];
  }
}
