import assert from "node:assert/strict";
import { Graph, infer, microsoft, onnx, registry, tf } from "../../mod.ts";
import { getSchemaTables } from "../../ops/schemas.ts";

Deno.test("a built graph ignores the attributes of a schema that do not affect shapes", () => {
  const g = new Graph(), x = g.input("x", ["N", 4]), w = g.weight("w", [4, 4]);
  const outputs = [
    g.add(onnx.LeakyRelu, [x], { alpha: 0.1 }),
    g.add(onnx.Gemm, [x, w], { alpha: 2, transB: 1 }),
    g.add(onnx.Resize, [x, undefined, g.constant([1, 1], { dtype: "float32" })], {
      coordinate_transformation_mode: "asymmetric",
    }),
    g.add(microsoft.QuickGelu, [x], { alpha: 1.7 }),
    g.add(tf.Relu, [x], { T: "float32" }),
  ];
  const inference = infer(g);
  for (const y of outputs) assert.equal(`${inference.of(y)}`, "[N, 4]");
});

Deno.test("a misspelt attribute, or one of another framework's op, is refused", () => {
  const g = new Graph(), x = g.input("x", [4]);
  assert.throws(() => g.add(onnx.LeakyRelu, [x], { alhpa: 0.1 }), /did you mean "alpha"/);
  assert.throws(() => g.add(onnx.Attention, [x], { unidirectional: 1 }), /no such attribute/);
});

Deno.test("every supported op accepts its whole schema", () => {
  const g = new Graph();
  for (const [domain, schemas] of getSchemaTables().flatMap(Object.entries)) {
    for (const op of registry.opsOf(domain).filter(({ name }) => name in schemas)) {
      const attrs = Object.fromEntries(schemas[op.name].split(" ").map((name) => [name, 0]));
      assert.deepEqual(g.addNode(op, [], attrs, { outputs: 1 }).attrs, attrs);
    }
  }
});
