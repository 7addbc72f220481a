/** Checks actual shapes against patterns, and solves for the patterns' symbols. */

import {
  checkRecord,
  createArgumentError,
  createNameError,
  type ErrorCode,
  InputError,
  LimitError,
  quote,
  ShapeError,
  unlessUndefined,
} from "../base/mod.ts";
import { type Bindings, Dim, eq, ne } from "../dim/mod.ts";
import { formatDim } from "../formula/mod.ts";
import {
  Budget,
  FeasibleRegion,
  findPoint,
  isUnsatisfiable,
  PeriodicSet,
  substituteInCondition,
} from "../solver/mod.ts";
import { formatPartialDims, Shape } from "./shape.ts";
import { type ParsedPattern, parseShapePattern, type ShapePattern } from "./shape_pattern.ts";

/** The dimensions of actual tensors, by name. */
export type ActualShapes = Readonly<Record<string, ArrayLike<number | bigint>>>;

/** The value of each symbol, and the dimensions of each `*name`. */
export type ShapeMatch = Record<string, number | number[]>;

/** One axis of an actual tensor, and its formula. */
interface AxisEquation {
  readonly tensor: string;
  readonly axis: number;
  readonly expected: Dim;
  readonly actual: number;
}

/** The validated dimensions of `shapes`, an argument of `caller`. */
export function readActualShapes(caller: string, shapes: ActualShapes): Map<string, number[]> {
  checkRecord(caller, "shapes", shapes, "{ x: [2, 8] }");
  return new Map(
    Object.entries(shapes).map(([tensor, shape]) => {
      const dims = Array.isArray(shape) || ArrayBuffer.isView(shape)
        ? Array.from(shape, (size) => typeof size === "bigint" ? Number(size) : size)
        : undefined;
      if (dims?.every((size) => Number.isSafeInteger(size) && size >= 0)) return [tensor, dims];
      throw createArgumentError(
        caller,
        `shapes.${tensor}`,
        "an array of non-negative integers",
        dims?.join(", ") ?? shape,
      );
    }),
  );
}

const describeMatch = (tensor: string): string => `Cannot match ${quote(tensor)}`;

function failMatch(code: ErrorCode, tensor: string, detail: string, fields: object): never {
  throw new ShapeError(detail, {
    code,
    context: describeMatch(tensor),
    fields: { operand: tensor, ...fields },
  });
}

function failAxis(
  { tensor, axis, expected, actual }: AxisEquation,
  values: ReadonlyMap<string, number>,
): never {
  const known = expected.symbols.filter((name) => values.has(name)), formula = formatDim(expected);
  const value = known.length === expected.symbols.length ? evaluateAxis(expected, values) : undefined;
  const bindings = known.map((name) => `${name} = ${values.get(name)}`).join(", ");
  const context = bindings && expected.name === undefined ? ` with ${bindings}` : "";
  const detail = value === undefined
    ? `axis ${axis} must be ${formula}${context}, but no integer solution gives ${actual}`
    : `axis ${axis}${
      expected.isConstant ? "" : ` must be ${formula}${context}`
    }: expected ${value}, got ${actual}`;
  failMatch("dimension-mismatch", tensor, detail, { axis, expected: value ?? formula, actual });
}

/** Undefined if `expected` divides by 0. */
const evaluateAxis = (expected: Dim, values: ReadonlyMap<string, number>): number | undefined =>
  unlessUndefined(() => expected.substitute(Object.fromEntries(values)).value);

/** A point of `region`, or undefined if it has none. */
function findSolution(region: FeasibleRegion, tensor: string): Bindings | undefined {
  const budget = new Budget(), point = findPoint(region, budget);
  if (point || budget.isComplete) return point;
  throw new LimitError("the search for its symbols reached its limit", { context: describeMatch(tensor) });
}

/** Adds to `values` each symbol that has the same value in all solutions of `equations`. */
function solveEquations(equations: readonly AxisEquation[], values: Map<string, number>): void {
  const bindings = Object.fromEntries(values);
  const unknownNames = new Set(
    equations.flatMap(({ expected }) => expected.symbols).filter((name) => !values.has(name)),
  );
  let region = new FeasibleRegion([...unknownNames].map((name) => [name, PeriodicSet.ALL])),
    point: Bindings = {};
  // One equation at a time, so that an error names the first axis that has no solution.
  for (const equation of equations) {
    region = region.withConstraints([{
      condition: substituteInCondition(eq(equation.expected, equation.actual), bindings),
    }]);
    point = findSolution(region, equation.tensor) ?? failAxis(equation, values);
    for (const [name, { min, max }] of region.sets) if (min === max) values.set(name, min);
  }
  for (const name of unknownNames) {
    if (values.has(name)) continue;
    const others = region.withConstraints([{ condition: ne(Dim.symbol(name), point[name]!) }]);
    if (isUnsatisfiable(others)) values.set(name, point[name]!);
  }
}

/** The axes that the patterns' `*name`s match, and the equations of their other axes. */
export function alignShapes(
  patterns: ReadonlyMap<string, ParsedPattern>,
  shapes: ReadonlyMap<string, number[]>,
): { leadingAxes: Map<string, number[]>; equations: AxisEquation[] } {
  const leadingAxes = new Map<string, number[]>(), equations: AxisEquation[] = [];
  for (const [tensor, { leadingName, dims }] of patterns) {
    if (!dims) continue;
    const shape = shapes.get(tensor)!, offset = shape.length - dims.length;
    if (leadingName === undefined ? offset !== 0 : offset < 0) {
      const expected = `${leadingName === undefined ? "" : "at least "}${dims.length}`;
      const detail = `${
        formatPartialDims(shape)
      } has the wrong rank: expected ${expected}, got ${shape.length}`;
      failMatch("rank-mismatch", tensor, detail, { expected: dims.length, actual: shape.length });
    }
    dims.forEach((expected, i) =>
      expected && equations.push({ tensor, axis: offset + i, expected, actual: shape[offset + i]! })
    );
    if (!leadingName) continue;
    const actual = shape.slice(0, offset), expected = leadingAxes.get(leadingName) ?? actual;
    leadingAxes.set(leadingName, expected);
    const axis = [...expected, undefined].findIndex((size, i) => size !== actual[i]);
    if (axis < 0) continue;
    const fields = { axis, expected: formatPartialDims(expected), actual: formatPartialDims(actual) };
    const detail =
      `*${leadingName} differs at axis ${axis}: expected ${fields.expected}, got ${fields.actual}`;
    failMatch("dimension-mismatch", tensor, detail, fields);
  }
  return { leadingAxes, equations };
}

/** The symbols that `equations` determine. Throws a `ShapeError` if they have no solution. */
export function solveAxes(equations: readonly AxisEquation[]): Map<string, number> {
  const values = new Map<string, number>(), unsolved: AxisEquation[] = [];
  for (const { expected: { name }, actual } of equations) {
    if (name !== undefined && !values.has(name)) values.set(name, actual);
  }
  for (const equation of equations) {
    const { expected, actual } = equation;
    if (expected.symbols.some((name) => !values.has(name))) unsolved.push(equation);
    else if ((expected.value ?? values.get(expected.name!) ?? evaluateAxis(expected, values)) !== actual) {
      failAxis(equation, values);
    }
  }
  if (unsolved.length > 0) solveEquations(unsolved, values);
  return values;
}

/**
 * Checks actual shapes against patterns, and returns the values of the symbols that they determine. Throws a
 * `ShapeError` that names the tensor and the axis if they do not match.
 *
 * ```ts
 * matchShapes({ x: "*batch, 2n + 1, C" }, { x: [2, 3, 5, 8] }); // { batch: [2, 3], n: 2, C: 8 }
 * ```
 * @param patterns The pattern of each tensor. A symbol has one value in all of them.
 * @param shapes The dimensions of each tensor.
 */
export function matchShapes(
  patterns: Readonly<Record<string, ShapePattern>>,
  shapes: ActualShapes,
): ShapeMatch {
  checkRecord("matchShapes", "patterns", patterns, '{ x: "*batch, C" }');
  const actualShapes = readActualShapes("matchShapes", shapes), parsed = new Map<string, ParsedPattern>();
  for (const tensor of new Set([...actualShapes.keys(), ...Object.keys(patterns)])) {
    const [missing, names] = actualShapes.has(tensor)
      ? ["pattern", Object.keys(patterns)]
      : ["shape", actualShapes.keys()];
    if (actualShapes.has(tensor) && Object.hasOwn(patterns, tensor)) continue;
    throw createNameError(describeMatch(tensor), `it has no ${missing}`, tensor, names);
  }
  for (const [tensor, pattern] of Object.entries(patterns)) {
    if (typeof pattern !== "string" && !Array.isArray(pattern) && !(pattern instanceof Shape)) {
      throw createArgumentError("matchShapes", `patterns.${tensor}`, 'a shape such as "*batch, C"', pattern);
    }
    parsed.set(tensor, parseShapePattern(pattern));
  }
  const { leadingAxes, equations } = alignShapes(parsed, actualShapes);
  const symbols = equations.flatMap(({ expected }) => expected.symbols),
    reusedName = symbols.find((name) => leadingAxes.has(name));
  if (reusedName !== undefined) {
    throw new InputError(`${reusedName} cannot name both leading axes and a dimension`, {
      context: "matchShapes",
    });
  }
  const values = solveAxes(equations);
  return Object.fromEntries([
    ...leadingAxes,
    ...symbols.filter((name) => values.has(name)).map((name) => [name, values.get(name)!]),
  ]);
}
