/** Random conv, pool, resize and concat networks, against plain arithmetic at every size up to a bound. */

import assert from "node:assert/strict";
import { parseCondition } from "../../../lib/formula/mod.ts";
import { mapDims } from "../../../lib/dim/mod.ts";
import { decide, infer, nearestSizes, readModel, simplifiedSizes, solve, validSizes } from "../../../mod.ts";
import { Builder } from "../../differential/builder.ts";
import { runModel } from "../../differential/runtime.ts";
import { fc } from "../../fast_check.ts";

const listIntegers = (count) => Array.from({ length: count }, (_, i) => i + 1);
const SIZES = listIntegers(400);
const int = (min, max) => fc.integer({ min, max });

const windowLayer = fc.record({
  op: fc.constantFrom("Conv", "MaxPool"),
  k: int(1, 4),
  s: int(1, 3),
  p: int(0, 1),
})
  .map((layer) => ({ ...layer, p: Math.min(layer.p, layer.k - 1) }));
const growingLayer = fc.record({
  op: fc.constantFrom("Resize", "ConvTranspose"),
  k: int(2, 3),
  s: int(2, 3),
});
const { layers } = fc.letrec((tie) => ({
  layers: fc.array(fc.oneof({ maxDepth: 3 }, windowLayer, tie("skip"), growingLayer, tie("skip")), {
    maxLength: 2,
  }),
  // Down and up by one stride, so that some sizes fit the skip connection.
  skip: fc.tuple(windowLayer, tie("layers"), growingLayer, fc.boolean()).map(([down, inner, up, nests]) => ({
    op: "Concat",
    branch: [{ ...down, s: up.s }, ...inner.filter(({ op }) => nests && op === "Concat"), up],
  })),
}));
const networks = fc.tuple(layers, layers, windowLayer).map(([a, b, last]) => [...a, ...b, last]);

/** NaN where the network cannot run. */
const computeOutputSize = (network, size) =>
  network.reduce((n, { op, k, s, p, branch }) => {
    if (op === "Concat") return computeOutputSize(branch, n) === n ? n : NaN;
    if (op === "Resize") return n * s;
    if (op === "ConvTranspose") return (n - 1) * s + k;
    return n + 2 * p >= k ? Math.floor((n + 2 * p - k) / s) + 1 : NaN;
  }, size);

function write(g, network, input) {
  const filter = (k) => g.constant(new Array(k).fill(0), "float32", [1, 1, k]);
  return network.reduce((x, { op, k, s, p = 0, branch }) => {
    if (op === "Resize") return g.op(op, [x, "", g.constant([1, 1, s], "float32")]);
    if (op === "Concat") {
      return g.op("ReduceMax", [g.op(op, [x, write(g, branch, x)], { axis: 1 }), [1]]);
    }
    return g.op(op, op === "MaxPool" ? [x] : [x, filter(k)], {
      kernel_shape: [k],
      strides: [s],
      pads: [p, p],
    });
  }, input);
}

async function build(network) {
  const g = new Builder(),
    output = write(g, network, "x"),
    bytes = g.model(["x: float32[1, 1, H]"], [output]);
  return { bytes, output, inference: infer(await readModel(bytes)), text: g.lines.join("\n") };
}

const satisfiesConstraints = (rules, H) =>
  rules.every(({ formula }) => decide(mapDims(parseCondition(formula), (e) => e.substitute({ H }))));
const samples = (count, seed) => fc.sample(networks, { numRuns: count, seed });

Deno.test("valid sizes, nearest sizes and solutions are those that trying every size finds", async () => {
  const seen = { none: 0, periodic: 0 };
  for (const network of await samples(80, 1)) {
    const { inference, output, text } = await build(network), valid = validSizes(inference);
    const working = SIZES.filter((H) => computeOutputSize(network, H) > 0);
    if (valid.needsEmptyAxis) {
      assert.deepEqual([working, inference.bind({ H: 0 }).errors], [[], []], text);
      continue;
    }
    assert.equal(valid.status, working.length > 0 ? "some" : "none", text);
    if (valid.status === "none") {
      seen.none++;
      assert(valid.conflict.length > 0, text);
      continue;
    }
    if (valid.symbols.H.ranges[0].modulus > 1) seen.periodic++;
    assert.deepEqual(SIZES.filter((H) => satisfiesConstraints(valid.rules, H)), working, text);
    for (const rule of valid.rules) {
      const others = valid.rules.filter((other) => other !== rule);
      assert(
        rule.nodes.length > 0 && SIZES.some((H) => satisfiesConstraints(others, H) && !working.includes(H)),
        text,
      );
    }

    for (const H of [1, 37, 100]) {
      const { below, above, complete } = nearestSizes(inference, { H });
      const expected = [working.findLast((size) => size <= H), working.find((size) => size >= H), true];
      assert.deepEqual([below?.H, above?.H, complete], expected, text);
    }

    const short = simplifiedSizes(inference).dim(inference.of(output).at(2));
    assert.deepEqual(
      working.map((H) => short.evaluate({ H })),
      working.map((H) => computeOutputSize(network, H)),
      text,
    );

    for (const expected of [computeOutputSize(network, working[2] ?? working[0]), 7]) {
      const { status, rules } = solve(inference, { [output]: [1, null, expected] });
      const found = SIZES.filter((H) => status === "some" && satisfiesConstraints(rules, H));
      assert.deepEqual(found, working.filter((H) => computeOutputSize(network, H) === expected), text);
    }
  }
  assert(seen.none > 0 && seen.periodic > 10, JSON.stringify(seen));
});

Deno.test("onnxruntime runs the valid sizes, and refuses the others once the windows fit", async () => {
  let refused = 0;
  for (const network of await samples(10, 2)) {
    const { bytes, inference, output, text } = await build(network),
      { status, rules } = validSizes(inference);
    const sizes = listIntegers(18).map((i) => 300 + i),
      results = await runModel(bytes, sizes.map((H) => ({ x: [1, 1, H] })));
    const running = sizes.filter((_, i) => results[i].outputs);
    assert.deepEqual(sizes.filter((H) => status === "some" && satisfiesConstraints(rules, H)), running, text);
    refused += sizes.length - running.length;
    if (running.length === 0) continue;

    assert.equal(nearestSizes(inference, { H: sizes[0] }).above.H, running[0], text);
    const lengthAt = (H) => results[sizes.indexOf(H)].outputs[output].dims[2],
      expected = lengthAt(running[0]);
    const solution = solve(inference, { [output]: `1,1,${expected}` });
    assert.deepEqual(
      sizes.filter((H) => satisfiesConstraints(solution.rules, H)),
      running.filter((H) => lengthAt(H) === expected),
    );
  }
  assert(refused > 0);
});
