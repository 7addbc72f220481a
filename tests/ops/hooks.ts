/** One-line tests of an op's `cost`, `window` and `example`. */

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { runRule } from "../../lib/infer/mod.ts";
import { dim } from "../../lib/rule/mod.ts";
import { input } from "../support.ts";

/** The result of `hook`, called directly after the op's shape function. */
function runHook(op, hook, inputs, attrs) {
  let result, facts;
  const infer = (c, values) => {
    op.infer(c, values);
    [result, facts] = [op[hook](c, values), c.facts];
  };
  runRule({ ...op, infer }, inputs.map(input), attrs);
  return { result, facts };
}

/** Asserts an op's multiply-accumulates. */
export function assertCost(op, inputs, attrs, expected) {
  const { result, facts } = runHook(op, "cost", inputs, attrs);
  assert(result?.is("==", dim(expected), facts), `expected ${expected}, got ${result}`);
}

/** Asserts an op's window, as `[axis, extent, stride, upsampling]` along each axis. */
export function assertWindow(op, inputs, attrs, expected) {
  const axes = runHook(op, "window", inputs, attrs).result
    ?.map(({ axis, extent, stride, upsampling = dim(1) }) => [axis, extent, stride, upsampling].map(String));
  assert.deepEqual(axes, expected?.map((axis) => axis.map((size) => String(dim(size)))));
}

/** Asserts that each op's example gives formulas in its own symbols, and so do its hooks. */
export function assertExamples(ops) {
  for (const op of Object.values(ops).filter(({ example }) => example)) {
    const { inputs, attrs, outputs } = op.example,
      { shapes, inference } = runRule(op, inputs, attrs, { outputs });
    const unknown = inference.symbols.filter(({ kind }) => kind === "unknown").map(({ name }) => name);
    const isFormula = (size) => size?.symbols.every((name) => !unknown.includes(name));
    assert(shapes[0].dims?.every(isFormula), `${op.name} gives ${shapes[0]}`);
    if (op.cost) {
      assert(isFormula(runHook(op, "cost", Object.values(inputs), attrs).result), `${op.name}'s cost`);
    }
  }
}

/** The ops that the files of `directory`, relative to `ops/`, export. */
export async function importOps(directory) {
  const url = new URL(`../../ops/${directory}/`, import.meta.url);
  const modules = await Promise.all(readdirSync(url).map((file) => import(new URL(file, url).href)));
  return Object.fromEntries(modules.flatMap(Object.entries).filter(([, value]) => value.infer));
}
