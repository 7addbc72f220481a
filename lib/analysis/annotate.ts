/** Writes an inference's shapes into a model, unless they would declare something that a run can contradict. */

import { InputError, quote, ShapeError } from "../base/mod.ts";
import { checkInference, type Inference } from "../infer/mod.ts";
import { analyzeOverriddenAxes } from "./static_export/overridden_axes.ts";
import * as formats from "../formats/mod.ts";

/** A runtime folds a declared number into the graph, and then fails on data that gives another. */
function checkBindings({ boundSymbols, bindings }: Inference): void {
  const symbol = boundSymbols.find(({ kind }) => kind === "unknown");
  if (!symbol) return;
  const { name, reason } = symbol;
  throw new InputError(
    `the input shapes do not determine ${name} (${reason}), ` +
      "so the model would fail at any other value; leave it unbound",
    { code: "invalid-binding", context: `Cannot annotate with ${name} = ${bindings[name]}` },
  );
}

/** Declaring an axis dynamic changes none of the constants that were exported for its old value. */
function checkOverriddenAxes(inference: Inference): void {
  const axes = inference.errors.length === 0 && analyzeOverriddenAxes(inference);
  if (!axes || axes.held.length === 0) return;
  const { held, original, constants } = axes;
  const constant = constants.find(({ kind }) => kind === "elements") ?? constants[0];
  const values = held.map((name) => `${name} = ${original[name]}`).join(", ");
  const cause = constant
    ? ` by the ${constant.kind} of ${quote(constant.tensor)} in ${constant.node.op} ${
      quote(constant.node.name)
    }`
    : "";
  throw new ShapeError(
    `the model is fixed to ${values}${cause}. ` +
      "annotate changes only declared shapes; make-dynamic also rewrites hard-coded constants, though no weights",
    { code: "unsatisfiable-constraint", context: `Cannot annotate ${held.join(", ")} as dynamic` },
  );
}

async function annotateDocument(
  source: formats.ModelSource,
  inference: Inference,
  options: formats.DownloadOptions,
): Promise<formats.OnnxDocument> {
  checkInference("annotate", inference);
  checkBindings(inference);
  checkOverriddenAxes(inference);
  const getContext = (label: string): string => `Cannot annotate ${label}`, [error] = inference.errors;
  const document = await formats.OnnxDocument.open(source, options, getContext);
  if (error) throw new ShapeError(error.message, { context: getContext(document.label) });
  return document.annotate(inference);
}

/**
 * The bytes of the ONNX model at `source` with the shapes of `inference`: formulas, or numbers where it is
 * bound. All else stays byte for byte.
 * @param source A path, a URL or the bytes of the model.
 * @param inference The inference of that model.
 * @param options Download settings.
 */
export async function annotate(
  source: formats.ModelSource,
  inference: Inference,
  options: formats.DownloadOptions = {},
): Promise<Uint8Array> {
  return (await annotateDocument(source, inference, options)).encode();
}

/**
 * `annotate`, streamed to the file `output`, which appears whole or not at all and is never the model or any
 * weights file. Gives a warning for each weights file that the new model needs and that is not beside it.
 * @param source A path, a URL or the bytes of the model.
 * @param inference The inference of that model.
 * @param output The path of the copy.
 * @param options Download settings.
 */
export async function annotateFile(
  source: formats.ModelSource,
  inference: Inference,
  output: string,
  options: formats.DownloadOptions = {},
): Promise<string[]> {
  return (await annotateDocument(source, inference, options)).write(output);
}
