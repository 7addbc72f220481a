/** Tensors that are parsed from strings: https://www.tensorflow.org/api_docs/python/tf/raw_ops. */

import { defineOp, type Dim, dtype, ge, getBitWidth, offset, strings } from "../../../lib/rule/mod.ts";
import { defineScalarOp } from "../shared/builders.ts";

/** The bytes of each string as numbers, along a new last axis. */
export const DecodeRaw = defineOp({
  name: "DecodeRaw",
  attrs: { out_type: dtype() },
  infer(c, { out_type }) {
    const length = c.freshDim({ name: "length", reason: "it depends on the length of the strings" });
    c.setOutput(0, c.concatenate(c.input(0), [length]), out_type);
  },
});

/** The first `fixed_length` bytes of each string as numbers. */
export const DecodePaddedRaw = defineOp({
  name: "DecodePaddedRaw",
  attrs: { out_type: dtype() },
  infer(c, { out_type }) {
    const reason = "fixed_length, in bits, must be a multiple of the width of out_type";
    const length = c.divide(c.sizeFrom(1).mul(8), getBitWidth(out_type) ?? 0, reason);
    c.setOutput(0, c.concatenate(c.input(0), [length]), out_type);
  },
  example: { inputs: { bytes: ["N"], fixed_length: { values: "L" } }, attrs: { out_type: "int16" } },
});

/** One tensor for each column of the CSV records. */
export const DecodeCSV = defineOp({
  name: "DecodeCSV",
  attrs: { OUT_TYPE: strings() },
  outputs: ({ OUT_TYPE }) => OUT_TYPE.length,
  infer(c, { OUT_TYPE }) {
    for (const defaultValue of c.inputShapes(1)) c.withRankAtMost(defaultValue, 1);
    OUT_TYPE.forEach((type, i) => c.setOutput(i, c.input(0), type));
  },
});

export const SerializeTensor = defineScalarOp("SerializeTensor", "string");

/** Deserializes a tensor, whose shape is stored in the string. */
export const ParseTensor = defineOp({
  name: "ParseTensor",
  attrs: { out_type: dtype() },
  infer(c, { out_type }) {
    c.withRank(c.input(0), 0);
    c.setOutput(0, c.unknownShape(), out_type);
  },
});

/** The `[samples, channels]` of a WAV file, and its sample rate. An attribute of -1 selects the file's own value. */
export const DecodeWav = defineOp({
  name: "DecodeWav",
  attrs: { desired_samples: offset(-1), desired_channels: offset(-1) },
  outputs: () => 2,
  infer(c, { desired_samples, desired_channels }) {
    const resolveDim = (desired: Dim, name: string): Dim =>
      c.proves(ge(desired, 0))
        ? desired
        : c.choose(ge(desired, 0), desired, c.freshDim({ name, reason: "it is stored in the audio file" }));
    c.withRank(c.input(0), 0);
    c.setOutput(
      0,
      [resolveDim(desired_samples, "samples"), resolveDim(desired_channels, "channels")],
      "float32",
    );
    c.setOutput(1, [], "int32");
  },
  example: { inputs: { contents: [] } },
});

export const EncodeWav = defineScalarOp("EncodeWav", "string", 2, 0);
