import assert from "node:assert/strict";
import { runRule } from "../../lib/infer/mod.ts";
import { registry } from "../../ops/mod.ts";
import { assertVariants } from "./variants.ts";

for (const domain of registry.domains) {
  Deno.test(`each example of ${domain} is consistent on concrete dimensions and on unknown ranks`, () => {
    const failures = registry.opsOf(domain).filter(({ example }) => example).flatMap((op) => {
      const { inputs, attrs, outputs } = op.example;
      try {
        assertVariants(runRule(op, inputs, attrs, { outputs }).inference);
        return [];
      } catch (error) {
        return `${op.name}: ${error.message}`;
      }
    });
    assert.deepEqual(failures, []);
  });
}
