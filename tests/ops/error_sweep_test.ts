/** Changes each input dimension of each op's `example` in turn, and checks the errors. */

import assert from "node:assert/strict";
import { ShapeError } from "../../lib/base/mod.ts";
import { runRule } from "../../lib/infer/mod.ts";
import { Dim, Shape, TensorInfo } from "../../lib/rule/mod.ts";
import { registry } from "../../ops/mod.ts";
import { createConcreteCase } from "./variants.ts";

/** A reason that names the operand and the axis itself, such as "rois axis 1 must be 5". */
const LOCATION_IN_REASON = /(?<!\b(?:the|so|on|of|in|inside|last|first|spatial)) axis -?\d|input \d/;

/** The errors of `op` where one dimension of its example is 0, 1 or one larger. */
function* collectErrors(op) {
  const { inputs, attrs, outputs } = op.example;
  const concrete = createConcreteCase(runRule(op, inputs, attrs, { outputs }).inference);
  for (const [index, info] of concrete?.inputs.entries() ?? []) {
    for (const [axis, dim] of info?.shape.dims?.entries() ?? []) {
      for (const changed of [Dim.of(0), Dim.of(1), dim.add(1)]) {
        const shape = new Shape(info.shape.dims.with(axis, changed));
        try {
          concrete.run(concrete.inputs.with(index, new TensorInfo(info.dtype, shape)));
        } catch (error) {
          if (!(error instanceof ShapeError)) throw error;
          yield error;
        }
      }
    }
  }
}

const isComplete = ({ fields: { expected, actual, operand }, message }) =>
  expected !== undefined && actual !== undefined &&
  (operand !== undefined || LOCATION_IN_REASON.test(message));

Deno.test("a dimension mismatch has an expected and an actual value, and names its operand", () => {
  const ops = new Set(registry.domains.flatMap((domain) => registry.opsOf(domain)));
  const mismatches = ops.values().filter(({ example }) => example).flatMap(collectErrors)
    .filter(({ code }) => code === "dimension-mismatch").toArray();
  assert(mismatches.length > 1000, `only ${mismatches.length} mismatches`);
  assert.deepEqual(mismatches.filter((error) => !isComplete(error)).map(({ message }) => message), []);
});
