/** Tables of test cases for shape functions: `[inputs, attrs, expected, options]`. A RegExp expects an error. */

import assert from "node:assert/strict";
import { inferError, inferOk } from "./variants.ts";

export function testRules(framework, ops, table) {
  for (const [names, cases] of Object.entries(table)) {
    for (const name of names.split(" ")) {
      Deno.test(`${framework}'s ${name} infers its shapes and rejects invalid inputs`, () => {
        for (const [inputs, attrs, expected, options] of cases) {
          try {
            (expected instanceof RegExp ? inferError : inferOk)(ops[name], inputs, attrs, expected, options);
          } catch (error) {
            assert.fail(`on ${inputs.join("; ")} with ${JSON.stringify(attrs)}: ${error.message}`);
          }
        }
      });
    }
  }
}
