/** OpenVINO's names of element types. */

import type { DType } from "../shape/mod.ts";

const KINDS: Readonly<Record<string, string>> = {
  f: "float",
  fp: "float",
  bf: "bfloat",
  i: "int",
  u: "uint",
};
const IRREGULAR_NAMES = new Map<string, DType>([
  ["boolean", "bool"],
  ["bin", "uint1"],
  ["f4e2m1", "float4e2m1"],
  ["f8e4m3", "float8e4m3fn"],
  ["f8e5m2", "float8e5m2"],
  ["f8e8m0", "float8e8m0"],
]);

/** The type for a name such as `i64` or `FP32`; undefined for `dynamic`. Any other name is returned in lower case. */
export function parseOpenvinoType(text: string): DType | undefined {
  const name = text.toLowerCase(), [, kind, bits] = /^(fp?|bf|i|u)(\d+)$/.exec(name) ?? [];
  if (kind) return KINDS[kind] + bits!;
  return ["dynamic", "undefined", "unspecified", ""].includes(name)
    ? undefined
    : IRREGULAR_NAMES.get(name) ?? name;
}
