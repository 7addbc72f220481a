/** The custom ops that Hugging Face Transformers registers under `torch.ops.transformers`. */

import { _grouped_mm } from "./math/grouped.ts";
import { deriveOp } from "./shared/define.ts";

/** The experts of a mixture, wherever `aten._grouped_mm` has no kernel. */
export const grouped_mm_fallback = deriveOp("grouped_mm_fallback", _grouped_mm);
