/** Compares an inference with onnxruntime's results for the same model. */

import { decide, mapDims, printCondition } from "../../lib/dim/mod.ts";
import { infer, readModel, ShapeError } from "../../mod.ts";
import { runModel } from "./runtime.ts";

/** The bindings, with the symbols that name formulas. */
function bindDefinitions(inference, bindings) {
  const all = { ...bindings };
  for (const { name, formula } of inference.symbols) {
    const value = formula?.substitute(all).value;
    if (value !== undefined) all[name] = value;
  }
  return all;
}

function catchShapeError(callback) {
  try {
    return { value: callback() };
  } catch (error) {
    if (!(error instanceof ShapeError)) throw error;
    return { rejection: error.message };
  }
}

/** "wrong" if the shape contradicts `expected`, "open" if a dimension has no value, else undefined. */
function classifyShape({ dtype, shape }, expected, sizes) {
  const values = shape.dims?.map((size) => size.substitute(sizes).value);
  if (dtype && dtype !== expected.dtype || values && values.length !== expected.dims.length) return "wrong";
  if (values?.some((value, axis) => value !== undefined && value !== expected.dims[axis])) return "wrong";
  return !values || values.includes(undefined) ? "open" : undefined;
}

/** Evaluates with short-circuiting, so that a guarded division by 0 is not computed. */
function isFalse(condition, sizes) {
  if (!condition.parts) return decide(mapDims(condition, (e) => e.substitute(sizes))) === false;
  return condition.parts[condition.op === "or" ? "every" : "some"]((part) => isFalse(part, sizes));
}

function findMismatches(inference, bindings, { outputs, error }) {
  const { value: bound, rejection = inference.errors[0]?.message } = catchShapeError(() =>
    inference.tryBind(bindings)
  );
  if (error) return rejection ? [] : [{ kind: "missed", detail: error }];
  if (rejection) return [{ kind: "refused", detail: rejection }];

  const sizes = bindDefinitions(inference, bindings);
  const isViolated = ({ condition }) => isFalse(condition, sizes);
  const violated = inference.constraints.find(isViolated);
  if (violated) return [{ kind: "refused", detail: printCondition(violated.condition) }];
  const stages = inference.assumptions.some(isViolated)
    ? { " once bound": bound }
    : { "": inference, " once bound": bound };
  return Object.entries(stages).flatMap(([stage, result]) =>
    Object.entries(outputs).flatMap(([name, expected]) => {
      const info = result.info(name), verdict = classifyShape(info, expected, sizes);
      const detail = `${name} is ${expected.dtype}[${expected.dims}], not ${info.dtype}${
        info.shape.toString(String)
      }`;
      return verdict ? [{ kind: verdict + stage, detail }] : [];
    })
  );
}

/**
 * Infers a model and runs it at each binding. A mismatch is `wrong` or `open` (each also `once bound`),
 * `refused` (only the runtime accepts the binding) or `missed` (only we do). `inputValues` has elements by input.
 */
export async function compareWithRuntime(bytes, bindingsList, inputValues = {}) {
  const inference = infer(await readModel(bytes));
  const createInputs = (bindings) =>
    Object.fromEntries(inference.graph.inputs.map(({ name }) => {
      const { dtype, shape } = inference.info(name);
      return [name, {
        dtype,
        dims: shape.dims.map((size) => size.evaluate(bindings)),
        values: inputValues[name],
      }];
    }));
  const results = await runModel(bytes, bindingsList.map(createInputs));
  const mismatches = bindingsList.flatMap((bindings, i) =>
    findMismatches(inference, bindings, results[i]).map((mismatch) => ({
      ...mismatch,
      bindings,
      outputs: results[i].outputs,
    }))
  );
  return { inference, mismatches, runs: results.filter(({ outputs }) => outputs).length };
}

/**
 * A dimension may lack a formula, and the runtime has limits of its own. It also accepts some windows that
 * are larger than their padded input, with dimensions that contradict its specification.
 */
export const isTolerated = ({ kind, detail }) =>
  kind === "open" || kind === "missed" || kind === "refused" && /window/.test(detail);
