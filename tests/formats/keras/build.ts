/** Builds serialized Keras models. */

import h5wasm from "npm:h5wasm@0.10.3";

/** A Keras 3 reference to an output of a call. */
export const tensor = (layerName, callIndex = 0, outputIndex = 0, declaration = {}) => ({
  class_name: "__keras_tensor__",
  config: { ...declaration, keras_history: [layerName, callIndex, outputIndex] },
});

/** A Keras 3 call. */
export const call = (args, kwargs = {}) => ({ args, kwargs });

export const layer = (className, name, config = {}, ...calls) => ({
  module: "keras.layers",
  class_name: className,
  name,
  config: { name, trainable: true, ...config },
  inbound_nodes: calls,
});

export const operation = (className, name, config, ...calls) => ({
  ...layer(className, name, {}, ...calls),
  module: "keras.src.ops.numpy",
  config: { name, ...config },
});

export const input = (name, shape, dtype = "float32") =>
  layer("InputLayer", name, { batch_shape: shape, dtype });

export const legacyInput = (name, shape) =>
  layer("InputLayer", name, { batch_input_shape: shape, dtype: "float32" });

/** A functional model. By default its output is output 0 of its last layer. */
export function functional(
  layers,
  { name = "model", outputs = [[layers.at(-1).name, 0, 0]], calls = [] } = {},
) {
  const inputs = layers.filter(({ class_name }) => class_name === "InputLayer").map((
    { name },
  ) => [name, 0, 0]);
  return layer("Functional", name, { layers, input_layers: inputs, output_layers: outputs }, ...calls);
}

export const sequential = (layers, name = "model", ...calls) =>
  layer("Sequential", name, { layers }, ...calls);

export const encode = (model) =>
  new TextEncoder().encode(typeof model === "string" ? model : JSON.stringify(model));

/** An HDF5 file with these root attributes. */
export async function createHdf5(attributes) {
  const { FS } = await h5wasm.ready, file = new h5wasm.File("/built.h5", "w");
  for (const [name, value] of Object.entries(attributes)) file.create_attribute(name, value);
  file.close();
  return FS.readFile("/built.h5");
}
