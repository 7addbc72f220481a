import { assertExamples, importOps } from "../../hooks.ts";

Deno.test("each example gives a formula", async () => {
  assertExamples(await importOps("tf/nn"));
});
