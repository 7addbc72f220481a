import assert from "node:assert/strict";
import { DOMAINS } from "../../ops/domains.ts";
import {
  cost,
  describeOp,
  formatCondition,
  formatDim,
  Graph,
  infer,
  layers,
  onnx,
  parseCondition,
  registry,
  renderOp,
  type Tensor,
} from "../../mod.ts";
import { evaluateConditionAt } from "../dim/random_formulas.ts";
import { fc } from "../fast_check.ts";

const WINDOW = { stride: "s", padding: "p", dilation: "d" };
const formatConv = (x: string) => `floor((${x} + 2p - d*(k - 1) - 1)/s) + 1`;

function inferLayer(addLayer: (x: Tensor) => Tensor) {
  const graph = new Graph(),
    output = addLayer(graph.input("x", ["N", "C", "H", "W"])),
    inference = infer(graph);
  return { inference, shape: String(inference.of(output)) };
}

const formatHeight = (op, attrs = {}) => formatDim(describeOp(op, { attrs }).outputs[0].shape[2]);

Deno.test("window formulas are printed as PyTorch and ONNX document them", () => {
  assert.equal(formatHeight(onnx.Conv), formatConv("H"));
  assert.equal(formatHeight(onnx.ConvTranspose), "(H - 1)*s - 2p + d*(k - 1) + q + 1");
  for (const op of [onnx.MaxPool, onnx.AveragePool]) {
    assert.equal(formatHeight(op), "floor((H + 2p - k)/s) + 1");
    assert.equal(formatHeight(op, { dilations: ["d", "d"] }), formatConv("H"));
    assert.equal(formatHeight(op, { ceil_mode: true }), "min(ceil((H + 2p - k)/s) + 1, ceil((H + p)/s))");
    assert.equal(
      formatHeight(op, { ceil_mode: true, dilations: ["d", "d"] }),
      "min(ceil((H + 2p - d*(k - 1) - 1)/s) + 1, ceil((H + p)/s))",
    );
  }
});

Deno.test("Unfold and PixelShuffle are printed as PyTorch documents them", () => {
  const unfolded = inferLayer((x) => layers.unfold(x, "k", WINDOW));
  assert.equal(unfolded.shape, `[N, C*k^2, (${formatConv("H")})*(${formatConv("W")})]`);
  assert.deepEqual(
    unfolded.inference.constraints.map(({ condition }) => formatCondition(condition)).filter((text) =>
      !/^. >= 1$/.test(text)
    ),
    ["H + 2p >= d*(k - 1) + 1", "W + 2p >= d*(k - 1) + 1"],
  );
  assert.equal(inferLayer((x) => layers.pixelShuffle(x, "r")).shape, "[N, floor(C/r^2), H*r, W*r]");
});

Deno.test("a cost keeps H*W together", () => {
  const { inference } = inferLayer((x) => layers.conv(x, "K", "k", { padding: "same" }));
  assert.equal(formatDim(cost(inference).macs), "N*C*K*H*W*k^2");
});

Deno.test("an op's formulas take the user's rules", () => {
  const description = describeOp(onnx.Conv, { attrs: { auto_pad: "SAME_UPPER" } });
  const rules = ["ceil(n1/n2) -> floor((n1 + n2 - 1)/n2)"];
  assert.match(renderOp(description, "text", { rules }), /floor\(\(H \+ s - 1\)\/s\)/);
});

/** The values of a boolean or `oneOf` attribute. */
const getChoices = ({ typeDescription }) =>
  typeDescription === "a boolean"
    ? [true, false]
    : /^one of (.*)/.exec(typeDescription)?.[1].split(", ").map((word) => word === '""' ? "" : word) ?? [];

const SAMPLES = (await Promise.all(
  [3, 20, 300].map((max) =>
    fc.sample(fc.array(fc.bigInt(0n, BigInt(max)), { minLength: 32, maxLength: 32 }), {
      numRuns: 100,
      seed: 1,
    })
  ),
)).flat();

/** Whether `formula` is false at some sample. */
function canFail(formula: string) {
  const condition = parseCondition(formula), names = [...new Set(formula.match(/[\p{L}_][\p{L}\w]*/gu))];
  return SAMPLES.some((values) => {
    const point = Object.fromEntries(names.map((name, i) => [name, values[i]]));
    try {
      return !evaluateConditionAt(condition, point);
    } catch (error) {
      if (error.code !== "division-by-zero") throw error;
    }
  });
}

Deno.test("each op's example works with each choice of an attribute, and lists no tautology", () => {
  const failures = [], constraints = new Set<string>();
  for (const op of Object.keys(DOMAINS).flatMap((domain) => registry.opsOf(domain))) {
    for (const [name, attribute] of op.example ? Object.entries(op.attrs) : []) {
      for (const choice of getChoices(attribute)) {
        try {
          for (const { formula } of describeOp(op, { attrs: { [name]: choice } }).constraints) {
            constraints.add(formula);
          }
        } catch (error) {
          failures.push(`${name}=${choice}: ${error.message}`);
        }
      }
    }
    if (op.example) describeOp(op).constraints.forEach(({ formula }) => constraints.add(formula));
  }
  assert.deepEqual(failures, []);
  assert(constraints.size > 50);
  assert.deepEqual([...constraints].filter((formula) => !canFail(formula)), []);
});
