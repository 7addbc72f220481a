import { onnx } from "../../../mod.ts";
import { inferError, inferOk } from "../../support.ts";

Deno.test("StringConcat broadcasts, and RegexFullMatch keeps its shape", () => {
  inferOk(onnx.StringConcat, ["string[N, 1]", "string[3]"], {}, "string[N, 3]");
  inferOk(onnx.RegexFullMatch, ["string ?"], {}, "bool ?");
  inferError(onnx.StringConcat, ["string[2]", "string[3]"], {}, /broadcast/);
});

Deno.test("StringSplit adds an axis that depends on the text", () => {
  inferOk(onnx.StringSplit, ["string[N, 2]"], {}, ["string[N, 2, ?]", "int64[N, 2]"]);
  inferOk(onnx.StringSplit, ["string ?"], {}, ["string ?", "int64 ?"]);
});

Deno.test("StringNormalizer shortens its row only if it has stop words", () => {
  inferOk(onnx.StringNormalizer, ["string[C]"], {}, "string[C]");
  inferOk(onnx.StringNormalizer, ["string[1, 4]"], { stopwords: ["a"] }, "string[1, ?]");
  inferOk(onnx.StringNormalizer, ["string ?"], {}, "string ?");
  inferError(onnx.StringNormalizer, ["string[2, 4]"], {}, /X axis 0 must be 1/);
});

Deno.test("TfIdfVectorizer has a column up to its last index", () => {
  const attrs = { ngram_indexes: [0, 6, 2] };
  inferOk(onnx.TfIdfVectorizer, ["int64[N, C]"], attrs, "float32[N, 7]");
  inferOk(onnx.TfIdfVectorizer, ["int64[9]"], attrs, "[7]");
  inferOk(onnx.TfIdfVectorizer, ["int64 ?"], attrs, "?");
  inferError(onnx.TfIdfVectorizer, ["int64[1, 2, 3]"], attrs, /rank/);
});

Deno.test("ImageDecoder knows only the channels", () => {
  inferOk(onnx.ImageDecoder, ["uint8[L]"], {}, "uint8[?, ?, 3]");
  inferOk(onnx.ImageDecoder, ["uint8 ?"], { pixel_format: "Grayscale" }, "[?, ?, 1]");
  inferError(onnx.ImageDecoder, ["uint8[2, 9]"], {}, /rank/);
});
