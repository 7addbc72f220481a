/** A small TF.js graph model, and its two shards. */

const dims = (sizes) => ({ dim: sizes.map((size) => ({ size: String(size) })) });
const constant = (name, dtype, sizes) => (
  { name, op: "Const", attr: { value: { tensor: { dtype, tensorShape: dims(sizes) } } } }
);
const toBytes = (array) => [...new Uint8Array(array.buffer)];

export const TFJS_MODEL = {
  format: "graph-model",
  signature: {
    inputs: { image: { name: "x:0", dtype: "DT_FLOAT", tensorShape: dims([-1, -1, -1, 3]) } },
    outputs: { rows: { name: "tiled:0" } },
  },
  modelTopology: {
    node: [
      {
        name: "x",
        op: "Placeholder",
        attr: { dtype: { type: "DT_FLOAT" }, shape: { shape: dims([-1, -1, -1, 3]) } },
      },
      constant("filter", "DT_FLOAT", [5, 5, 3, 8]),
      constant("target", "DT_INT64", [2]),
      constant("times", "DT_INT32", [2]),
      {
        name: "conv",
        op: "Conv2D",
        input: ["x", "filter", "^target"],
        attr: {
          padding: { s: btoa("SAME") },
          strides: { list: { i: ["1", "2", "2", "1"] } },
          dilations: { list: {} },
        },
      },
      { name: "flat", op: "call", input: ["conv", "target"] },
      { name: "tiled", op: "Tile", input: ["flat", "times"] },
    ],
    library: {
      function: [{
        signature: { name: "call", inputArg: [{ name: "a" }, { name: "b" }], outputArg: [{ name: "r" }] },
        nodeDef: [{ name: "reshape", op: "Reshape", input: ["a", "b"] }],
        ret: { r: "reshape:output:0" },
      }],
    },
  },
  weightsManifest: [{
    paths: ["1.bin", "2.bin"],
    weights: [
      { name: "word", shape: [], dtype: "string" },
      { name: "filter", shape: [5, 5, 3, 8], dtype: "float32", quantization: { dtype: "float16" } },
      { name: "target", shape: [2], dtype: "int32" },
      { name: "times", shape: [2], dtype: "int32", quantization: { dtype: "uint8", scale: 2 / 255, min: 1 } },
    ],
  }],
};

const WEIGHTS = Uint8Array.from([
  2,
  0,
  0,
  0,
  104,
  105,
  ...new Uint8Array(1200),
  ...toBytes(Int32Array.of(-1, 8)),
  0,
  255,
]);

/** The cut goes through `target`. */
export const SHARDS = { "1.bin": WEIGHTS.subarray(0, 1208), "2.bin": WEIGHTS.subarray(1208) };
