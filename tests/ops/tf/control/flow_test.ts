import assert from "node:assert/strict";
import { infer, onnx, openvino, ShapeError, tf } from "../../../../mod.ts";
import { assertTensor, inferError, inferOk } from "../../../support.ts";
import {
  addConcat,
  addDimension,
  addReshape,
  createGraphWithInput,
  createSubgraph,
  getMessages,
} from "../../control_support.ts";

const same = createSubgraph(undefined, 1, (_, x) => x),
  twice = createSubgraph(undefined, 1, (g, x) => addConcat(g, x, x));

/** A branch as TensorFlow 1 writes it. */
function addCond(g, predicate, x, yes, no) {
  const [whenFalse, whenTrue] = g.addNode(tf.Switch, [x, predicate]).outputs;
  return g.add(tf.Merge, [no(whenFalse), yes(whenTrue)]);
}

Deno.test("If takes a number, or any tensor that is not empty, for true", () => {
  const attrs = { then_branch: twice, else_branch: same };
  inferOk(tf.If, ["int32[] = -3", "[N, L]"], attrs, "[N, 2*L]");
  inferOk(tf.StatelessIf, ["bool[1] = 0", "[2, 3]"], attrs, "[2, 6]");
  inferOk(tf.If, ["bool[0]", "[2, 3]"], attrs, "[2, 3]");
  inferOk(tf.If, ["float32 ?", "[N, L]"], attrs, "[N, ?]");
  inferError(tf.If, ["bool[] = 1", "[N]"], attrs, /axis/);
});

Deno.test("Case runs its last branch for an index out of range", () => {
  const attrs = { branches: [same, twice] };
  inferOk(tf.Case, ["int32[] = 0", "[N, L]"], attrs, "[N, L]");
  inferOk(tf.StatelessCase, ["int32[] = -1", "[2, 3]"], attrs, "[2, 6]");
  inferOk(tf.Case, ["float32[]", "?"], attrs, "?");
  inferError(tf.Case, ["int32[2]", "[N, L]"], attrs, /rank/);
});

Deno.test("While counts its iterations from a counter's test", () => {
  const cond = createSubgraph(undefined, 3, (g, i, n) => g.add(tf.Less, [i, n]));
  const body = createSubgraph(undefined, 3, (g, i, n, x) => [
    g.add(tf.AddV2, [i, g.constant(2)]),
    n,
    g.add(onnx.Pad, [x, g.constant([0, 1])]),
  ]);
  inferOk(tf.While, ["[] = 0", "[] = T", "[L]"], { cond, body }, [
    "[] = 2*ceil(T/2)",
    "[] = T",
    "[L + ceil(T/2)]",
  ]);
  inferOk(tf.While, ["[] = 5", "[] = 5", "[3, 3]"], { cond, body }, ["[] = 5", "[] = 5", "[3, 3]"]);
  inferOk(tf.StatelessWhile, ["[] = 0", "int64[]", "[3]"], { cond, body }, ["[]", "[]", "[trips_1 + 3]"]);
  inferOk(tf.While, ["[] = 0", "[] = 4", "?"], { cond, body }, ["[] = 4", "[]", "float32 ?"]);
  inferError(tf.While, ["[] = 0", "[] = 4", "[3, 3]"], { cond, body }, /Pad/);
});

Deno.test("calls and frame markers forward their inputs", () => {
  inferOk(tf.StatefulPartitionedCall, ["[N, L]"], { f: twice }, "[N, 2*L]");
  for (const op of [tf.Enter, tf.Exit, tf.NextIteration, tf.LoopCond]) {
    inferOk(op, ["bool[] = 1"], {}, "bool[] = 1");
  }
  inferError(tf.LoopCond, ["bool[2]"], {}, /rank/);
  inferError(tf.Switch, ["[N]", "bool[2]"], {}, /rank/);
});

Deno.test("constraints downstream of a Switch apply only to the bindings that select its output", () => {
  const [g, x] = createGraphWithInput(), isLong = g.add(tf.Greater, [addDimension(g, x, 1), g.constant(6)]);
  const y = addCond(g, isLong, x, (x) => addReshape(g, x, [-1, 4]), (x) => x), shapes = infer(g);
  assertTensor(shapes.bind({ N: 1, L: 5 }), y, "[1, 5]");
  assertTensor(shapes.bind({ N: 1, L: 8 }), y, "[2, 4]");
  assert.throws(() => shapes.bind({ N: 1, L: 9 }), ShapeError);
});

Deno.test("a Merge downstream of a Switch on an input names that input, and ends its guard", () => {
  const [g, x] = createGraphWithInput();
  const y = addCond(g, g.input("training", [], "bool"), x, (x) => addConcat(g, x, x), (x) => x);
  g.add(onnx.MatMul, [g.weight("w", [3, 3]), y]);
  assertTensor(infer(g), y, "[N, ?]");
  assert.match(getMessages(infer(g)).join(), /--value training=true/);
  assert.throws(() => infer(g).bind({ N: 2 }), ShapeError);
  assertTensor(infer(g, { values: { training: false } }), y, "[N, L]");
});

Deno.test("Merge keeps only what all of its inputs agree on", () => {
  inferOk(openvino.Merge, ["[2] = 1, N", "[2] = 1, N"], {}, "[2] = 1, N");
  inferOk(openvino.Merge, ["[2] = 1, 5", "[2] = 1, 6"], {}, "[2] = 1, ?");
  inferOk(openvino.Merge, ["[N, 3]", "[N, 4]"], {}, "[N, ?]");
  inferOk(tf.Merge, ["[N, 3]", "?"], {}, ["float32 ?", "int32[] = ?"]);
  inferError(openvino.Merge, [], {}, /at least 1 input, but has 0/);
});

Deno.test("every kind of branch, loop and call reports what fails inside it", () => {
  for (const op of [tf.PartitionedCall, tf.StatefulPartitionedCall, tf.BatchFunction]) {
    inferError(op, ["[N]"], { f: twice }, /axis/);
  }
  inferError(tf.StatelessIf, ["bool[] = 1", "[N]"], { then_branch: twice, else_branch: same }, /axis/);
  inferError(tf.StatelessCase, ["[] = 1", "[N]"], { branches: [same, twice] }, /axis/);
  const cond = createSubgraph(undefined, 1, (g, x) => g.add(tf.Less, [addDimension(g, x, 0), g.constant(9)]));
  inferError(tf.StatelessWhile, ["[3]"], { cond, body: twice }, /axis/);
  for (const op of [tf.Merge, tf.RefMerge]) inferError(op, [], {}, /at least 1 input, but has 0/);
});
