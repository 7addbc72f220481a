/** Variables that persist between calls: https://docs.openvino.ai/2025/documentation/openvino-ir-format/operation-sets.html */

import { defineOp, optional, sizes, string } from "../../../lib/rule/mod.ts";
import { defineIdentityOp } from "../../common/builders/elementwise.ts";
import { parseOpenvinoType } from "../../../lib/schemas/openvino_dtypes.ts";

/**
 * The value of a variable. Input 0 is its initial value, and input 1 is its stored value, whose shape takes
 * precedence. Its elements are unknown, since an earlier call may have assigned it.
 */
export const ReadValue = defineOp({
  name: "ReadValue",
  attrs: { variable_shape: optional(sizes()), variable_type: optional(string()) },
  infer(c, { variable_shape, variable_type }) {
    const source = c.inputs[1] ?? c.inputs[0];
    const dtype = source?.dtype ?? parseOpenvinoType(variable_type ?? "");
    c.setOutput(0, variable_shape ?? source?.shape ?? c.unknownShape(), dtype ?? null);
  },
});

/** Stores its input in a variable, and forwards it. */
export const Assign = defineIdentityOp("Assign");
