/** Deno spends about 0.2 ms on each module that it loads, so these tests limit the static imports. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { testOnModel } from "./cli/support.ts";

const root = new URL("..", import.meta.url);
const MAX_DIM_MODULES = 70, MAX_JSON_MODULES = 300;

const { modules } = JSON.parse(
  execFileSync(Deno.execPath(), ["info", "--json", "cli.ts"], { cwd: root, maxBuffer: 1 << 26 }).toString(),
);
const dependencies = new Map(modules.map(({ specifier, dependencies = [] }) => [specifier, dependencies]));

/** The files and packages that importing `entryPoints` loads, without dynamic and type-only imports. */
function listLoadedModules(...entryPoints) {
  const loaded = new Set(entryPoints.map((file) => new URL(file, root).href));
  for (const specifier of loaded) {
    for (const { code, isDynamic } of dependencies.get(specifier) ?? []) {
      if (code && !isDynamic) loaded.add(code.specifier);
    }
  }
  return [...loaded].map((specifier) => specifier.replace(root.href, ""));
}

const findMatches = (names, pattern) => names.filter((name) => pattern.test(name));

Deno.test("the JSON report of an ONNX model loads no analysis, renderer, other reader or other domain", () => {
  const loaded = listLoadedModules(
    "cli.ts",
    "lib/formats/onnx/reader.ts",
    "ops/onnx/standard/mod.ts",
  );
  assert.deepEqual(findMatches(loaded, /^lib\/(analysis|report|layers|rewrite)\//), [
    "lib/report/messages/fragments.ts",
  ]);
  assert.deepEqual(findMatches(loaded, /_commands?\.ts$/), ["lib/cli/shapes_command.ts"]);
  assert.deepEqual(findMatches(loaded, /^lib\/formats\/\w+\/reader\.ts$/), ["lib/formats/onnx/reader.ts"]);
  assert.deepEqual(findMatches(loaded, /^ops\/(?!common\/|onnx\/(standard|shared)\/|domains\.ts)/), []);
  assert(
    loaded.length <= MAX_JSON_MODULES,
    `expected at most ${MAX_JSON_MODULES} modules, got ${loaded.length}`,
  );
});

testOnModel("the JSON report reads only the model, and uses no Node module", (model, writeFile) => {
  const script = writeFile(
    "main.ts",
    `Object.defineProperty(globalThis, "process", { get: () => { throw new Error("process was accessed"); } });
    await import(${JSON.stringify(new URL("cli.ts", root))});`,
  );
  const args = ["run", "-q", "--no-prompt", `--allow-read=${model}`, script, model, "--format", "json"];
  assert.deepEqual(JSON.parse(execFileSync(Deno.execPath(), args).toString()).outputs, ["both"]);
});

Deno.test("the only Node module that is imported is node:path, whose evaluation is deferred", () => {
  const importers = modules.flatMap(({ specifier, dependencies = [] }) =>
    dependencies.filter(({ code }) => code?.specifier.startsWith("node:"))
      .map(({ code }) => [specifier.replace(root.href, ""), code.specifier])
  );
  assert.deepEqual(importers, [["lib/base/runtime.ts", "node:path"]]);
});

Deno.test("dim.ts has a small module graph", () => {
  const { modules } = JSON.parse(
    execFileSync(Deno.execPath(), ["info", "--json", "dim.ts"], { cwd: root }).toString(),
  );
  assert(
    modules.length <= MAX_DIM_MODULES,
    `expected at most ${MAX_DIM_MODULES} modules, got ${modules.length}`,
  );
});
