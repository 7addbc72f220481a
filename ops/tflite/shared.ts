/** The attributes that TensorFlow Lite's ops share. */

import { dtype, oneOf, optional } from "../../lib/rule/mod.ts";

/** The element type that the file gives the op's last output. It selects the kernel, as from int8 to int16. */
export const OUTPUT_DTYPE = { output_dtype: optional(dtype()) };

export const ACTIVATION = {
  fused_activation_function: oneOf("NONE", "RELU", "RELU_N1_TO_1", "RELU6", "TANH", "SIGN_BIT"),
};
