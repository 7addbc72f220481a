import assert from "node:assert/strict";
import { defineOp, Graph, infer, TensorInfo, tf } from "../../../../mod.ts";
import {
  explicitShapes,
  unchangedShape,
  unknownShape,
} from "../../../../ops/common/builders/standard_rules.ts";
import { inferError, inferOk, input } from "../../../support.ts";
import { testRules } from "../../layout_table.ts";

/** The output of `op`, to use as another op's input. */
function inferOutput(op, attrs, inputs = []) {
  const graph = new Graph(), operands = inputs.map((shape, i) => graph.weight(`w${i}`, shape));
  const output = graph.add(op, operands, attrs);
  return infer(graph).info(output);
}

const VARIABLE = inferOutput(tf.VarHandleOp, { dtype: "int32", shape: [4, 3] });
const ENTRY = { key_dtype: "string", value_dtype: "float32" };
const ELEMENT = { output_types: ["int32", "bool"], output_shapes: [[null, 2], "unknown"] };

testRules("TensorFlow", tf, {
  "Placeholder PlaceholderV2 FakeParam ImmutableConst Variable VariableV2 TemporaryVariable": [
    [[], { dtype: "int32", shape: ["N", null, 3] }, "int32[N, ?, 3]"],
    [[], { dtype: "bool", shape: "unknown" }, "bool?"],
    [[], { shape: [] }, /attribute dtype must be/],
  ],
  Variable: [[[], { dtype: "bool", shape: [] }, "?"]],
  PlaceholderWithDefault: [[["[2] = N, 3"], { shape: [null] }, "[2] = N, 3"], [["?"], { shape: [2] }, "[2]"]],
  "Const HostConst": [[[], { value: TensorInfo.constant([1, 2], "int32") }, "int32[2] = 1, 2"]],
  Assert: [[["bool[] = 1"], {}, []], [["bool[]"], {}, []], [["bool[] = 0"], {}, /the model asserts it/]],
  "Assign AssignAdd AssignSub": [[["?", "[N, 3]"], {}, "[N, 3]"], [
    ["[2]", "[3]"],
    {},
    /shape of its variable/,
  ]],
  Assign: [[["[2]", "[3]"], { validate_shape: false }, "[3]"]],
  VarHandleOp: [[[], { dtype: "int32", shape: [4] }, "resource[]"]],
  ReadVariableOp: [[[VARIABLE], {}, "int32[4, 3]"], [["resource[]"], { dtype: "bool" }, "bool?"]],
  "AssignVariableOp AssignAddVariableOp AssignSubVariableOp": [
    [[VARIABLE, "[N, 3]"], {}, []],
    [["resource[]", "[2]"], {}, []],
    [[VARIABLE, "[4, 2]"], {}, /shape of its variable/],
    [[VARIABLE, "[4]"], {}, /same rank/],
  ],
  VariableShape: [[[VARIABLE], {}, "int32[2] = 4, 3"], [["resource[]"], {}, "int32[?]"]],
  "IsVariableInitialized VarIsInitializedOp OptionalHasValue": [[["[]"], {}, "bool[]"]],
  "HashTableV2 MutableHashTableV2 MutableHashTableOfTensorsV2": [[[], ENTRY, "resource[]"]],
  HashTable: [[[], ENTRY, "string[2]"]],
  "LookupTableFind LookupTableFindV2": [
    [[inferOutput(tf.HashTableV2, ENTRY), "string[N, T]", "int64[]"], {}, "int64[N, T]"],
    [
      [inferOutput(tf.MutableHashTableOfTensorsV2, { ...ENTRY, value_shape: [3] }), "[N]", "[3]"],
      {},
      "[N, 3]",
    ],
    [[inferOutput(tf.MutableDenseHashTableV2, ENTRY, [[2], [2]]), "[N, 2]", "[]"], {}, "[N]"],
    [
      [inferOutput(tf.MutableDenseHashTableV2, ENTRY, [[2], [2]]), "[N, 3]", "[]"],
      {},
      /the table's key shape/,
    ],
    [["resource[]", "[N, 2]", "[]"], {}, "?"],
  ],
  LookupTableExportV2: [[["resource[]"], { Tkeys: "string", Tvalues: "int64" }, ["string?", "int64?"]]],
  "LookupTableSize LookupTableSizeV2": [[["resource[]"], {}, "int64[]"]],
  "IteratorGetNext OptionalGetValue": [[["[]"], ELEMENT, ["int32[?, 2]", "bool?"]]],
  "OptionalFromValue OptionalNone": [[[], {}, "variant[]"]],
  "PyFunc PyFuncStateless EagerPyFunc": [[["[N]"], { Tout: ["int32", "bool"] }, ["int32?", "bool?"]]],
  RestoreV2: [[[], { dtypes: ["int32"] }, "int32?"]],
  ToBool: [[["[] = 0"], {}, "bool[] = 0"], [["[N]"], {}, "bool[] = 1"], [["?"], {}, "bool[] = ?"]],
  "StatefulStandardNormalV2 StatefulTruncatedNormal StatefulUniform": [[
    ["[]", "[]", "[2] = N, 3"],
    {},
    "float32[N, 3]",
  ]],
  RngReadAndSkip: [[["resource[]"], {}, "int64[3]"]],
});

Deno.test("An assertion on sizes becomes a constraint", () => {
  const graph = new Graph(), size = graph.add(tf.Size, [graph.input("x", ["N"])]);
  graph.addNode(tf.Assert, [graph.add(tf.Greater, [size, graph.constant(4, { dtype: "int32" })])]);
  const inference = infer(graph);
  assert.deepEqual(inference.bind({ N: 5 }).diagnostics, []);
  assert.throws(() => inference.bind({ N: 4 }), /the model asserts it/);
});

Deno.test("A dynamic dimension of a variable may differ from one read to the next", () => {
  const graph = new Graph(), handle = graph.add(tf.VarHandleOp, [], { dtype: "int32", shape: [null, 3] });
  const reads = [0, 1].map(() => graph.add(tf.ReadVariableOp, [handle]));
  const inference = infer(graph), [first, second] = reads.map((read) => inference.of(read));
  assert(!first.at(0).structurallyEquals(second.at(0)));
  assert.equal(second.at(1).value, 3);
});

Deno.test("The standard shape functions work in a custom op", () => {
  const Same = defineOp({ name: "Same", infer: unchangedShape });
  inferOk(Same, [input("[2] = 1, 2")], {}, "int64[2] = ?, ?");
  const graph = new Graph(), handle = graph.add(tf.VarHandleOp, [], { dtype: "int32", shape: ["V", 3] });
  const read = graph.add(tf.ReadVariableOp, [graph.add(Same, [handle])]);
  assert.equal(String(infer(graph).of(read)), "[V, 3]");
  inferOk(defineOp({ name: "Any", infer: unknownShape }), ["[N]"], {}, "?");
  inferError(defineOp({ name: "None", infer: (c) => explicitShapes(c, { shapes: [] }) }), [], {}, /is empty/);
});
