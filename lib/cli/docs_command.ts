/** The `docs` command, which refreshes the marked regions of Markdown files. */

import { InputError, quote, ShapeError, SymshapeError } from "../base/mod.ts";
import { runtime } from "../base/runtime.ts";
import { checkOverwrite } from "../formats/overwrite.ts";
import { withFileErrors } from "../formats/shared/file_system.ts";
import { replaceFiles } from "../formats/shared/output.ts";
import { refreshDocument } from "../report/mod.ts";
import { escapeControlCharacters } from "../report/shared/blocks.ts";
import { countGithubMath, formatCodeFence, MAX_GITHUB_MATH } from "../report/writers/markdown.ts";
import { type Command, joinOutput } from "./command.ts";
import { parseRequest, type Request } from "./options.ts";

/** Parses a region's `args`, which must not write files. A model path is relative to the directory of `file`. */
function parseRegionRequest(args: readonly string[], file: string): Request {
  const request = parseRequest(args, "markdown"),
    { command, options } = request;
  const forbidden = [
    ["docs", "annotate"].includes(command) && command,
    request.format === "html" && "html",
    ...(["output", "help", "version"] as const).map((name) => options[name].length > 0 && `--${name}`),
  ].find(Boolean);
  if (forbidden) {
    throw new InputError("a region only embeds text", { context: `Cannot use ${forbidden} in a region` });
  }
  const { dirname, resolve } = runtime.path;
  const modelCount = command === "op" ? 0 : command === "diff" ? 2 : 1;
  const resolveOperand = (operand: string, index: number): string =>
    index < modelCount && !/^(https?|file):\/\//i.test(operand) ? resolve(dirname(file), operand) : operand;
  return { ...request, operands: request.operands.map(resolveOperand) };
}

function readDocument(file: string): string {
  const bytes = withFileErrors("read", file, () => runtime.readFile(file));
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new InputError("it is not UTF-8 text; save it as UTF-8", { context: `Cannot read ${quote(file)}` });
  }
}

/** A unified diff from the stored text of `file` to the regenerated one. */
async function formatDifference(file: string, stored: string, regenerated: string): Promise<string> {
  const { createPatch, FILE_HEADERS_ONLY } = await import("npm:diff@10.0.1");
  const patch = createPatch(file, stored, regenerated, "stored", "regenerated", {
    context: 1,
    headerOptions: FILE_HEADERS_ONLY,
  });
  return patch.trimEnd().split(/\r?\n/).map((line) =>
    line.split("\t").map(escapeControlCharacters).join("\t")
  ).join("\n");
}

/** Creates the command, which calls `dispatch` to generate each region. */
export const createDocsCommand = (dispatch: Command): Command => async ({ operands, options }, setPhase) => {
  const updates: [file: string, text: string][] = [],
    messages: string[] = [],
    isCheckOnly = options.check.length > 0;
  for (const file of operands) {
    const before = readDocument(file);
    let regionCount = 0, location = "";
    const { text, stale } = await refreshDocument(before, async (args, line) => {
      regionCount++;
      try {
        const request = parseRegionRequest(args, file);
        const outcome = await dispatch(request, setPhase), output = joinOutput(outcome.output ?? "");
        const { status, isInexact, messages: errors = [] } = outcome;
        if (status && !isInexact) throw new ShapeError(errors.join("\n") || output);
        return request.format === "markdown" ? output : formatCodeFence(output, request.format);
      } catch (error) {
        location = `, line ${line}`;
        throw error;
      }
    }).catch((error) => {
      if (error instanceof SymshapeError) {
        error.setContext([quote(file) + location, error.context].filter(Boolean).join(": "));
      }
      throw error;
    });
    if (regionCount === 0) {
      throw new InputError("it has no <!-- symshape MODEL --> region", {
        context: `Cannot refresh ${quote(file)}`,
      });
    }
    if (stale.length > 0) updates.push([file, text]);
    messages.push(
      ...stale.map((line) => `${quote(file)}, line ${line}: ${isCheckOnly ? "stale" : "refreshed"}`),
    );
    if (isCheckOnly && stale.length > 0) messages.push(await formatDifference(file, before, text));
    if (countGithubMath(text) > MAX_GITHUB_MATH) {
      messages.push(
        `warning: ${quote(file)} has more formulas than GitHub typesets; add --math unicode to a region`,
      );
    }
  }
  if (!isCheckOnly) {
    // A model can hold markers too, in a doc string.
    for (const [file] of updates) if (!/\.(md|mdx|markdown)$/i.test(file)) checkOverwrite(file, "text");
    replaceFiles(updates.map(([file, text]) => [file, [new TextEncoder().encode(text)]]));
  }
  return { messages, status: isCheckOnly && updates.length > 0 ? 1 : 0 };
};
