/** The initial state of a run: the inputs, their symbols and the assumptions about them. */

import { createNameError, InputError, quote, unlessUndefined } from "../../base/mod.ts";
import {
  AssumptionSet,
  type Condition,
  Dim,
  ge,
  mapDims,
  printCondition,
  simplifyCondition,
} from "../../dim/mod.ts";
import type { Snapshot, Tensor } from "../../graph/mod.ts";
import { isInteger, TensorInfo, type ValuesLike } from "../../shape/mod.ts";
import { Driver } from "./driver.ts";
import type { Settings } from "./options.ts";
import type { Frame } from "./results.ts";
import { Scope } from "./scope_stack.ts";
import type { GeneratedSymbols } from "./symbol_table.ts";

/** A run, in progress or finished. */
export interface Run {
  readonly driver: Driver;
  readonly frame: Frame;
  readonly settings: Settings;
  /** The dimensions of weights that are formulas. No assumption keeps them non-negative. */
  readonly weightDims: ReadonlySet<Dim>;
  /** By tensor id, the infos that `finishRun` replaced by narrower ones. An update starts from these. */
  readonly unnarrowedInfos: Map<number, TensorInfo>;
}

/** Adds to `names` the symbols that an assumption such as `past >= 0` allows to be 0. */
function addZeroableSymbols(condition: Condition, names: Set<string>): void {
  if (typeof condition === "boolean") return;
  if ("parts" in condition) return condition.parts.forEach((part) => addZeroableSymbols(part, names));
  const { op, left, right } = condition;
  const [{ name }, { value }] = op !== "==" || right.isConstant ? [left, right] : [right, left];
  if (op !== "!=" && name !== undefined && value !== undefined && value <= 0) names.add(name);
}

function applyValues(tensor: Tensor, { dtype, shape }: TensorInfo, values: ValuesLike): TensorInfo {
  const constant = TensorInfo.constant(values, dtype),
    elementCount = shape.toNumbers()?.reduce((a, b) => a * b, 1);
  if (elementCount === constant.values!.length) return constant.reshaped(shape);
  const isCompatible = !shape.dims || elementCount === undefined && constant.shape.rank === shape.rank &&
      shape.dims.every((dim, axis) => !dim.isConstant || dim.structurallyEquals(constant.shape.at(axis)!));
  if (isCompatible) return constant;
  const context = `Cannot give ${quote(tensor.name)} values of shape ${constant.shape.toString(String)}`;
  throw new InputError(`its shape is ${shape.toString(String)}`, { context });
}

/** `previous` with the inputs and constants of `graph`, and the user's shapes and values for inputs. */
function createSourceInfos(
  graph: Snapshot,
  { values, inputShapes }: Settings,
  previous: Frame["infos"],
): Frame["infos"] {
  const infos = previous.concat(graph.sourceInfos.slice(previous.length));
  for (const id of previous.length > 0 ? graph.sourceTensorIds : []) infos[id] = graph.sourceInfos[id];
  for (const tensor of graph.inputs) {
    const source = infos[tensor.id]!, info = source.reshaped(inputShapes.get(tensor) ?? source.shape);
    infos[tensor.id] = info.dtype === "bool" || isInteger(info.dtype)
      ? info.with({ source: tensor.name })
      : info;
  }
  for (const name of Object.keys(values)) {
    const tensor = graph.graph.find(name);
    if (!tensor || !graph.inputs.includes(tensor)) {
      const known = graph.inputs.map((input) => input.name);
      throw createNameError(`Cannot give ${quote(name)} a value`, "it is not an input", name, known);
    }
    infos[tensor.id] = applyValues(tensor, infos[tensor.id]!, values[name]!);
  }
  return infos;
}

/** A run that is ready for its first node. An update passes the `previous` run's infos and state. */
export function initializeRun(
  graph: Snapshot,
  settings: Settings,
  generated?: GeneratedSymbols,
  previous?: { infos: Frame["infos"]; state: Driver["state"] },
): Run {
  const assumed = new AssumptionSet(), root = new Scope(assumed, assumed.createChild());
  const driver = new Driver(root, settings.bindings, generated, previous?.state),
    { constraints, symbols } = driver;
  const zeroableSymbols = new Set<string>();
  for (const condition of settings.assume) addZeroableSymbols(condition, zeroableSymbols);
  const addAssumption = (condition: Condition, reason: string): boolean => {
    const undecided = simplifyCondition(mapDims(condition, (dim) => symbols.applyBindings(dim)), assumed);
    if (typeof undecided === "boolean") return undecided;
    constraints.log("assumption", { condition: undecided, node: undefined, reason });
    return assumed.assume(undecided);
  };
  const declareDim = (dim: Dim, kind: "axis" | "attribute"): Dim => {
    for (const name of dim.symbols) symbols.addNamed({ name, kind });
    const bound = unlessUndefined(() => symbols.applyBindings(dim));
    if (bound) return bound;
    constraints.addDiagnostic("error", undefined, {
      code: "invalid-binding",
      detail: `dimension ${dim} divides by 0`,
    });
    return Dim.of(0);
  };

  const infos = createSourceInfos(graph, settings, previous?.infos ?? []);
  const axes = new Map<Dim, Dim>(), weightDims = new Set<Dim>();
  const declareAxis = (dim: Dim, id: number): Dim => {
    if (dim.isConstant) return dim;
    if (dim.name !== undefined && axes.has(dim)) return axes.get(dim)!;
    const bound = declareDim(dim, "axis"),
      min = dim.symbols.some((name) => zeroableSymbols.has(name)) ? 0 : 1;
    // A weight's dimension may be a formula that only the constraints keep positive.
    if (dim.name === undefined && !graph.inputs.includes(graph.tensors[id]!)) weightDims.add(bound);
    else addAssumption(ge(bound, min), "an input's axes are taken to be at least 1");
    if (bound.value !== undefined && bound.value < 0) {
      constraints.addDiagnostic("error", undefined, {
        code: "invalid-binding",
        context: `tensor ${quote(graph.tensors[id]!.name)}`,
        detail: `dimension ${dim} must be at least 0, got ${bound}`,
      });
    }
    axes.set(dim, bound);
    return bound;
  };
  for (const id of graph.sourceTensorIds) {
    const info = infos[id]!;
    if (info.hasSymbols) {
      const shape = info.shape.map((dim) => declareAxis(dim, id)),
        isShapeOnly = !info.hasValues && !info.details.contents;
      infos[id] = isShapeOnly ? info.reshaped(shape) : info.map((dim) => declareDim(dim, "attribute"), shape);
    }
    infos[id]!.internShape(driver.state.shapes);
  }
  for (const name of graph.graph.symbols.hyperparameters) {
    // A symbol that only attributes use is not declared yet. Their own minimum constrains it.
    if (!symbols.all.has(name) || zeroableSymbols.has(name)) continue;
    addAssumption(ge(Dim.symbol(name), 1), "a layer's hyperparameters are taken to be at least 1");
  }
  for (const dims of settings.knownShapes.values()) for (const dim of dims) if (dim) declareDim(dim, "axis");
  for (const condition of settings.assume) {
    // Bindings override an assumption: the shape functions then run without it.
    if (
      !addAssumption(condition, "it was given as an assumption") &&
      Object.keys(settings.bindings).length === 0
    ) {
      throw new InputError("it contradicts what else is assumed", {
        context: `Cannot assume ${printCondition(condition)}`,
      });
    }
  }

  for (const { node, context, detail } of graph.validationErrors) {
    constraints.addDiagnostic("error", node, { code: "invalid-graph", context, detail });
  }
  for (const detail of graph.graph.warnings) {
    constraints.addDiagnostic("warning", undefined, { code: "model-warning", detail });
  }
  return { driver, frame: { graph, infos, path: "" }, settings, weightDims, unnarrowedInfos: new Map() };
}
