import { microsoft, onnx } from "../../../../ops/mod.ts";
import * as nchwc from "../../../../ops/onnx/microsoft/nchwc.ts";
import { inferError, inferOk } from "../../variants.ts";
import { KERNEL_CASES } from "./kernel_cases.ts";

const DOMAINS = { microsoft, nchwc, onnx }, _ = undefined;

for (const text of KERNEL_CASES.trim().split("\n\n")) {
  const [header, ...lines] = text.split("\n").map((line) => line.trim());
  const [, domain, name, attrsText] = header.match(/^(\w+)\.(\w+) ?(.*)$/);
  const op = DOMAINS[domain][name];
  // Like the reader, drop the attributes that the shape function does not declare.
  const attrs = Object.fromEntries(
    Object.entries(JSON.parse(attrsText || "{}")).filter(([key]) => key in op.attrs),
  );
  const readField = (key) =>
    lines.filter((line) => line.startsWith(key)).flatMap((line) => line.slice(key.length + 1).split("; "));
  const inputs = readField("inputs").map((input) => input === "_" ? _ : input),
    outputs = readField("outputs");

  Deno.test(`${header} on ${inputs[0]} agrees with its CPU kernel`, () => {
    inferOk(op, inputs, attrs, outputs);
    for (const changes of readField("invalid")) {
      const changed = [...inputs];
      for (const [index, input] of changes.split(" & ").map((change) => change.split(": "))) {
        changed[index] = input;
      }
      try {
        inferError(op, changed, attrs, /^\w+ "\w+" on /, { outputs: outputs.length });
      } catch (cause) {
        throw new Error(`expected an error for ${changes}`, { cause });
      }
    }
  });
}

Deno.test("empty inputs have the output shapes of the kernels", () => {
  inferOk(microsoft.Tokenizer, ["string[2, 0]"], {}, "[2, 0]");
  inferOk(microsoft.Tokenizer, ["string[N, C]"], {}, "[N, C, ?]");
  inferOk(microsoft.DynamicTimeWarping, ["[0, 4]"], {}, "[2, ?]");
  inferError(microsoft.CDist, ["[2, 0]", "[3, 0]"], {}, /A axis 1 must be at least 1/);
  inferError(
    microsoft.SkipLayerNormalization,
    ["[2, 3, 4]", "[0, 3, 4]", "[4]"],
    {},
    /skip must not be empty/,
  );
});

Deno.test("GatedDeltaNet takes the batch size from its inputs when it has no initial state", () => {
  inferOk(microsoft.GatedDeltaNet, ["[B, T, 2, 5]", "[B, T, 2, 5]", "[B, T, 4, 6]"], {}, [
    "[B, T, 4, 6]",
    "[B, 4, 6, 5]",
  ]);
});

Deno.test("FusedGemm reads a vector as one row", () => {
  inferOk(microsoft.FusedGemm, ["[4]", "[N, 4]"], { transB: 1 }, "[1, N]");
});

Deno.test("GatherPacked requires whole blocks of its packed type in each row", () => {
  const attrs = { packed_type: 8, K: 64 };
  inferOk(microsoft.GatherPacked, ["uint8[V, 68]", "int64[T]"], attrs, "[T, 64]");
  inferError(microsoft.GatherPacked, ["uint8[V, 34]", "int64[T]"], attrs, /must have shape \[V, 68\]/);
  inferError(microsoft.GatherPacked, ["uint8[0, 68]", "int64[2]"], attrs, /must lie in its table/);
});
