/** Writes archives in the layout of `torch.export.save`. */

import { createZip } from "../zip.ts";

const DTYPE_CODES = { int64: 5, float32: 7, bool: 12, bfloat16: 13 };

export const symbol = (name) => `Symbol('${name}', positive=True, integer=True)`;
export const tensor = (name) => ({ as_tensor: { name } });
export const tensors = (...names) => ({ as_tensors: names.map((name) => ({ name })) });
export const symInt = (name) => ({ as_sym_int: { as_name: name } });
export const symInts = (...items) => ({
  as_sym_ints: items.map((item) => typeof item === "string" ? { as_name: item } : { as_int: item }),
});

export function meta(sizes, dtype = "float32") {
  const encode = (size) => typeof size === "number" ? { as_int: size } : { as_expr: { expr_str: size } };
  return { dtype: DTYPE_CODES[dtype], sizes: sizes.map(encode), strides: [{ as_int: 1 }] };
}

/** Text names a tensor, a number is an integer, and a list holds integers. */
function encodeArgument(value) {
  if (typeof value === "string") return tensor(value);
  if (typeof value === "boolean") return { as_bool: value };
  if (typeof value === "number") return { as_int: value };
  return Array.isArray(value) ? { as_ints: value } : value;
}

/** A list of `args` is positional. A `target` without a namespace is an ATen op. */
export const node = (target, args, outputs, metadata = {}) => ({
  target: /^(torch|_operator|math)\./.test(target) ? target : `torch.ops.aten.${target}`,
  inputs: Object.entries(args).map(([name, value]) => ({
    name: Array.isArray(args) ? "" : name,
    arg: encodeArgument(value),
  })),
  outputs: [outputs].flat().map(encodeArgument),
  metadata,
});

export const subgraph = (inputs, nodes, outputs, stored = {}) => ({
  as_graph: {
    graph: { inputs: inputs.map(tensor), nodes, outputs: outputs.map(tensor), tensor_values: stored },
  },
});

/** `values` gives the elements of `int64` buffers. */
export function createArchive(
  { inputs, parameters = {}, buffers = {}, values = {}, nodes, outputs, stored, ranges },
) {
  const listSpecs = (kind, metas) =>
    Object.keys(metas).map((name) => ({ [kind]: { arg: { name }, [`${kind}_name`]: `module.${name}` } }));
  const graph = {
    nodes,
    outputs: outputs?.map(tensor) ?? nodes.at(-1).outputs,
    tensor_values: { ...inputs, ...parameters, ...buffers, ...stored },
  };
  const specs = [
    ...listSpecs("parameter", parameters),
    ...listSpecs("buffer", buffers),
    ...Object.keys(inputs).map((name) => ({ user_input: { arg: tensor(name) } })),
  ];
  const config = Object.keys(values).map((
    name,
  ) => [`module.${name}`, { path_name: name, tensor_meta: buffers[name] }]);
  return createZip({
    "m/models/model.json": JSON.stringify({
      graph_module: { graph, signature: { input_specs: specs } },
      range_constraints: ranges,
    }),
    "m/data/weights/model_weights_config.json": JSON.stringify({ config: Object.fromEntries(config) }),
    ...Object.fromEntries(
      Object.entries(values).map((
        [name, list],
      ) => [`m/data/weights/${name}`, new Uint8Array(BigInt64Array.from(list, BigInt).buffer)]),
    ),
  });
}
