/** The block structure of a Markdown file, as far as it decides which lines are code. Follows CommonMark. */

/** A line, which spans from `start` up to `end` with its `newline`. */
export interface MarkdownLine {
  readonly kind: "text" | "fenced" | "indented";
  /** What a following line starts with to stay in the same list items and block quotes. */
  readonly prefix: string;
  /** The line without its indentation, bullets and `>`. */
  readonly content: string;
  readonly newline: string;
  readonly start: number;
  readonly end: number;
}

/** A block quote, or the width by which a list item indents its content. */
type Container = ">" | number;

const LINE = /\ufeff?(?!$)([^\r\n]*)(\r\n|\r|\n|$)/g;
const QUOTE = /^ {0,3}> ?/;
const LIST_ITEM = /^ {0,3}(?:[-+*]|\d{1,9}[.)])(?: {1,4}(?=\S)| |$)/;
const THEMATIC_BREAK = /^ {0,3}([-*_])(?: *\1){2,} *$/;
const FENCE = /^ {0,3}(`{3,}(?!.*`)|~{3,})/s;
/** A blank line, a heading or a comment: the next line cannot continue it as a paragraph. */
const NOT_PARAGRAPH = /^ *$|^ {0,3}(#{1,6}( |$)|<!--)/;
const MAX_DEPTH = 100, TAB_WIDTH = 4;

const expandTabs = (line: string): string =>
  line.replace(
    /([^\t]*)\t|[^\t]+/g,
    (match, run?: string) => run === undefined ? match : run + " ".repeat(TAB_WIDTH - run.length % TAB_WIDTH),
  );

/** The part of `line` inside the open `containers` that it continues, and how many those are. */
function continueContainers(line: string, containers: readonly Container[]): [rest: string, depth: number] {
  let depth = 0;
  for (const container of containers) {
    const width = container === ">" ? QUOTE.exec(line)?.[0].length : container;
    if (width === undefined || container !== ">" && line.slice(0, width).trim() !== "") break;
    line = line.slice(width);
    depth++;
  }
  return [line, depth];
}

/** The part of `line` inside the containers that it opens, and those containers. */
function openContainers(line: string): [rest: string, opened: Container[]] {
  const opened: Container[] = [];
  while (opened.length < MAX_DEPTH && !THEMATIC_BREAK.test(line)) {
    const quote = QUOTE.exec(line)?.[0], marker = quote ?? LIST_ITEM.exec(line)?.[0];
    if (marker === undefined) break;
    opened.push(quote ? ">" : Math.max(marker.length, marker.trimEnd().length + 1));
    line = line.slice(marker.length);
  }
  return [line, opened];
}

/** The index in `line` of the character that starts at `column` once tabs are expanded. */
function findColumn(line: string, column: number): number {
  let index = 0;
  for (let width = 0; width < column; index++) {
    width += line[index] === "\t" ? TAB_WIDTH - width % TAB_WIDTH : 1;
  }
  return index;
}

export function* scanLines(text: string): Generator<MarkdownLine> {
  let containers: Container[] = [], closingFence: RegExp | undefined, isInParagraph = false;
  for (const { 0: match, 1: line = "", 2: newline = "", index: start } of text.matchAll(LINE)) {
    const expanded = expandTabs(line), [inner, depth] = continueContainers(expanded, containers);
    const range = { newline, start, end: start + match.length };
    // A fence ends with its block quote. One in a list item is closed only by its closing fence.
    if (containers.includes(">", depth)) closingFence = undefined;
    if (closingFence) {
      if (closingFence.test(inner)) closingFence = undefined;
      yield { kind: "fenced", prefix: "", content: line, ...range };
      continue;
    }
    const [rest, opened] = openContainers(inner), fence = FENCE.exec(rest)?.[1];
    const isIndented = rest.startsWith("    ");
    const isProse = !fence && !NOT_PARAGRAPH.test(rest) && !THEMATIC_BREAK.test(rest);
    const isLazy: boolean = isInParagraph && isProse && opened.length === 0;
    if (!isLazy) containers = [...containers.slice(0, depth), ...opened].slice(0, MAX_DEPTH);
    isInParagraph = isLazy || isProse && !isIndented;
    if (fence) closingFence = new RegExp(`^ {0,3}${fence}+ *$`);
    const contentIndex = findColumn(line, expanded.length - rest.replace(/^ +/, "").length);
    yield {
      kind: fence ? "fenced" : isIndented ? "indented" : "text",
      prefix: line.slice(0, contentIndex).replace(/[^\t>]/g, " "),
      content: line.slice(contentIndex),
      ...range,
    };
  }
}
