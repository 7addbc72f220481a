/**
 * Runs the code blocks of the README and docs/ in this process, in a temporary copy of examples/.
 * The `//` comments of a `ts` block, and the lines after `$` in a `console` block, are the expected output.
 */

import assert from "node:assert/strict";
import { cpSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { runCommandLine } from "../../lib/cli/main.ts";
import { splitShellWords } from "../../lib/report/markdown_regions.ts";
import { testInDirectory } from "../formats/support.ts";
import { PAGES, ROOT } from "./markdown.ts";

const MODEL_PATH = /\.(onnx|pt2|xml|pb|tflite|keras)$/;

/** Asserts that `actual` has `expectedLines`, among which `...` matches any lines. */
function assertOutput(actual, expectedLines) {
  const pattern = expectedLines.map((line) => line === "..." ? "(.*\n)*" : `${RegExp.escape(line)}\n`).join(
    "",
  );
  if (!new RegExp(`^${pattern}$`).test(actual)) assert.equal(actual, `${expectedLines.join("\n")}\n`);
}

/** Imports the module at `path`, and returns what it logs. */
async function captureOutput(path) {
  const { log } = console, formatValue = (value) => typeof value === "string" ? value : Deno.inspect(value);
  let output = "";
  console.log = (...values) => output += `${values.map(formatValue).join(" ")}\n`;
  try {
    await import(pathToFileURL(path).href);
  } finally {
    console.log = log;
  }
  return output;
}

async function checkProgram(code) {
  const path = resolve("block.ts");
  const toFileUrl = (_, file) => `from "${pathToFileURL(join(ROOT, file))}"`;
  writeFileSync(path, code.replace(/from "[^"]*\/(\w+\.ts)"/g, toFileUrl));
  const expectedLines = [...code.matchAll(/^(?: *console\.log.*; )?\/\/ (.*)/gm)].map(([, line]) => line);
  assertOutput(await captureOutput(path), expectedLines);
}

/** A function that runs `line`, unless it calls another program or reads a model outside examples/. */
function parseCommand(line) {
  const [, example] = /^deno run (examples\/\w+\.ts)/.exec(line) ?? [];
  if (example) {
    return async () => ({ output: await captureOutput(join(ROOT, example)), messages: [], status: 0 });
  }
  const [, text] = /^(?:symshape|deno run -\w+ cli\.ts) (.*?)(?: +[#>] .*)?$/.exec(line) ?? [];
  if (text === undefined) return undefined;
  const args = splitShellWords(text, 1), modelPath = args.find((arg) => MODEL_PATH.test(arg));
  return modelPath && !modelPath.startsWith("examples/") ? undefined : () => runCommandLine(args);
}

function parseScript(code) {
  return code.split("\n").flatMap((line) => {
    const runCommand = parseCommand(line);
    return !runCommand ? [] : async () => {
      const { status, messages } = await runCommand();
      assert.equal(status, 0, [line, ...messages].join("\n"));
    };
  });
}

function parseTranscript(code) {
  return code.split(/^\$ /m).slice(1).flatMap((entry) => {
    const [line, ...expectedLines] = entry.trimEnd().split("\n"), runCommand = parseCommand(line);
    return !runCommand ? [] : async () => {
      const { output, messages } = await runCommand();
      assertOutput(output + messages.map((message) => `${message}\n`).join(""), expectedLines);
    };
  });
}

/** For each language, the function from a block's code to its checks. */
const PARSERS = { ts: (code) => [() => checkProgram(code)], sh: parseScript, console: parseTranscript };

for (const { language, code, location } of PAGES.flatMap(({ blocks }) => blocks)) {
  const checks = PARSERS[language]?.(code) ?? [];
  if (checks.length === 0) continue;
  testInDirectory(`the ${language} block at ${location}`, async (_, directory) => {
    for (const name of ["examples", "README.md"]) {
      cpSync(join(ROOT, name), join(directory, name), { recursive: true });
    }
    const originalDirectory = Deno.cwd();
    Deno.chdir(directory);
    try {
      for (const runCheck of checks) await runCheck();
    } finally {
      Deno.chdir(originalDirectory);
    }
  });
}
