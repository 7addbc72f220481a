/** Attributes that name an element type. */

import { type AttributeKind, attributeKind, type DType } from "../../../lib/rule/mod.ts";
import { parseOpenvinoType } from "../../../lib/schemas/openvino_dtypes.ts";

/** An element type by OpenVINO's name, such as `i64`, or by NumPy's. */
export const openvinoType: AttributeKind<DType> = attributeKind(
  "an element type",
  (name) => typeof name === "string" ? parseOpenvinoType(name) : undefined,
);
