import type { Dim } from "../../dim/mod.ts";
import { getRepeatCount, type Tensor } from "../../graph/mod.ts";
import type { Inference } from "../../infer/mod.ts";

/** `quantity`, which is for one copy of `tensor`, summed over the copies that its repeated blocks stand for. */
export function multiplyByRepeatCount(inference: Inference, tensor: Tensor | undefined, quantity: Dim): Dim {
  const count = tensor && getRepeatCount(tensor);
  return count ? quantity.mul(count.substitute(inference.bindings)) : quantity;
}
