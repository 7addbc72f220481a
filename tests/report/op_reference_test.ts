import assert from "node:assert/strict";
import { describeOp, renderOp, renderOps } from "../../lib/report/mod.ts";
import { defineOp, dim, onnx, tf } from "../../mod.ts";

function assertOutput(op, options, expected) {
  const { shape } = describeOp(op, options).outputs[0];
  assert(
    shape.length === expected.length && shape.every((size, i) => dim(size).equals(dim(expected[i]))),
    `${shape}`,
  );
}

Deno.test("Conv's description is its textbook formula, as JSON", () => {
  const size = (x) => `floor((${x} + 2p - d*(k - 1) - 1)/s) + 1`, description = describeOp(onnx.Conv);
  assertOutput(onnx.Conv, {}, ["N", "K", size("H"), size("W")]);
  assert.equal(description.constraints.length, 2);
  assert.equal(description.macsPerElement, "C*k^2");
  assert.equal(renderOp(JSON.parse(JSON.stringify(description))), renderOp(description));
});

Deno.test("a chosen attribute drops those of the example that it overrules", () => {
  const attrs = { auto_pad: "SAME_UPPER" };
  assertOutput(onnx.Conv, { attrs }, ["N", "K", "ceil(H/s)", "ceil(W/s)"]);
  const given = describeOp(onnx.Conv, { attrs }).attributes.filter(({ value }) => value !== undefined);
  assert.deepEqual(given.map(({ name }) => name), ["strides", "auto_pad"]);
});

Deno.test("a chosen layout reorders the example", () => {
  const attrs = { padding: "SAME", data_format: "NCHW", filter_format: "OIHW" };
  assertOutput(tf.Conv2D, { attrs }, ["N", "K", "ceil(H/s)", "ceil(W/s)"]);
  assert.deepEqual(describeOp(tf.Conv2D, { attrs }).inputs[1].shape, ["K", "C", "k", "k"]);
});

Deno.test("inputs go by name or in order, and constants are set like attributes", () => {
  assertOutput(onnx.Conv, { inputs: { w: [8, 3, "k"], x: ["N", 3, "L"] } }, ["N", 8, "L - k + 1"]);
  assertOutput(onnx.MatMul, { inputs: { left: [2, 3], right: [3, "N"] } }, [2, "N"]);
  assertOutput(onnx.Reshape, { attrs: { shape: -1 } }, ["N*C*H*W"]);
  assertOutput(onnx.Conv, { bindings: { k: 3, s: 2, p: 1, d: 1, W: 9 } }, ["N", "K", "ceil(H/2)", 5]);
  assert.throws(() => describeOp(onnx.Conv, { inputs: { image: [1] } }), /its inputs are X, W/);
  assert.throws(() => describeOp(onnx.Reshape, { inputs: { shape: [2] } }), /it is a constant/);
  assert.throws(() => describeOp(onnx.Conv, { attrs: { stride: [2] } }), /strides/);
  assert.throws(() => describeOp(onnx.Relu, { attrs: { alpha: 2 } }), /alpha/);
});

Deno.test("an op with no example is said to keep its shape only if it always does", () => {
  const getKind = (op, options) => describeOp(op, options).kind;
  const broadcasting = defineOp({ ...onnx.Add, example: undefined });
  assert.deepEqual(
    [onnx.Relu, onnx.Cast, onnx.ScatterND, tf.Cholesky].map((op) => getKind(op)),
    new Array(4).fill("same"),
  );
  assert.deepEqual(
    [broadcasting, onnx.If, tf.Merge, tf.ResourceScatterAdd].map((op) => getKind(op)),
    new Array(4).fill("open"),
  );
  assert.equal(getKind(tf.Assign, { attrs: { validate_shape: false } }), "open");
  assertOutput(onnx.Relu, { inputs: { x: ["N", 3] } }, ["N", 3]);
});

Deno.test("ops with one formula share a row", () => {
  const text = renderOps(
    [onnx.Add, onnx.Relu, onnx.Mul, onnx.Einsum, onnx.NonZero].map((op) => describeOp(op)),
  );
  assert.match(text, /^Add, Mul +a \[N, 1, C\], b \[L, C\] +\[N, L, C\]$/m);
  assert.match(text, /equation = [a-z.]+,[a-z.]+->/);
  assert.match(text, /nonzero_1 <= H\*W: it is the number/);
  assert.match(text, /shape of the first input\nRelu/);
});
