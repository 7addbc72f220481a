/** Runs nodes and subgraphs in child scopes, and passes their constraints to the parent scope. */

import { quote, ShapeError } from "../../base/mod.ts";
import {
  type Condition,
  decide,
  type Dim,
  ge,
  getConditionSymbols,
  not,
  or,
  printCondition,
} from "../../dim/mod.ts";
import type { LoopInfo, SubgraphInputs, SubgraphOptions, SubgraphResult } from "../../rule/mod.ts";
import type { TensorInfo } from "../../shape/mod.ts";
import type { Driver } from "./driver.ts";
import {
  coversEveryIteration,
  instantiateAtIterations,
  removeUnusedSymbols,
  substituteInInfos,
} from "./loop_constraints.ts";
import type { DiagnosticContent } from "./results.ts";
import type { Scope, ScopedConstraint } from "./scope_stack.ts";

/** Runs a subgraph's nodes on `inputs`, and returns its outputs. `isInline`: it always runs, and once. */
type Body = (inputs: SubgraphInputs, isInline: boolean, iteration?: Dim) => TensorInfo[];
type BodyResult = Omit<SubgraphResult, "isOverBudget" | "constraints"> & { constraints: ScopedConstraint[] };

/** Runs one node's `callback` under `guard`. Returns the error if the node fails wherever `guard` holds. */
export function runUnderGuard(
  { scopes, constraints }: Driver,
  guard: Condition,
  callback: () => void,
): DiagnosticContent | undefined {
  const parent = scopes.current;
  const scope = parent.guardedChildren.getOrInsertComputed(
    printCondition(guard),
    () => parent.createChild(guard),
  );
  scopes.runInScope(scope, callback);
  const raised = scope.constraints.splice(0);
  for (const constraint of scope.isReachable ? raised : []) {
    const { condition, reason, error } = constraint;
    if (scope.isDataDependent) {
      constraints.markUnchecked(constraint, "branch");
      if (condition === false) constraints.warn(`A branch fails if it is taken. ${reason}`, "failing-branch");
    } else if (!constraints.addConstraint(scope.toParentConstraint(constraint))) {
      constraints.reportError(error ?? { code: "unsatisfiable-constraint", detail: reason });
    }
  }
  return raised.find(({ error }) => error)?.error;
}

/** Runs the `callback` of a node downstream of a declared shape. That may be stale, so constraints become assumptions. */
export function runUnderDeclaration({ scopes, constraints }: Driver, callback: () => void): void {
  const scope = scopes.current.declaredChild ??= scopes.current.createChild();
  if (scope === scopes.current) return callback();
  scope.declaredChild = scope;
  scopes.runInScope(scope, callback);
  for (const { condition, reason, implied } of scope.constraints.splice(0)) {
    if (condition === false) {
      constraints.warn(`A declared shape may be stale. ${reason}`, "declared-shape-mismatch");
    } else if (!implied) constraints.presume(condition, `${reason}, if the declared shapes are right`);
  }
}

/** Runs a subgraph's `body` as `options` specify. */
export function runBody(
  driver: Driver,
  inputs: SubgraphInputs,
  options: SubgraphOptions,
  body: Body,
): BodyResult {
  const { scopes } = driver, { repeats, when = true, given = true, dryRun = false } = options;
  if (scopes.depth === 0) driver.state.clearSubgraphValues();
  if (repeats) return runLoopBody(driver, inputs, repeats, body);
  // A subgraph that always runs needs no scope: its nodes report their own errors.
  if (when === true && given === true && !dryRun) {
    return { ...scopes.runSubgraph(() => body(inputs, true)), constraints: [] };
  }
  const scope = scopes.current.createChild(when === "data" || when, given, dryRun);
  const result = runInChild(driver, scope, () => body(inputs, false));
  for (const constraint of dryRun ? [] : result.constraints) {
    if (when === "data") driver.constraints.markUnchecked(constraint, "branch");
    else passToParent(driver, scope, constraint);
  }
  return result;
}

/** Runs a loop body once, at a symbolic iteration, for all iterations. */
function runLoopBody(driver: Driver, inputs: SubgraphInputs, loop: LoopInfo, body: Body): BodyResult {
  const { scopes, symbols, constraints: { events } } = driver, { count, iteration } = loop;
  const scope = scopes.current.createChild(ge(count, 1)), start = events.length;
  const loopSymbols: Record<string, Dim> = {}, reason = "it numbers a loop's iterations from 0";
  const result = runInChild(driver, scope, () => {
    // Their bounds hold only where the loop runs, so they are created inside its scope.
    loopSymbols[iteration.name!] = symbols.freshDim({ name: "iteration", reason, max: count.sub(1) });
    for (const [name, request] of loop.varying) loopSymbols[name] = symbols.freshDim(request);
    return body(substituteInInfos(inputs, loopSymbols), false, loopSymbols[iteration.name!]);
  });
  const index = loopSymbols[iteration.name!]!.name;
  const outputs = index ? substituteInInfos(result.outputs, { [index]: iteration }) : result.outputs;
  const names = Object.values(loopSymbols).flatMap((dim) => dim.symbols);
  removeUnusedSymbols(events, start, names, outputs.flatMap(({ shape }) => shape.dims ?? []));

  for (const constraint of result.constraints) {
    const { condition } = constraint;
    const isLocal = getConditionSymbols(condition).some((name) => name !== index && result.locals.has(name));
    if (isLocal || !coversEveryIteration(condition, index, count, scope.facts)) {
      driver.constraints.markUnchecked(scope.toParentConstraint(constraint), "loop");
    }
    if (isLocal) continue;
    instantiateAtIterations(condition, index, count).forEach((condition, i) => {
      const isImplied = i > 0 && decide(or(not(scope.guard), condition), scopes.current.facts);
      if (!isImplied) passToParent(driver, scope, { ...constraint, condition });
    });
  }
  for (const event of loop.isChecked ? events.splice(start) : []) {
    if (event.kind !== "unchecked") events.push(event);
  }
  return { ...result, outputs };
}

function runInChild({ scopes }: Driver, scope: Scope, callback: () => TensorInfo[]): BodyResult {
  const result = scopes.runInScope(scope, () => scopes.runSubgraph(callback));
  return { ...result, constraints: scope.isReachable ? scope.constraints : [] };
}

/** Adds a `constraint` of `scope` to the current scope, and throws if it can never hold there. */
function passToParent({ constraints }: Driver, scope: Scope, constraint: ScopedConstraint): void {
  if (constraints.addConstraint(scope.toParentConstraint(constraint))) return;
  const { condition, node, reason, error } = constraint;
  const detail = condition === false
    ? reason
    : `${node.op.name} ${quote(node.name)} needs ${printCondition(condition)} (${reason})`;
  throw new ShapeError(detail, {
    code: "unsatisfiable-constraint",
    fields: { node: node.name, ...error?.fields },
  });
}
