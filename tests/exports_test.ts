import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";

const MAX_EXPORTS = 170;

/** The exported symbols of the module at `path`, as `deno doc` describes them. */
function readSymbols(path) {
  const args = ["doc", "--json", import.meta.resolve(path)];
  const output = execFileSync(Deno.execPath(), args, { encoding: "utf8", maxBuffer: Infinity });
  return Object.values(JSON.parse(output).nodes)[0].symbols;
}

const symbols = readSymbols("../mod.ts");

/** The documented declarations of `symbols`, and those of the namespaces among them. */
const flattenDeclarations = (symbols) =>
  symbols.flatMap(({ name, declarations }) =>
    declarations.flatMap((declaration) => [
      { name, ...declaration },
      ...flattenDeclarations(declaration.def?.elements ?? []),
    ])
  );

Deno.test(`mod.ts exports at most ${MAX_EXPORTS} names, types included`, () => {
  assert(symbols.some(({ name }) => name === "InferOptions"));
  assert(symbols.length <= MAX_EXPORTS, `it exports ${symbols.length}`);
});

Deno.test("each exported function has a @param tag for each parameter", () => {
  const functions = flattenDeclarations(symbols).filter(({ def }) => def?.params);
  assert(functions.some(({ name }) => name === "conv"));
  const undocumented = functions.filter(({ def, jsDoc }) =>
    (jsDoc?.tags ?? []).filter(({ kind }) => kind === "param").length < def.params.length
  );
  assert.deepEqual(undocumented.map(({ name }) => name), []);
});

/** The parameters that a method's JSDoc neither tags nor names in backticks. A destructured one needs a tag. */
function findUndocumentedParameters(params, { doc = "", tags = [] } = {}) {
  const words = new Set((doc.match(/`[^`]+`/g) ?? []).flatMap((code) => code.match(/\w+/g)));
  const tagged = tags.filter(({ kind, doc }) => kind === "param" && doc).map(({ name }) => name);
  const names = params.map((param) => (param.left ?? param.arg ?? param).name);
  const hasSpareTag = tagged.some((name) => !names.includes(name));
  return names.filter((name) => name ? !tagged.includes(name) && !words.has(name) : !hasSpareTag);
}

Deno.test("the JSDoc of each public method and constructor describes each parameter", () => {
  const baseClasses = ["dim_methods", "shape_methods"].flatMap((file) =>
    readSymbols(`../lib/rule/${file}.ts`)
  );
  const methods = flattenDeclarations([...symbols, ...baseClasses])
    .filter(({ kind }) => kind === "class")
    .flatMap(({ name, def: { constructors = [], methods = [] } }) =>
      [...constructors, ...methods].map((method) => ({ ...method, label: `${name}.${method.name}` }))
    )
    // The implementation of an overloaded method has no JSDoc, and callers do not see it.
    .filter(({ label }, index, all) => all[index - 1]?.label !== label || all[index + 1]?.label === label)
    .filter(({ accessibility, jsDoc }) =>
      !accessibility && !jsDoc?.tags?.some(({ kind }) => kind === "internal")
    );
  for (const label of ["Graph.constructor", "Dim.substitute", "DimMethods.require", "ShapeMethods.merge"]) {
    assert(methods.some((method) => method.label === label), label);
  }
  const undocumented = methods.flatMap(({ label, params, functionDef, jsDoc }) =>
    findUndocumentedParameters(params ?? functionDef?.params ?? [], jsDoc).map((name) => `${label}: ${name}`)
  );
  assert.deepEqual(undocumented, []);
});
