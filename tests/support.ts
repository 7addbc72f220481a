/**
 * One-line tests of shape functions. A tensor is written `int64[N, 3] = 1, 2, 3`: the type (float32, or int64 if there
 * are values) and the values are optional, `?` is an unknown size or value, and `?` alone an unknown rank.
 */

import assert from "node:assert/strict";
import { runRule } from "../lib/infer/mod.ts";
import { Dim, dim, isFloat, ShapeError, TensorInfo } from "../lib/rule/mod.ts";

function splitTopLevel(list) {
  const items = [];
  for (const piece of list.split(",")) {
    const last = items.at(-1);
    if (last && last.split("(").length > last.split(")").length) items[items.length - 1] += `,${piece}`;
    else items.push(piece);
  }
  return items.map((item) => item.trim()).filter(Boolean).map((item) => item === "?" ? null : item);
}

function parseTensor(text) {
  const [, dtype, sizes, values] = text.trim().match(/^(\w*)\s*(?:\[(.*?)\]|\?)\s*(?:=(.*))?$/) ??
    assert.fail(`not a tensor: ${text}`);
  return {
    dtype: dtype || undefined,
    shape: sizes === undefined ? null : splitTopLevel(sizes),
    values: values === undefined ? undefined : splitTopLevel(values),
  };
}

/** An input for `runRule`; anything but text is passed as it is. */
export function input(text) {
  if (typeof text !== "string") return text;
  const { dtype, shape, values } = parseTensor(text);
  if (!values) return { dtype, shape };
  const elements = values.map((x) => x === null ? 0 : isFloat(dtype) && !isNaN(+x) ? +x : x);
  const info = TensorInfo.constant(elements, dtype ?? "int64", shape);
  return new TensorInfo(
    info.dtype,
    info.shape,
    info.values.map((x, i) => values[i] === null ? undefined : x),
  );
}

/** Asserts that a tensor of an inference is as the text says. Its type and values count only if given. */
export function assertTensor(inference, tensor, text) {
  const info = tensor instanceof TensorInfo ? tensor : inference.info(tensor), expected = parseTensor(text);
  const { facts, symbols, graph } = inference;
  const isUnknownSymbol = (name) =>
    graph.graph.symbols.unnamed.has(name) || symbols.some((s) => s.name === name && s.kind === "unknown");
  const matches = (actual, expected) => {
    if (expected === null) {
      return actual === undefined || actual instanceof Dim && actual.symbols.some(isUnknownSymbol);
    }
    if (typeof actual === "number") return Math.abs(actual - +expected) <= 1e-6 * Math.abs(actual);
    return actual instanceof Dim && actual.is("==", dim(expected), facts) === true;
  };
  const allMatch = (actual, expected) =>
    actual?.length === expected?.length && (actual ?? []).every((x, i) => matches(x, expected[i]));
  const ok = (!expected.dtype || info.dtype === expected.dtype) &&
    allMatch(info.shape.dims, expected.shape) &&
    (!expected.values || allMatch(info.values ?? expected.values.map(() => undefined), expected.values));
  assert(
    ok,
    `expected ${text}, got ${info.dtype}${info.shape.toString(String)}${
      info.values ? ` = ${info.values}` : ""
    }`,
  );
}

/** Asserts an op's outputs: `inferOk(onnx.Relu, ["[N, 3]"], {}, "[N, 3]")`. Returns the inference. */
export function inferOk(op, inputs, attrs, expected, options = {}) {
  const expectedTensors = [expected].flat();
  const { outputs, inference } = runRule(op, inputs.map(input), attrs, {
    outputs: expectedTensors.length,
    ...options,
  });
  assert.deepEqual(inference.diagnostics.map(({ message }) => message), []);
  expectedTensors.forEach((text, i) => assertTensor(inference, outputs[i], text));
  return inference;
}

/** Asserts that `op` rejects `inputs` with an error that matches `message`. */
export function inferError(op, inputs, attrs, message, options = {}) {
  assert.throws(() => runRule(op, inputs.map(input), attrs, options), (error) => {
    assert(error instanceof ShapeError, error);
    assert.match(error.message, message);
    return true;
  });
}
