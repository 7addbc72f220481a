/** onnxruntime as an oracle: the shapes that it really gives a model's outputs. */

import * as ort from "npm:onnxruntime-web@1.31.1";

ort.env.wasm.numThreads = 1;
ort.env.logLevel = "fatal";

const ARRAYS = { float32: Float32Array, int32: Int32Array, int64: BigInt64Array, bool: Uint8Array };
const QUIET = { logSeverityLevel: 4 };

/** An input is its sizes, for float32 zeros, or `{ dims, dtype, values }`. */
function createTensor(input) {
  const { dims = [], dtype = "float32", values } = Array.isArray(input) ? { dims: input } : input;
  const data = values
    ? ARRAYS[dtype].from(values, dtype === "int64" ? BigInt : Number)
    : new ARRAYS[dtype](dims.reduce((a, b) => a * b, 1));
  return new ort.Tensor(dtype, data, dims);
}

/**
 * Runs a model once for each set of inputs, which are given by name. Each result is `{ outputs }`, with
 * `{ dtype, dims }` by name, or `{ error }` where the runtime rejects the model or those inputs. With `readsValues`
 * each output has its `values` too.
 */
export async function runModel(bytes, inputSets, { readsValues = false } = {}) {
  let session;
  try {
    session = await ort.InferenceSession.create(bytes, { ...QUIET, graphOptimizationLevel: "disabled" });
  } catch (error) {
    return inputSets.map(() => ({ error: String(error) }));
  }
  const results = [];
  for (const inputs of inputSets) {
    const feeds = Object.fromEntries(
      Object.entries(inputs).map(([name, input]) => [name, createTensor(input)]),
    );
    results.push(
      await session.run(feeds, QUIET).then((outputs) => ({
        outputs: Object.fromEntries(
          Object.entries(outputs).map((
            [name, { type, dims, data }],
          ) => [name, { dtype: type, dims: [...dims], ...readsValues && { values: [...data] } }]),
        ),
      }), (error) => ({ error: String(error) })),
    );
  }
  await session.release();
  return results;
}
