import assert from "node:assert/strict";
import { encode } from "../../../lib/formats/shared/protobuf/reader.ts";
import { readModel } from "../../../mod.ts";
import { assertTensor } from "../../support.ts";
import { assertRejects, getMessages, inferModel } from "../support.ts";
import { counter, graphDef, integers, invariant, loopVariable, node, placeholder } from "./build.ts";

const inputs = { x: ["N", 6] };
const START = [placeholder("x", null), integers("three", 3)];

/** A loop that adds `rows` to the end of `start` three times. */
const appending = (name, start, rows, limit, controls = []) => [
  ...counter(name, limit, controls),
  ...loopVariable(`${name}/y`, start, `${name}/join`, `${name}/cond`),
  invariant(`${name}/rows`, rows),
  integers(`${name}/axis`, 0, [`^${name}/pivot`]),
  node(`${name}/join`, "ConcatV2", [`${name}/y/Switch:1`, `${name}/rows`, `${name}/axis`]),
  node(`${name}/unread`, "Neg", [`${name}/join`]),
];

Deno.test("A v1 loop becomes one While, whose results keep the names of its Exits", async () => {
  const model = graphDef([...START, ...appending("loop", "x", "x", "three")].reverse());
  const inference = await inferModel(model, { inputs });
  assert.deepEqual(getMessages(inference), []);
  assert.deepEqual(inference.graph.nodes.map(({ op }) => op.name), ["While", "Identity", "Identity"]);
  assertTensor(inference, "loop/y/Exit:0", "[4N, 6]");
});

Deno.test("v1 loops nest, and follow one another", async () => {
  const model = graphDef([
    ...START,
    ...counter("outer", "three"),
    ...loopVariable("outer/y", "x", "outer/copy", "outer/cond"),
    invariant("outer/x", "x"),
    ...appending("inner", "outer/y/Switch:1", "outer/x", "outer/limit", ["^outer/pivot"]),
    node("outer/copy", "Identity", ["inner/y/Exit"]),
    ...appending("last", "outer/y/Exit", "x", "three"),
  ]);
  const inference = await inferModel(model, { inputs });
  assert.deepEqual(getMessages(inference), []);
  assertTensor(inference, "last/y/Exit:0", "[13N, 6]");
});

Deno.test("A constant in a branch of a v1 cond exists only on that branch", async () => {
  const model = graphDef([
    ...START,
    node("size", "Size", ["x"]),
    node("large", "Greater", ["size", "three"]),
    node("switch", "Switch", ["large", "large"]),
    node("no", "Identity", ["switch"]),
    node("yes", "Identity", ["switch:1"]),
    integers("short", [1], ["^no"]),
    integers("long", [1, 2], ["^yes"]),
    node("y", "Merge", ["short", "long"]),
  ]);
  const inference = await inferModel(model, { inputs: { x: ["N"] } });
  assertTensor(inference.bind({ N: 3 }), "y:0", "[1]");
  assertTensor(inference.bind({ N: 4 }), "y:0", "[2]");
});

Deno.test("v1 loops that nest past the limit are refused", async () => {
  const loops = Array.from({ length: 70 }, (_, i) => [
    ...loopVariable(
      `l${i}`,
      i ? `l${i - 1}/Switch:1` : "x",
      i < 69 ? `l${i + 1}/Exit` : "l69/Switch:1",
      `c${i}`,
    ),
    node(`c${i}`, "LoopCond", [`l${i}/Merge`]),
  ]);
  await assertRejects(
    readModel(graphDef([...START, ...loops.flat()])),
    "LimitError",
    /loops nest more than 64 deep/,
  );
});

Deno.test("A v1 loop whose type is left to a caller is unknown", async () => {
  const variable = loopVariable("loop/y", "x", "loop/y/Switch:1", "loop/cond", encode([9, "T"]));
  const inference = await inferModel(graphDef([...START, ...counter("loop", "three"), ...variable]), {
    inputs,
  });
  assert.equal(inference.of("loop/y/Exit:0").rank, undefined);
  assert.deepEqual(inference.errors, []);
});
