/** `node` for `node:0`. TensorFlow names tensors by output port, and models converted to ONNX keep the names. */
export const stripDefaultPort = (name: string): string => name.endsWith(":0") ? name.slice(0, -2) : name;
