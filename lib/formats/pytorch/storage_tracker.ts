/** An undecomposed export has inplace ops, and a write through a view also changes the tensor that it views. */

import type { Tensor } from "../../graph/mod.ts";

/** Tracks which tensors were overwritten after they were computed. */
export class StorageTracker {
  /** For each view, the tensor that owns its memory, and the last write to that when the view was computed. */
  readonly #views = new Map<Tensor, { readonly owner: Tensor; readonly seenWrite: Tensor | undefined }>();
  /** For each owner, the output of the last op that wrote to its memory. */
  readonly #lastWrites = new Map<Tensor, Tensor>();

  /** Records that `view` shares the memory of `base`, as it is now. */
  addView(view: Tensor, base: Tensor): void {
    const owner = this.#views.get(base)?.owner ?? base;
    this.#views.set(view, { owner, seenWrite: this.#lastWrites.get(owner) });
  }

  /** Records that the op whose output is `result` writes to `target`. */
  addWrite(result: Tensor, target: Tensor): void {
    this.#lastWrites.set(this.#views.get(target)?.owner ?? target, result);
  }

  /** The output of the last op that overwrote `tensor` after it was computed, if any. */
  findLaterWrite(tensor: Tensor): Tensor | undefined {
    const view = this.#views.get(tensor), write = this.#lastWrites.get(view?.owner ?? tensor);
    return write === view?.seenWrite ? undefined : write;
  }
}
