/** The default command. Each kind of output loads only its own writer. */

import { InputError, quote } from "../base/mod.ts";
import { redactSource } from "../formats/shared/download.ts";
import { getFileName } from "../formats/shared/file_system.ts";
import { streamReport } from "../infer/mod.ts";
import type { RenderOptions } from "../report/shared/options.ts";
import { type Command, formatDiagnostics, isFullJsonReport, type Outcome } from "./command.ts";
import { defineModelCommand, type Model } from "./load_model.ts";
import type { Request } from "./options.ts";
import { parseNameScope, parseRenames, splitList } from "./parse_values.ts";

const parseKeywords = (texts: readonly string[]): string[] | undefined =>
  splitList(texts)?.map((keyword) => keyword.toLowerCase());

async function generateCode(
  request: Request,
  { bound }: Model,
  language: "typescript" | "python",
): Promise<Outcome> {
  const { toCode } = await import("../report/code/generate_code.ts");
  const { createNameFilter } = await import("../report/shared/names.ts");
  const { all, filter } = request.options;
  const names = all.length + filter.length > 0 ? bound.tensors().map(({ name }) => name) : undefined;
  const tensors = filter.length > 0 ? names!.filter(createNameFilter(filter)) : names;
  if (tensors?.length === 0 && filter.length > 0) {
    throw new InputError(`no tensor matches ${filter.map(quote).join(" or ")}`, { context: "Cannot filter" });
  }
  return {
    output: toCode(bound, { language, tensors, rename: parseRenames(request) }),
    messages: formatDiagnostics(bound),
  };
}

async function renderDocument(request: Request, model: Model): Promise<Outcome> {
  const { render } = await import("../report/render.ts"), { format, options } = request;
  const output = await render(model.inference, {
    format: format as RenderOptions["format"],
    ...parseNameScope(request),
    filter: options.filter,
    columns: parseKeywords(options.columns) as RenderOptions["columns"],
    drop: options.drop,
    omit: parseKeywords(options.omit) as RenderOptions["omit"],
    rename: parseRenames(request),
    rules: options.rule,
    math: options.math.at(-1)?.toLowerCase() as RenderOptions["math"],
    caption: options.caption.at(-1),
    label: options.label.at(-1),
    example: model.bindings,
    title: options.title.at(-1) ??
      (format === "html" ? getFileName(redactSource(request.operands[0]!)) : undefined),
    standalone: options.standalone.length > 0,
  });
  return { output, messages: format === "text" ? [] : formatDiagnostics(model.inference) };
}

export const runShapesCommand: Command = defineModelCommand(async (request, model) => {
  const { format, options } = request;
  if (isFullJsonReport(request)) return { output: streamReport(model.bound) };
  if (options.near.length > 0) return (await import("./size_commands.ts")).findNearestSizes(request, model);
  if (format === "typescript" || format === "python") return generateCode(request, model, format);
  if (format !== "json") return renderDocument(request, model);
  const { filterReport } = await import("../report/filter_json.ts");
  return { output: JSON.stringify(filterReport(model.bound, options.filter)) };
});
