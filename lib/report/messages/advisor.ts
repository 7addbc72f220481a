/** `infer`, with notes appended to its errors. A note is computed only when its error is read. */

import { locateMismatch } from "../../analysis/provenance/mismatch.ts";
import { memoizePerInference } from "../../analysis/shared/inference_cache.ts";
import { getSourceLocation } from "../../analysis/shared/node_reference.ts";
import { toMinimizedConstraint } from "../../analysis/sizes/minimize_constraints.ts";
import { findNearest, findViolatedConstraints } from "../../analysis/sizes/nearest.ts";
import { findConflict } from "../../analysis/sizes/valid_sizes.ts";
import { getOverriddenInputs } from "../../analysis/static_export/static_inputs.ts";
import { checkOptions } from "../../base/mod.ts";
import type { Bindings } from "../../dim/mod.ts";
import type { Graph } from "../../graph/mod.ts";
import {
  type BindingError,
  type Diagnostic,
  type DiagnosticNoteProvider,
  type Inference,
  inferForward,
  type InferOptions,
} from "../../infer/mod.ts";
import { Budget, DEFAULT_WORK } from "../../solver/mod.ts";
import { toConstraintReports } from "./constraint_text.ts";
import { formatMismatch } from "./explanation.ts";
import { formatConstraints, formatSection, quoteIfNeeded } from "./fragments.ts";
import { describeNearest } from "./nearest.ts";
import { describeStaticInputs } from "./static_export.ts";

/** The number of errors per inference that get notes, and the work limits of one note. */
const MAX_ANNOTATED_ERRORS = 50;
const WORK_PER_ERROR = DEFAULT_WORK / 8;
const WORK_PER_BINDING_ERROR = DEFAULT_WORK / 3;

const getAnnotatedErrors = memoizePerInference(({ errors }) => errors.slice(0, MAX_ANNOTATED_ERRORS));

function onError(inference: Inference, error: Diagnostic): string {
  const { node, sizes = [] } = error, index = getAnnotatedErrors(inference).indexOf(error);
  if (!node || index < 0) return "";
  const source = getSourceLocation(node), isSymbolic = typeof error.condition === "object";
  const conflict = isSymbolic ? findConflict(inference, new Budget(WORK_PER_ERROR), error) : [];
  const earlier = toConstraintReports(
    conflict.filter((each) => each.node !== node).map(toMinimizedConstraint),
  );
  return [
    ...source ? [`at ${quoteIfNeeded(source)}`] : [],
    ...locateMismatch(inference, node, sizes).flatMap((each) => formatMismatch(inference, each)),
    ...formatSection("It conflicts with:", formatConstraints(earlier)),
    ...index === 0 ? describeStaticInputs("The file fixes other sizes", getOverriddenInputs(inference)) : [],
  ].map((line) => `\n  ${line}`).join("");
}

function onBindingError(inference: Inference, bindings: Bindings, error: BindingError): string {
  // A size that is bound already has no constraints left to search in.
  if (Object.keys(bindings).some((name) => Object.hasOwn(inference.bindings, name))) return "";
  const near = findNearest(inference, bindings, WORK_PER_BINDING_ERROR);
  const hasSuggestion = near.valid === false ||
    Object.keys(near.nearest ?? {}).length > Object.keys(near.asked).length;
  // One node's constraint, such as `mod(floor(H/4), 2) == 0`, may be only a part of a minimized one.
  const rules = toConstraintReports(findViolatedConstraints(inference, near)).map(({ text }) => text)
    .filter((text) => text !== error.fields.formula);
  return [
    ...rules.length > 0 ? [`In all, the model needs: ${rules.join("; ")}.`] : [],
    ...hasSuggestion ? [describeNearest(near)] : [],
  ].map((line) => `\n${line}`).join("");
}

/** Adds the origin of the dimensions to a diagnostic, and the nearest valid sizes to a binding error. */
const advisor: DiagnosticNoteProvider = { onError, onBindingError };

/**
 * Infers every tensor of `graph`. An invalid graph gives error diagnostics, which trace the mismatched dimensions;
 * only invalid `options` throw.
 * @param graph The graph to infer.
 * @param options Assumptions, input values and known shapes.
 */
export function infer(graph: Graph, options: InferOptions = {}): Inference {
  checkOptions("infer", options, ["assume", "values", "known"]);
  return inferForward(graph, options, advisor);
}
