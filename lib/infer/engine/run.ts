/** The forward pass over the top-level graph. */

import { Dim } from "../../dim/mod.ts";
import type { Snapshot } from "../../graph/mod.ts";
import type { Shape } from "../../shape/mod.ts";
import { initializeRun, type Run } from "./initialize.ts";
import { applyKnownShapes, checkUnrankedInputs } from "./known_shapes.ts";
import type { Settings } from "./options.ts";
import type { SymbolInfo } from "./results.ts";
import { narrowFrame } from "./run_variants.ts";
import type { GeneratedSymbols } from "./symbol_table.ts";

/** Runs the node at `index`, and merges its outputs with their known shapes. */
export function runStep(run: Run, index: number): void {
  run.driver.runTopNode(run.frame, index);
  if (run.settings.knownShapes.size > 0) applyKnownShapes(run, run.frame.graph.nodes[index]!);
}

/** A shorter formula, such as `min(T, 512)`, is kept, since it shows the cause of a later constraint. */
const MIN_COMPLEXITY = 16;

/** Replaces the unknown dimensions that the constraints fix, and the long formulas that an upper bound shortens. */
function refineShapes({ driver, frame: { infos }, unnarrowedInfos }: Run): void {
  const { symbols, constraints, scopes: { current: { facts } } } = driver;
  const isBounded = (name: string): boolean => facts.getRange(name).max < Infinity;
  if (!constraints.hasUnknownSymbols && !symbols.all.keys().some(isBounded)) return;
  const refineDim = (dim: Dim): Dim => {
    const isCandidate = dim.complexity >= MIN_COMPLEXITY || symbols.hasUnknownSymbol(dim);
    if (!isCandidate || !dim.symbols.some(isBounded)) return dim;
    const { min, max } = facts.getRange(dim.name ?? "");
    const refined = min === max ? Dim.of(min) : facts.simplify(dim);
    return refined.isConstant || 2 * refined.complexity <= dim.complexity ? refined : dim;
  };
  const refinedShapes = new Map<Shape, Shape>();
  infos.forEach((info, id) => {
    if (!info || info.details.variants) return;
    const shape = refinedShapes.getOrInsertComputed(info.shape, (shape) => shape.map(refineDim));
    if (shape === info.shape) return;
    unnarrowedInfos.getOrInsert(id, info);
    infos[id] = info.map((dim) => dim, shape);
    infos[id].internShape(driver.state.shapes);
  });
}

/** Applies what follows only from the constraints of all nodes. */
export function finishRun(run: Run): void {
  narrowFrame(run.driver, run.frame, run.unnarrowedInfos);
  refineShapes(run);
  if (run.settings.knownShapes.size > 0) checkUnrankedInputs(run);
}

export function runGraph(graph: Snapshot, settings: Settings, generated?: GeneratedSymbols): Run {
  const run = initializeRun(graph, settings, generated);
  for (let index = 0; index < graph.nodes.length; index++) runStep(run, index);
  finishRun(run);
  return run;
}

/** The symbols that a run generated, whose names the next run reuses. */
export function getGeneratedSymbols({ driver, frame }: Run): GeneratedSymbols {
  const generated = new Map<number, SymbolInfo[]>();
  for (const { kind, value, nodeIndex } of driver.constraints.events) {
    if (kind !== "symbol" || value.kind === "axis" || value.kind === "attribute") continue;
    const { id } = frame.graph.nodes[nodeIndex]!;
    generated.getOrInsert(id, []).push(value);
  }
  return generated;
}
