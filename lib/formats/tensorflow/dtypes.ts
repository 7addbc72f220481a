/** TensorFlow's `DataType`. */

import type { DType } from "../../shape/mod.ts";

const BY_CODE: readonly (DType | undefined)[] = [
  undefined,
  ...`float32 float64 int32 uint8 int16 int8 string complex64 int64 bool qint8 quint8 qint32 bfloat16 qint16
    quint16 uint16 complex128 float16 resource variant uint32 uint64 float8e5m2 float8e4m3fn float8e4m3fnuz
    float8e4m3b11fnuz float8e5m2fnuz int4 uint4 int2 uint2`.split(/\s+/),
];

/** A reference to a v1 variable has its type's code plus this. */
const REFERENCE_OFFSET = 100;

const RENAMED = new Map([["float", "float32"], ["double", "float64"], ["half", "float16"]]);

/** The element type of a code, or of a name such as `DT_FLOAT`. */
export function toDType(type: number | string): DType | undefined {
  if (typeof type === "number") return BY_CODE[type > REFERENCE_OFFSET ? type - REFERENCE_OFFSET : type];
  const name = type.toLowerCase().replace(/^dt_|_ref$|_/g, "");
  return RENAMED.get(name) ?? (BY_CODE.includes(name) ? name : undefined);
}
