import { ONNX_DTYPES } from "../../../lib/schemas/onnx_dtypes.ts";
import { type AttributeKind, attributeKind, type DType } from "../../../lib/rule/mod.ts";

/** The names in `TensorProto.DataType` that are not a dtype in upper case. Cast takes names before opset 6. */
const ENUM_NAMES = new Map<string, DType>([["FLOAT", "float32"], ["DOUBLE", "float64"]]);

function findElementType(x: unknown): DType | undefined {
  if (typeof x !== "string") return typeof x === "number" ? ONNX_DTYPES[x] : undefined;
  return ENUM_NAMES.get(x) ?? ONNX_DTYPES.find((name) => name === x.toLowerCase());
}

/** An element type, by its name or by ONNX's code. */
export const elementType: AttributeKind<DType, DType | number> = attributeKind(
  "an element type",
  findElementType,
);
