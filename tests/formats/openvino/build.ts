/** Builds IR files. A layer refers to its inputs by layer name, or as `name:index`. */

const formatAttributes = (attributes) =>
  Object.entries(attributes).map(([name, value]) => ` ${name}="${value}"`).join("");

export const createElement = (tag, attributes = {}, content = "") =>
  `<${tag}${formatAttributes(attributes)}>${content}</${tag}>`;

/** `options` has `version`, `outputCount`, `port` (attributes), `portContent` and `createContent(weights)`. */
export const createLayer = (name, type, inputs = [], data = {}, options = {}) => ({
  name,
  type,
  inputs,
  data,
  ...options,
});

export const createParameter = (name, shape, element_type = "f32", options = {}) =>
  createLayer(name, "Parameter", [], { shape, element_type }, options);

/** An int64 scalar or vector. */
export const createConstant = (name, values) => ({ ...createLayer(name, "Const"), values });

/** A constant whose elements are outside the weights file. */
export const createWeight = (name, shape, element_type = "f32") =>
  createLayer(name, "Const", [], { shape, element_type, offset: 1 << 30, size: 1 << 20 });

export const createResult = (source) =>
  createLayer(`${source}/sink`, "Result", [source], {}, { outputCount: 0 });

/** The `<layers>` and `<edges>` of `layers`, whose ids are their indices. Constants are appended to `weights`. */
export function encodeNetwork(layers, weights) {
  const edges = [];
  const elements = layers.map((layer, id) => {
    const { name, type, inputs, values, version = "opset1", outputCount = 1, port, portContent } = layer;
    let { data } = layer;
    if (values !== undefined) {
      const list = [values].flat(), shape = Array.isArray(values) ? list.length : "";
      data = { element_type: "i64", shape, offset: 8 * weights.length, size: 8 * list.length };
      weights.push(...list);
    }
    const inputPorts = inputs.map((input, portId) => {
      const [sourceName, index = 0] = input.split(":"),
        source = layers.findIndex(({ name }) => name === sourceName);
      const from = { "from-layer": source, "from-port": layers[source].inputs.length + Number(index) };
      edges.push(createElement("edge", { ...from, "to-layer": id, "to-port": portId }));
      return createElement("port", { id: portId });
    });
    const outputPorts = Array.from(
      { length: outputCount },
      (_, i) => createElement("port", { id: inputs.length + i, ...port }, portContent),
    );
    const content = createElement("data", data) + createElement("input", {}, inputPorts.join("")) +
      createElement("output", {}, outputPorts.join("")) + (layer.createContent?.(weights) ?? "");
    return createElement("layer", { id, name, type, version }, content);
  });
  return createElement("layers", {}, elements.join("\n")) + createElement("edges", {}, edges.join("\n"));
}

/** The text of the XML file and the bytes of the weights file. */
export function encodeModel(layers, version = 11) {
  const weights = [], network = encodeNetwork(layers, weights);
  return {
    xml: `<?xml version="1.0"?>\n${createElement("net", { name: "model", version }, network)}`,
    bin: new Uint8Array(BigInt64Array.from(weights, BigInt).buffer),
  };
}

/** Writes the model with `writeFile`, and returns the path of its XML file. */
export function writeModel(writeFile, layers, baseName = "model") {
  const { xml, bin } = encodeModel(layers);
  writeFile(`${baseName}.bin`, bin);
  return writeFile(`${baseName}.xml`, xml);
}

/** The port map and the body of a layer. Each mapping is `[tag, external port, internal layer, attributes]`. */
export function encodeBody(prefix, mappings, layers, weights) {
  const entries = mappings.map(([tag, external_port_id, internal_layer_id, attributes]) =>
    createElement(tag, { external_port_id, internal_layer_id, ...attributes })
  );
  return createElement(`${prefix}port_map`, {}, entries.join("")) +
    createElement(`${prefix}body`, {}, encodeNetwork(layers, weights));
}

export const encodeBackEdge = (from, to) =>
  createElement("back_edges", {}, createElement("edge", { "from-layer": from, "to-layer": to }));

/** `x: [N, T, 4]`, and a Loop that runs T times, appends `row` to a state, and gives three kinds of outputs. */
export const LOOP_LAYERS = [
  createParameter("x", "?,?,4"),
  createParameter("row", "?,1,4"),
  createParameter("proceed", "", "boolean"),
  createLayer("shape", "ShapeOf", ["x"]),
  createConstant("one", 1),
  createConstant("zero", 0),
  createLayer("length", "Gather", ["shape", "one", "zero"]),
  createLayer("true", "Equal", ["one", "one"]),
  createLayer("loop", "Loop", ["length", "true", "x", "row", "true"], {}, {
    version: "opset5",
    outputCount: 3,
    createContent: (weights) =>
      encodeBackEdge(5, 0) + encodeBody("", [
        ["input", 2, 0],
        ["input", 3, 1],
        ["input", 4, 2],
        ["output", 7, 6],
        ["output", 5, 7, { axis: 2 }],
        ["output", 6, 5],
        ["output", -1, 8, { purpose: "execution_condition" }],
      ], [
        createParameter("state", "?,?,4"),
        createParameter("item", "?,1,4"),
        createParameter("condition", "", "boolean"),
        createLayer("grown", "Concat", ["state", "item"], { axis: 1 }),
        createLayer("activated", "ReLU", ["grown"]),
        createResult("grown"),
        createResult("activated"),
        createResult("item"),
        createResult("condition"),
      ], weights),
  }),
  createResult("loop:1"),
];
