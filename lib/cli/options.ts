/** The commands and their options: one table for parsing, checking and `--help`. */

import config from "../../deno.json" with { type: "json" };
import { createNameError, InputError, quote, suggestName } from "../base/mod.ts";
import { redactSource } from "../formats/shared/download.ts";

export const VERSION: string = config.version;

/** `[the placeholder of its value, if it takes one; what it does]`. */
const OPTIONS = {
  input: ["NAME=SHAPE", "Give an input a shape: x=N,3,H,W. A * in NAME matches any text"],
  bind: ["H=224,...", "Give symbols sizes. Tables gain a column of numbers"],
  assume: ["CONDITION", "Take as true: 'past >= 0'. Input axes are otherwise at least 1"],
  value: ["NAME=VALUE", "Give a small input its elements: use_cache_branch=true"],
  known: ["TENSOR=SHAPE", "Fill in the inputs from a shape that a tensor has"],
  signature: ["NAME", "Which signature of a SavedModel or TFLite model to read"],
  format: ["FORMAT", "text, json, markdown, latex, html, mermaid, typescript or python"],
  all: ["", "Show every tensor, or every layer"],
  filter: ["PATTERN", "Show the tensors or layers whose names match"],
  depth: ["N", "Show the module tree down to N levels"],
  columns: ["A,B,...", "The layer table's columns: type, config, shape, dtype, parameters, macs"],
  drop: ["PATTERN", "Leave out the layers of that name or type"],
  omit: ["A,B,...", "Leave out sections: io, layers, total, sizes"],
  rename: ["OLD=NEW", "Show a symbol, a tensor or a layer under another name"],
  rule: ["RULE", "Rewrite formulas with a mathjs rule: 'ceil(n1/n2) -> floor((n1 + n2 - 1)/n2)'"],
  title: ["TEXT", "The title of the page or document"],
  math: ["STYLE", "Markdown's formulas: github, dollars or unicode"],
  standalone: ["", "Write a whole LaTeX document"],
  caption: ["TEXT", "The caption of the LaTeX table"],
  label: ["KEY", "The label of the LaTeX table"],
  near: ["H=500,...", "Give the nearest valid sizes below and above"],
  want: ["TENSOR=SHAPE", "The shape that a tensor should have; ? is any size"],
  for: ["SYMBOL", "The symbol to solve for"],
  budget: [
    "[WHAT=]LIMIT",
    "Limit peak (default), total, weights, largest, macs, flops or a group: total=2GB",
  ],
  group: ["NAME=PATTERN", "Sum the bytes of the tensors that match: cache=present.*"],
  range: ["T=1..512[:8]", "The sizes of a symbol to prove for, with an optional step"],
  expect: ["TENSOR=SHAPE", "The shape that a tensor must have at every size; ? is any size"],
  static: ["", "Require that no dimension stays symbolic, given --bind and --range"],
  "ignore-names": ["", "Let inputs and outputs have other names, as they may across formats"],
  attr: ["NAME=VALUE", "Set an attribute, to numbers or symbols: strides=s,s"],
  check: ["", "Change nothing, and exit with 1 if a region is stale"],
  output: ["FILE", "Write to a file (-o) or to -, by default in the format of its extension"],
  help: ["", "Show this (-h)"],
  version: ["", "Show the version"],
} as const;

type OptionName = keyof typeof OPTIONS;

/** The operands, options and formats that a command accepts. */
interface Syntax {
  readonly operands: string;
  readonly summary: string;
  readonly options: readonly OptionName[];
  /** The first is the default. */
  readonly formats: readonly string[];
}

const MODEL: OptionName[] = ["input", "bind", "assume", "value", "known", "signature", "output"];
const LAYOUT: OptionName[] = ["depth", "columns", "drop", "omit"];
const PLAIN = ["text", "json"], TABLES = [...PLAIN, "markdown", "latex"];

const COMMANDS = {
  shapes: {
    operands: "MODEL",
    summary: "The shapes of an ONNX, PyTorch, TensorFlow, TFLite, Keras or OpenVINO model",
    options: [
      ...MODEL,
      ...LAYOUT,
      "all",
      "filter",
      "rename",
      "rule",
      "title",
      "math",
      "standalone",
      "caption",
      "label",
      "near",
    ],
    formats: [...TABLES, "html", "mermaid", "typescript", "python"],
  },
  valid: { operands: "MODEL", summary: "Which sizes work", options: [...MODEL, "near"], formats: PLAIN },
  solve: {
    operands: "MODEL",
    summary: "Which sizes give a shape (--want) or fit a --budget",
    options: [...MODEL, "want", "for", "budget", "group", "depth", "all"],
    formats: PLAIN,
  },
  explain: {
    operands: "MODEL TENSOR",
    summary: "Where each size comes from",
    options: [...MODEL, "depth", "all"],
    formats: PLAIN,
  },
  cost: {
    operands: "MODEL",
    summary: "Parameters, multiply-accumulates, memory and receptive field",
    options: [...MODEL, "all", "filter", "rename", "rule", "group"],
    formats: TABLES,
  },
  annotate: {
    operands: "MODEL",
    summary: "Write the shapes into a copy (-o) of an ONNX model; fixed sizes with --bind",
    options: MODEL,
    formats: [],
  },
  "make-dynamic": {
    operands: "MODEL",
    summary: "Rewrite a copy (-o) of a static ONNX export so that the axes named in --input are dynamic",
    options: ["input", "output"],
    formats: PLAIN,
  },
  check: {
    operands: "MODEL",
    summary: "Prove that the model runs, with the shapes of --expect, at every size in --range",
    options: [...MODEL, "range", "expect", "static"],
    formats: PLAIN,
  },
  diff: {
    operands: "A B",
    summary: "Compare two models' inputs, outputs, formulas and valid sizes",
    options: ["input", "assume", "value", "signature", "range", "ignore-names", "output"],
    formats: PLAIN,
  },
  op: {
    operands: "NAME",
    summary: "The general formula of an op, such as onnx.Conv, or of all of onnx",
    options: ["input", "attr", "bind", "assume", "rule", "output"],
    formats: TABLES,
  },
  docs: {
    operands: "FILE...",
    summary: "Refresh the marked regions of Markdown files",
    options: ["check"],
    formats: [],
  },
} satisfies Record<string, Syntax>;

export type CommandName = keyof typeof COMMANDS;

/** A command line that has been checked. */
export interface Request {
  readonly command: CommandName;
  readonly operands: readonly string[];
  readonly format: string;
  /** Each value that an option was given; a flag has one, the empty text. */
  readonly options: Readonly<Record<OptionName, readonly string[]>>;
}

const NAMES = Object.keys(OPTIONS) as OptionName[];
const SHORT_OPTIONS = new Map([["-o", "--output"], ["-h", "--help"]]);
/** The options that take one value, so that a second would be ignored. */
const SINGLE_VALUED: readonly OptionName[] = [
  "signature",
  "format",
  "depth",
  "title",
  "math",
  "caption",
  "label",
  "output",
];
const FORMAT_ALIASES = new Map(
  Object.entries({ md: "markdown", tex: "latex", ts: "typescript", py: "python" }),
);

const FORMATS_BY_EXTENSION = new Map([...FORMAT_ALIASES, ["htm", "html"], ["mmd", "mermaid"]]);
const DOCUMENTS = ["text", "markdown", "latex", "html", "mermaid"], CODE = ["typescript", "python"];
const APPLICABLE_FORMATS: Partial<Record<OptionName, readonly string[]>> = {
  rename: [...DOCUMENTS, ...CODE],
  rule: DOCUMENTS,
  title: DOCUMENTS,
  columns: ["text", "markdown", "latex", "html"],
  drop: DOCUMENTS,
  omit: DOCUMENTS,
  math: ["markdown"],
  standalone: ["latex"],
  caption: ["latex"],
  label: ["latex"],
  near: PLAIN,
};

const formatUsage = (name: string, { operands }: Syntax): string =>
  `${name === "shapes" ? "" : `${name} `}${operands}`;
const getOptionNames = ({ options, formats }: Syntax): OptionName[] =>
  formats.length > 0 ? [...options, "format"] : [...options];

/** The help of one command, or of all. */
export function formatHelp(name: CommandName): string {
  const commands = Object.entries<Syntax>(COMMANDS).filter(([other]) => name === "shapes" || other === name);
  const options = NAMES.filter((option) =>
    name === "shapes" || getOptionNames(COMMANDS[name]).includes(option)
  );
  const describeOption = (option: OptionName): string =>
    option === "format" && name !== "shapes" ? COMMANDS[name].formats.join(", ") : OPTIONS[option][1];
  return [
    "Usage: symshape [COMMAND] ... [OPTION...]\n",
    ...commands.map(([name, command]) => `  ${formatUsage(name, command).padEnd(22)} ${command.summary}`),
    "\nOptions, most of which may be repeated:\n",
    ...options.map((option) =>
      `  --${`${option} ${OPTIONS[option][0]}`.padEnd(20)} ${describeOption(option)}`
    ),
    "\nExit status: 0; 1 for a shape error, no solution, an unknown answer, a failed check or diff, or stale docs; 2 for bad usage or an unreadable file.",
  ].join("\n");
}

/** Splits `args` into options and operands. `parseArgs` of `node:util` would add a third to Deno's start-up time. */
function tokenizeArguments(
  args: readonly string[],
): [options: Record<OptionName, string[]>, operands: string[]] {
  const options = {} as Record<OptionName, string[]>, operands: string[] = [], remaining = args.values();
  for (const name of NAMES) options[name] = [];
  for (const argument of remaining) {
    // `--name`, `--name=VALUE`, `-o` or `-oVALUE`.
    const [, long, longValue, short, shortValue] = /^(--.[^=]*)(?:=(.*))?$|^(-[^-])(.+)?$/s.exec(argument) ??
      [];
    const rawName = long ?? short;
    if (!rawName) {
      operands.push(...argument === "--" ? remaining : [argument]);
      continue;
    }
    const name = NAMES.find((name) => `--${name}` === (SHORT_OPTIONS.get(rawName) ?? rawName));
    if (!name) {
      throw createNameError(
        `Cannot use ${quote(rawName)}`,
        "unknown option",
        rawName,
        NAMES.map((x) => `--${x}`),
      );
    }
    const [placeholder] = OPTIONS[name];
    const value = longValue ?? shortValue ?? (placeholder ? remaining.next().value : undefined);
    if (placeholder ? value === undefined || value.startsWith("--") : value !== undefined) {
      throw new InputError(`it takes ${placeholder || "no value"}`, { context: `Cannot use ${rawName}` });
    }
    const [previous = value] = options[name];
    if (SINGLE_VALUED.includes(name) && previous !== value) {
      throw new InputError(`it takes one value, but got ${quote(previous!)} and ${quote(value!)}`, {
        context: `Cannot use --${name} twice`,
      });
    }
    options[name].push(value ?? "");
  }
  return [options, operands];
}

/** Reads and checks a command line. `defaultFormat` serves where the command has that format. */
export function parseRequest(args: readonly string[], defaultFormat = "text"): Request {
  const [options, words] = tokenizeArguments(args), isNamed = Object.hasOwn(COMMANDS, words[0] ?? "");
  const name = isNamed ? words[0] as CommandName : "shapes", command: Syntax = COMMANDS[name];
  const operands = words.slice(+isNamed), requestedFormat = options.format.at(-1)?.toLowerCase();
  const extension = /[^\\/]\.(\w+)$/.exec(options.output.at(-1) ?? "")?.[1]?.toLowerCase() ?? "";
  const implied = [FORMATS_BY_EXTENSION.get(extension) ?? extension, defaultFormat];
  const format = FORMAT_ALIASES.get(requestedFormat ?? "") ?? requestedFormat ??
    implied.find((format) => command.formats.includes(format)) ?? "text";
  const request = { command: name, operands, format, options };
  if (options.help.length + options.version.length > 0) return request;

  const operandCount = command.operands.split(" ").length, label = isNamed ? name : "symshape";
  if (operands.length < operandCount || operands.length > operandCount && !command.operands.endsWith("...")) {
    const mistyped = !isNamed && operands.length > 1 ? suggestName(operands[0]!, Object.keys(COMMANDS)) : "";
    const given = operands.map(redactSource).map(quote).join(" ") || "nothing";
    const advice = mistyped.endsWith("?")
      ? mistyped
      : operands.slice(operandCount).some((word) => word.includes("="))
      ? "; join an option's pairs with commas, or repeat the option"
      : "; see --help";
    throw new InputError(`it takes ${command.operands}, but got ${given}${advice}`, {
      context: `Cannot run ${label}`,
    });
  }
  const givenOptions = NAMES.filter((option) => options[option].length > 0);
  const unsupportedOption = givenOptions.find((option) => !getOptionNames(command).includes(option));
  if (unsupportedOption) {
    const supportingCommands = Object.entries<Syntax>(COMMANDS).filter(([, other]) =>
      getOptionNames(other).includes(unsupportedOption)
    );
    throw new InputError(`it is for ${supportingCommands.map(([name]) => name).join(", ")}`, {
      context: `Cannot use --${unsupportedOption} here`,
    });
  }
  if (name === "solve" && options.group.length > 0 && options.budget.length === 0) {
    throw new InputError("it requires --budget", { context: "Cannot use --group with solve" });
  }
  if (requestedFormat !== undefined && !command.formats.includes(format)) {
    const context = `Cannot write ${quote(requestedFormat)}`;
    throw createNameError(context, "unsupported format", requestedFormat, command.formats);
  }
  // For the other commands, `--depth` selects the table whose abbreviations are meant, in any format.
  const applicableFormats = name === "shapes"
    ? { ...APPLICABLE_FORMATS, depth: DOCUMENTS }
    : APPLICABLE_FORMATS;
  for (const option of givenOptions) {
    const formats = applicableFormats[option]?.filter((other) => command.formats.includes(other));
    if (!formats || formats.includes(format)) continue;
    const context = `Cannot use --${option} with the format ${format}`;
    throw new InputError(`it is for ${formats.join(", ")}`, { context });
  }
  return request;
}
