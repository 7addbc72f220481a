import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { sep } from "node:path";
import { dirname, join } from "node:path/posix";

const root = `${import.meta.dirname}/..`;
const LAYERS = [
  "base",
  "dim",
  "solver",
  "formula",
  "shape",
  "schemas",
  "rule",
  "graph",
  "infer",
  "rewrite",
  "layers",
  "formats",
  "analysis",
  "report",
  "cli",
];
const MAY_IMPORT_OPS = ["rewrite", "layers", "cli"];

/** The files that may import each other at run time. None may read another's exports while it loads. */
const DECLARED_CYCLES = [
  // Normalizing a floor or a max needs proofs, and a proof normalizes the cases that it splits.
  ["normalize_floor", "normalize_max", "prover", "simplify", "substitute"].map((name) =>
    `lib/dim/simplify/${name}.ts`
  ),
];
const MAX_CYCLE_LENGTH = 8;

const sources = ["lib", "ops"].flatMap((directory) =>
  readdirSync(`${root}/${directory}`, { recursive: true }).filter((file) => file.endsWith(".ts"))
    .map((file) => join(directory, file.replaceAll(sep, "/")))
);

function readImports(file) {
  const statements = /^(?:import|export) (?:([\w\s,*{}$]*) from )?"([^"]+)"/gm;
  return [...readFileSync(`${root}/${file}`, "utf8").matchAll(statements)].map((
    [, clause = "", specifier],
  ) => ({
    file,
    specifier,
    clause,
    target: specifier.startsWith(".") && specifier.endsWith(".ts")
      ? join(dirname(file), specifier)
      : undefined,
    isTypeOnly: clause.startsWith("type "),
  }));
}

const imports = sources.flatMap(readImports), localImports = imports.filter(({ target }) => target);
const getLayer = (file) => file.startsWith("ops") ? "ops" : file.split("/")[1];

/** The strongly connected components of more than one vertex, each sorted. */
function findCycles(edges) {
  const successors = Map.groupBy(edges, ([from]) => from);
  const reachable = new Map([...successors.keys()].map((start) => {
    const visited = new Set([start]);
    for (const vertex of visited) for (const [, to] of successors.get(vertex) ?? []) visited.add(to);
    return [start, visited];
  }));
  return [...reachable].flatMap(([start, visited]) => {
    const component = [...visited].filter((vertex) => reachable.get(vertex)?.has(start)).sort();
    return component.length > 1 && component[0] === start ? [component] : [];
  });
}

function mayImport(from, to) {
  if (from === to) return true;
  if (from === "ops") return LAYERS.indexOf(to) <= LAYERS.indexOf("rule");
  if (to === "ops" || to === "layers") return MAY_IMPORT_OPS.includes(from);
  return LAYERS.includes(to) && LAYERS.indexOf(to) < LAYERS.indexOf(from);
}

const describeImport = ({ file, specifier }) => `${file} imports ${specifier}`;

Deno.test("imports run downward only", () => {
  const upward = localImports.filter(({ file, target }) => !mayImport(getLayer(file), getLayer(target)));
  assert.deepEqual(upward.map(describeImport), []);
});

Deno.test("no directories import each other, even for types", () => {
  assert.deepEqual(findCycles(localImports.map(({ file, target }) => [dirname(file), dirname(target)])), []);
});

Deno.test("the only run-time cycles between files are the declared ones", () => {
  const edges = localImports.filter(({ isTypeOnly }) => !isTypeOnly).map((
    { file, target },
  ) => [file, target]);
  assert.deepEqual(findCycles(edges).sort(), DECLARED_CYCLES.toSorted());
  assert(DECLARED_CYCLES.every((cycle) => cycle.length <= MAX_CYCLE_LENGTH));
});

Deno.test("lib/dim is imported through an entry point that installs the methods of Dim", () => {
  const internal = localImports.filter(({ file, target }) =>
    getLayer(file) !== "dim" && getLayer(target) === "dim" && dirname(target) !== "lib/dim"
  );
  assert.deepEqual(internal.map(describeImport), []);
});

Deno.test("lib takes Dim, Shape, quote and errors from the layers that define them", () => {
  const indirect = localImports.filter(({ file, target, clause }) =>
    getLayer(file) !== "ops" && target === "lib/rule/mod.ts" &&
    /\b(Dim|Shape|quote|(Symshape|Shape|Input|Model|Limit)Error)\b/.test(clause)
  );
  assert.deepEqual(indirect.map(describeImport), []);
});

Deno.test("the algebra imports no package", () => {
  const external = imports.filter(({ file, target }) => getLayer(file) === "dim" && !target);
  assert.deepEqual(external.map(describeImport), []);
});

Deno.test("each dependency is imported in one file, with its version", () => {
  const packages = Map.groupBy(
    imports.filter(({ specifier }) => !/^(\.|node:)/.test(specifier)),
    ({ specifier }) => specifier,
  );
  for (const [specifier, uses] of packages) {
    assert.match(specifier, /^npm:.+@\d+\.\d+\.\d+/);
    assert.equal(new Set(uses.map(({ file }) => file)).size, 1, `${specifier} is imported in several files`);
  }
});
