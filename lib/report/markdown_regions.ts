/** The marked regions of a Markdown file. Users store this format: extend it, and never change it. */

import { InputError } from "../base/mod.ts";
import { scanLines } from "./markdown_lines.ts";

/** A document with its regions regenerated. */
export interface RefreshedDocument {
  /** The full text. Characters outside the regions are unchanged. */
  readonly text: string;
  /** The 1-based line number of the opening marker of each changed region. */
  readonly stale: number[];
}

/** A region's content lies from `start` up to `end`. */
interface Region {
  readonly args: string[];
  readonly line: number;
  /** The prefix of each content line: the indentation and `>` of the enclosing blocks. */
  readonly prefix: string;
  readonly newline: string;
  readonly start: number;
  readonly end: number;
}

const OPENING = /^<!--[ \t]*symshape(?=[ \t]|-->|$)(.*)$/is;
const CLOSING = /^<!--[ \t]*\/[ \t]*symshape[ \t]*-->[ \t]*$/i;
const WORD_PART = /(\s+)|'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^'"\\\s]+)|(.)/gs;

const createRegionError = (line: number, detail: string): InputError =>
  new InputError(detail, { context: `Cannot read the region at line ${line}` });

/** Splits as a POSIX shell does, with its quotes and backslashes but none of its expansions. */
export function splitShellWords(text: string, line: number): string[] {
  const words: string[] = [];
  let isInWord = false;
  for (const [, space, single, double, escaped, bare, unmatched] of text.matchAll(WORD_PART)) {
    if (unmatched) {
      throw createRegionError(
        line,
        unmatched === "\\" ? "it ends in a backslash" : `a ${unmatched} is never closed`,
      );
    }
    const part = single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped ?? bare;
    if (!space) words.push((isInWord ? words.pop()! : "") + part);
    isInWord = !space;
  }
  return words;
}

function parseMarkerArguments(rest: string, line: number): string[] {
  const end = rest.indexOf("-->");
  if (end < 0) throw createRegionError(line, "its marker must end with --> on the same line");
  if (rest.slice(end + 3).trim() !== "") {
    throw createRegionError(line, "its marker must be alone on its line");
  }
  const args = splitShellWords(rest.slice(0, end), line);
  if (args.length === 0) throw createRegionError(line, "it names no model");
  return args;
}

const countQuotes = (prefix: string): number => prefix.split(">").length - 1;

function findRegions(text: string): Region[] {
  const regions: Region[] = [];
  let open: Omit<Region, "end"> | undefined, isInFence = false, line = 0;
  for (const { kind, prefix, content, newline, start, end } of scanLines(text)) {
    line++;
    isInFence = kind === "fenced";
    if (kind !== "text") continue;
    const rest = OPENING.exec(content)?.[1];
    if (rest !== undefined) {
      if (open) {
        const detail = `it is not closed by <!-- /symshape --> before line ${line} opens another`;
        throw createRegionError(open.line, detail);
      }
      open = { args: parseMarkerArguments(rest, line), line, prefix, newline, start: end };
    } else if (CLOSING.test(content)) {
      if (!open) throw createRegionError(line, "it is closed but was never opened");
      if (countQuotes(prefix) !== countQuotes(open.prefix)) {
        const detail = `its closing marker at line ${line} is not in the same block quote`;
        throw createRegionError(open.line, detail);
      }
      regions.push({ ...open, end: start });
      open = undefined;
    }
  }
  if (!open) return regions;
  const detail = isInFence
    ? "a code fence in it is never closed"
    : "it is never closed by <!-- /symshape -->";
  throw createRegionError(open.line, detail);
}

/** Whether `content`, between two markers, still parses as exactly one region. */
function isSafeContent(content: string): boolean {
  try {
    return findRegions(`<!-- symshape model -->\n${content}<!-- /symshape -->`).length === 1;
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

/**
 * Regenerates the content between each `<!-- symshape ARGS -->` and its `<!-- /symshape -->`. Throws an
 * `InputError` for unpaired markers.
 * @param text The Markdown document.
 * @param generate Returns a region's content, given the arguments and the line number of its marker.
 */
export async function refreshDocument(
  text: string,
  generate: (args: string[], line: number) => string | Promise<string>,
): Promise<RefreshedDocument> {
  const stale: number[] = [];
  let refreshed = "", copied = 0;
  for (const { args, line, prefix, newline, start, end } of findRegions(text)) {
    // Without the blank lines, some parsers take a table for a part of the comment, or the marker for a row.
    const lines = ["", ...(await generate(args, line)).trimEnd().split(/\r\n|\r|\n/), ""];
    const content = lines.map((each) => (each ? prefix + each : prefix.trimEnd()) + newline).join("");
    if (!isSafeContent(`${lines.join("\n")}\n`)) {
      throw new InputError("its text contains a marker or an open fence", {
        context: `Cannot refresh the region at line ${line}`,
      });
    }
    if (content !== text.slice(start, end)) stale.push(line);
    refreshed += text.slice(copied, start) + content;
    copied = end;
  }
  return { text: refreshed + text.slice(copied), stale };
}
