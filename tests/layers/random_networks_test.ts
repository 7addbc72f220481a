import assert from "node:assert/strict";
import {
  cost,
  explain,
  formatExplanation,
  formatValidSizes,
  Graph,
  infer,
  largestSize,
  layers,
  nearestSizes,
  render,
  renderCost,
  simplifiedSizes,
  solve,
  SymshapeError,
  toCode,
  validSizes,
} from "../../mod.ts";
import { fc, forAll } from "../fast_check.ts";

/** In each builder, `arg(name, value)` is a new symbol in the symbolic network and `value` in the numeric one. */
const window = (arg) => ({ stride: arg("s", 2), padding: arg("p", 1), dilation: arg("e", 1) });
const IMAGE_LAYERS = {
  conv: (x, arg) => layers.conv(x, arg("K", 8), arg("k", 3), { ...window(arg), groups: arg("g", 2) }),
  sameConv: (x, arg) => layers.conv(x, arg("K", 8), arg("k", 2), { padding: "same", dilation: arg("e", 2) }),
  convTranspose: (x, arg) =>
    layers.convTranspose(x, arg("K", 8), arg("k", 3), {
      ...window(arg),
      groups: arg("g", 2),
      outputPadding: arg("q", 1),
    }),
  pool: (x, arg) => layers.pool(x, arg("k", 3), window(arg)),
  ceilPool: (x, arg) =>
    layers.pool(x, arg("k", 3), { stride: arg("s", 2), padding: arg("p", 1), ceilMode: true }),
  adaptivePool: (x, arg) => layers.adaptivePool(x, arg("o", 8)),
  upsample: (x, arg) => layers.upsample(x, { scaleFactor: arg("r", 2) }),
  resize: (x, arg) => layers.upsample(x, { size: arg("o", 8) }),
  pixelShuffle: (x, arg) => layers.pixelShuffle(x, arg("r", 2)),
  pixelUnshuffle: (x, arg) => layers.pixelUnshuffle(x, arg("r", 2)),
  pad: (x, arg) => layers.pad(x, [arg("a", 1), arg("b", 3)], { mode: "reflect" }),
  repeatBlock: (x, arg) => layers.repeatBlock(x, arg("L", 3), (x) => layers.add(x, layers.batchNorm(x))),
};
const TOKENIZERS = {
  patches(x, arg) {
    const size = arg("P", 2), patches = layers.conv(x, arg("D", 8), size, { stride: size });
    return layers.permute(layers.flatten(patches, { startDim: 2 }), [0, 2, 1]);
  },
  unfold: (x, arg) => layers.permute(layers.unfold(x, arg("k", 2), window(arg)), [0, 2, 1]),
  rearrange(x, arg) {
    const size = arg("P", 2);
    return layers.rearrange(x, "b c (h i) (w j) -> b (h w) (c i j)", { i: size, j: size });
  },
  reshape: (x, arg) => layers.reshape(x, ["N", -1, arg("D", 4)]),
};
const SEQUENCE_LAYERS = {
  attention: (x, arg) => layers.attention(x, arg("h", 2)),
  groupedAttention: (x, arg) => layers.attention(x, arg("h", 4), { kvHeads: arg("g", 2) }),
  linear: (x, arg) => layers.linear(layers.rmsNorm(x), arg("F", 12)),
  lstm: (x, arg) =>
    layers.lstm(x, arg("U", 4), { numLayers: arg("L", 3), batchFirst: true, bidirectional: true }),
  gru: (x, arg) => layers.gru(x, arg("U", 4)),
  split: (x, arg) => layers.split(layers.linear(x, 12), [arg("a", 4), arg("b", 8)], -1)[1],
};
const LAYERS = { ...IMAGE_LAYERS, ...TOKENIZERS, ...SEQUENCE_LAYERS };

function buildNetwork(kinds, isSymbolic) {
  const bindings = {};
  const createArgument = (name, value) => (bindings[name] = value, isSymbolic ? name : value);
  const shape = ["N", createArgument("C", 8), createArgument("H", 24), createArgument("W", 16)];
  const output = kinds.reduce(
    (x, kind, index) => LAYERS[kind](x, (name, value) => createArgument(`${name}${index}`, value)),
    new Graph().input("x", shape),
  );
  return { inference: infer(output.graph), output, bindings: { ...bindings, N: 2 } };
}

/** The output's dimensions and the totals, or undefined if the network refuses its values. */
function evaluateNetwork(kinds, isSymbolic) {
  try {
    const { inference, output, bindings } = buildNetwork(kinds, isSymbolic);
    if (inference.errors.length > 0) return undefined;
    const bound = inference.bind(isSymbolic ? bindings : { N: 2 }), { parameters, macs } = cost(inference);
    return [bound.of(output).toNumbers(), parameters.evaluate(bindings), macs.evaluate(bindings)];
  } catch (error) {
    if (!(error instanceof SymshapeError)) throw error;
  }
}

const pickKind = (table) => fc.constantFrom(...Object.keys(table));
const networks = fc.tuple(
  fc.array(pickKind(IMAGE_LAYERS), { maxLength: 2 }),
  pickKind(TOKENIZERS),
  fc.array(pickKind(SEQUENCE_LAYERS), { maxLength: 2 }),
).map((parts) => parts.flat());

Deno.test("a symbolic network, once bound, equals the network built from numbers", () =>
  forAll(
    networks,
    10,
    (kinds) => assert.deepEqual(evaluateNetwork(kinds, true), evaluateNetwork(kinds, false)),
  ));

Deno.test("every analysis and format runs on a network whose arguments are all symbols", async () => {
  const samples = [];
  await forAll(networks, 2, (kinds) => samples.push(kinds));
  for (const kinds of [["patches"], ...samples]) {
    const { inference, output, bindings } = buildNetwork(kinds, true),
      isValid = !!evaluateNetwork(kinds, false);
    assert.deepEqual(inference.diagnostics, []);
    assert(inference.symbols.every(({ kind }) => kind !== "unknown"));
    const valid = validSizes(inference);
    assert.notEqual(valid.status, "none");
    assert.notEqual(nearestSizes(inference, bindings).valid, !isValid);
    assert.notEqual(solve(inference, { [output.name]: "2,?,?" }).status, "none");
    assert(simplifiedSizes(inference));
    if (isValid) {
      const { N: _, ...hyperparameters } = bindings, bound = inference.bind(hyperparameters);
      assert(largestSize(bound, "N", [[cost(bound).largest[0].bytes, 1e9]]).size > 0);
    }
    const texts = [
      formatValidSizes(valid),
      formatExplanation(explain(inference, output)),
      JSON.stringify(inference),
      ...await Promise.all(
        ["text", "markdown", "latex", "html", "mermaid"].map((format) => render(inference, { format })),
      ),
      ...["text", "markdown", "latex"].map((format) => renderCost(inference, { format })),
      ...["typescript", "python"].map((language) => toCode(inference, { language })),
    ];
    for (const text of texts) assert.doesNotMatch(text, /^$|\[object Object\]/);
  }
});
