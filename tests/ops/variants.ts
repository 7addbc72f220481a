/** Checks a shape function's symbolic result against its results on concrete dimensions and on unknown ranks. */

import assert from "node:assert/strict";
import { isSymbolName } from "../../lib/formula/mod.ts";
import { runRule } from "../../lib/infer/mod.ts";
import { decide, Dim, mapDims, Shape, TensorInfo } from "../../lib/rule/mod.ts";
import { inferOk as inferOnce } from "../support.ts";

export { inferError } from "../support.ts";

const SIZES = [1, 2, 3, 4, 6, 8, 12, 32, 36, 500];

/** Deterministic bindings that satisfy an inference's constraints; undefined if none are found. */
function findValidBindings({ symbols, constraints, assumptions }) {
  // A container's symbol for the item index cannot be bound.
  const free = symbols.filter(({ name, kind }) => ["axis", "attribute"].includes(kind) && isSymbolName(name));
  let seed = 7;
  const pickValue = () => SIZES[(seed = seed * 48271 % 2147483647) % SIZES.length];
  for (let attempt = 0; attempt < 500; attempt++) {
    const sizes = Object.fromEntries(free.map(({ name }) => [name, pickValue()]));
    const isViolated = ({ condition }) => decide(mapDims(condition, (e) => e.substitute(sizes))) === false;
    if (![...assumptions, ...constraints].some(isViolated)) return sizes;
  }
}

function assertAgrees(actual, expected, label, { allowsUnknown }) {
  const message = `${label}: ${actual} against ${expected}`;
  if (!expected.dims || allowsUnknown && !actual.dims) return;
  assert.equal(actual.rank, expected.rank, message);
  expected.dims.forEach((size, axis) => {
    const isComparable = size.isConstant && (actual.at(axis).isConstant || !allowsUnknown);
    assert(!isComparable || actual.at(axis).structurallyEquals(size), message);
  });
}

/** Concrete `inputs` for the only node of `inference`, from seeded valid `sizes`, and a function that reruns it. */
export function createConcreteCase(inference) {
  const [node] = inference.graph.nodes;
  // If a rank depends on a dimension, so do the constraints, and they do not prove a binding valid.
  const isRankUnknown = inference.symbols.length > 0 && node.outputs.length > 0 &&
    node.outputs.every((y) => !inference.of(y).dims);
  const sizes = isRankUnknown ? undefined : findValidBindings(inference);
  if (!sizes) return;
  const bindDim = (size) => size.substitute(sizes), [c, values] = inference.createContext(node);
  const isSymbolic = (value) => [value].flat(2).some((x) => x instanceof Dim && !x.isConstant);
  const bindValue = (value) => Array.isArray(value) ? value.map(bindValue) : value ? bindDim(value) : null;
  const attrs = Object.fromEntries(
    Object.entries(node.attrs).map(([name, given]) => {
      const value = values[name]?.dims ?? values[name];
      if (!isSymbolic(value)) return [name, given];
      return [name, bindValue(value)];
    }),
  );
  const run = (inputs) =>
    runRule(node.op, inputs, attrs, { outputs: node.outputs.length, opset: node.opset }).shapes;

  return { c, sizes, bindDim, run, inputs: c.inputs.map((info) => info?.map(bindDim)) };
}

/**
 * Reruns the only node of `inference` on valid concrete dimensions, where it must match its formulas, and with
 * each input's rank unknown, where it may be less precise but must not fail or contradict them.
 */
export function assertVariants(inference) {
  const concrete = createConcreteCase(inference);
  if (!concrete) return;
  const { c, sizes, bindDim, run, inputs } = concrete, shapes = run(inputs);
  shapes.forEach((shape, i) =>
    assertAgrees(shape, c.output(i).map(bindDim), `output ${i} inputIndex ${JSON.stringify(sizes)}`, {
      allowsUnknown: false,
    })
  );
  inputs.forEach((info, inputIndex) => {
    if (!info) return;
    run(inputs.with(inputIndex, new TensorInfo(info.dtype, Shape.UNKNOWN))).forEach((shape, i) =>
      assertAgrees(shape, shapes[i], `output ${i} without input ${inputIndex}'s rank`, {
        allowsUnknown: true,
      })
    );
  });
}

/** `inferOk`, for which each case is also a concrete and an unknown-rank one. */
export function inferOk(...args) {
  const inference = inferOnce(...args);
  assertVariants(inference);
  return inference;
}
