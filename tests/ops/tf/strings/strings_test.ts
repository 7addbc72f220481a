import { tf } from "../../../../ops/mod.ts";
import { testRules } from "../../layout_table.ts";

const S = "string[N, 2]", FILE = "string[]";
const FEATURES = { sparse_types: ["int64"], Tdense: ["float32"], dense_shapes: [[null, 3]] };
const sameShape = (dtype) => [[[S], {}, `${dtype}[N, 2]`], [["?"], {}, `${dtype}?`]];

testRules("TensorFlow", tf, {
  "AsString StringLower StringUpper StringStrip RegexReplace StaticRegexReplace": sameShape("string"),
  "EncodeBase64 DecodeBase64 DecodeCompressed UnicodeTranscode": sameShape("string"),
  "StringToHashBucket StringToHashBucketFast StringToHashBucketStrong": sameShape("int64"),
  "StringLength UnicodeScript": sameShape("int32"),
  "RegexFullMatch StaticRegexFullMatch": sameShape("bool"),
  StringToNumber: sameShape("float32"),
  "StringFormat SerializeTensor": [[[S], {}, FILE]],
  StringJoin: [[[FILE, S, S], {}, S], [[FILE, "?"], {}, "?"], [["[2]", "[3]"], {}, /must match/]],
  ReduceJoin: [[[S, "[] = -1"], {}, "string[N]"], [[S, "[] = 2"], {}, /out of range/]],
  Substr: [[["string[2]", "[N, 1]", "[N, 1]"], {}, S], [[S, "[2]", "[]"], {}, /same rank/]],
  "StringSplit StringSplitV2": [
    [["string[N]", FILE], {}, ["int64[?, 2]", "string[?]", "int64[2] = N, ?"]],
    [[S, FILE], {}, /wrong rank.*: expected 1/],
  ],
  StringNGrams: [[["string[V]", "int64[R]"], {}, ["string[?]", "int64[R]"]]],
  "UnicodeDecode UnicodeDecodeWithOffsets": [[[S], {}, ["int64[2N + 1]", "int32[?]"]]],
  UnicodeEncode: [[["int32[V]", "int64[R + 1]"], {}, "string[R]"], [["[V]", "[0]"], {}, /cannot be empty/]],
  Fingerprint: [[[S, FILE], {}, "uint8[N, 8]"]],
  DecodeRaw: [[[S], { out_type: "int16" }, "int16[N, 2, ?]"]],
  DecodePaddedRaw: [
    [[S, "[] = 4L"], { out_type: "int16" }, "int16[N, 2, 2L]"],
    [[S, "[] = 3"], { out_type: "int16" }, /multiple of the width of out_type/],
  ],
  DecodeCSV: [[[S], { OUT_TYPE: ["int32", "string"] }, ["int32[N, 2]", S]]],
  ParseTensor: [[[FILE], { out_type: "bool" }, "bool?"]],
  ParseExample: [
    [["string[N]"], FEATURES, ["int64[?, 2]", "int64[?]", "[2] = N, ?", "float32[N, ?, 3]"]],
    [[S], FEATURES, /wrong rank.*: expected 1/],
  ],
  ParseSingleExample: [[[FILE], FEATURES, ["[?, 1]", "[?]", "[1]", "[?, 3]"]]],
  ParseExampleV2: [[
    ["string[N]"],
    { ...FEATURES, sparse_types: [], ragged_value_types: ["string"], ragged_split_types: ["int32"] },
    ["[N, ?, 3]", "string[?]", "int32[N + 1]"],
  ]],
});
