import assert from "node:assert/strict";
import { InputError, refreshDocument } from "../../mod.ts";

const OPEN = "<!-- symshape m.onnx -->", CLOSE = "<!-- /symshape -->";
const refreshRegions = (text) => refreshDocument(text, () => "new\ntext\n");
const assertInputError = (promise, message) =>
  assert.rejects(promise, (error) => error instanceof InputError && message.test(error.message));

Deno.test("a stale region is rewritten, and is then fresh", async () => {
  const { text, stale } = await refreshRegions(`# Title\n${OPEN}\nold\n${CLOSE}\nafter\n`);
  assert.equal(text, `# Title\n${OPEN}\n\nnew\ntext\n\n${CLOSE}\nafter\n`);
  assert.deepEqual(stale, [2]);
  assert.deepEqual(await refreshRegions(text), { text, stale: [] });
});

Deno.test("a byte order mark, the line ends and a missing last newline stay", async () => {
  for (const end of ["\r\n", "\r"]) {
    const { text } = await refreshRegions(`\ufeff${OPEN}${end}${CLOSE} \t${end}mixed\nend`);
    assert.equal(text, `\ufeff${[OPEN, "", "new", "text", "", CLOSE].join(end)} \t${end}mixed\nend`);
  }
});

Deno.test("a region in a list item keeps its indent", async () => {
  assert.equal(
    (await refreshRegions(`- a\n  ${OPEN}\n  ${CLOSE}`)).text,
    `- a\n  ${OPEN}\n\n  new\n  text\n\n  ${CLOSE}`,
  );
});

Deno.test("a region in a nested list or a block quote is refreshed inside it", async () => {
  const cases = [
    ["- a\n  - b\n", "    ", "    "],
    ["1. a\n\n   10. b\n\n", "       ", "       "],
    ["- a\n\t- b\n", "\t\t", "\t\t"],
    ["- a\nlazy\n\n", "    ", "    "],
    ["", "> ", "> "],
    ["> [!NOTE]\n", "> > ", "> > "],
    ["", "- ", "  "],
    ["- a\n", "  > 1. ", "  >    "],
    ["> ```\n> unclosed\n\n", "", ""],
  ];
  for (const [before, first, prefix] of cases) {
    const { text } = await refreshRegions(`${before}${first}${OPEN}\n${prefix}${CLOSE}\n`),
      blank = prefix.trimEnd();
    assert.equal(
      text,
      `${before}${first}${OPEN}\n${blank}\n${prefix}new\n${prefix}text\n${blank}\n${prefix}${CLOSE}\n`,
    );
    assert.deepEqual((await refreshRegions(text)).stale, []);
  }
  await assertInputError(refreshRegions(`> ${OPEN}\n\nprose\n${CLOSE}`), /not in the same block quote/);
});

Deno.test("markers in code or within a line are not regions", async () => {
  for (
    const text of [
      `\`\`\`md\n${OPEN}\n\`\`\`\n`,
      `~~~~\n~~~\n${OPEN}\n${CLOSE}\n~~~~\n`,
      `\`\`\`\n    \`\`\`\n\`\`\` no\n${OPEN}\n\`\`\`\n`,
      `- \`\`\`\n  ${OPEN}\n  \`\`\`\n`,
      `    ${OPEN}\n`,
      `> ~~~\n> ${OPEN}\n> ~~~\n`,
      `- a\n  - b\n    ~~~\n    ${OPEN}\n    ~~~\n`,
      `- a\n\n      ${OPEN}\n`,
      `- a\n\nprose\n\n    ${OPEN}\n`,
      `* * *\n\n    ${OPEN}\n`,
      `Write \`${OPEN}\` there.\n<!-- symshapes are nice -->\n`,
    ]
  ) {
    assert.deepEqual(await refreshRegions(text), { text, stale: [] });
    assert.equal((await refreshRegions(`${text}${OPEN}\n${CLOSE}\n`)).stale.length, 1, text);
  }
});

Deno.test("arguments are split as a shell splits them, and nothing is expanded", async () => {
  const calls = [];
  const marker = String.raw`<!--symshape "my model".onnx --assume 'past >= 0' a\ b "\"\x" '' $HOME ~ p.*-->`;
  await refreshDocument(`\n${marker}\n${CLOSE}`, (...call) => (calls.push(call), ""));
  assert.deepEqual(calls, [[[
    "my model.onnx",
    "--assume",
    "past >= 0",
    "a b",
    '"\\x',
    "",
    "$HOME",
    "~",
    "p.*",
  ], 2]]);
});

Deno.test("markers that do not pair up, or cannot be read, are refused with their line", async () => {
  await assertInputError(refreshRegions(`\n${OPEN}\nprose\n`), /line 2: it is never closed/);
  await assertInputError(
    refreshRegions(`${OPEN}\nprose\n${OPEN}\n${CLOSE}`),
    /line 1: it is not closed .* line 3/,
  );
  await assertInputError(refreshRegions(`a\nb\n${CLOSE}`), /line 3: .*never opened/);
  await assertInputError(refreshRegions(`${OPEN}\n\`\`\`\n${CLOSE}`), /line 1: a code fence/);
  await assertInputError(refreshRegions(`${OPEN}${CLOSE}`), /alone on its line/);
  await assertInputError(refreshRegions(`<!-- symshape m\n--all -->\n${CLOSE}`), /on the same line/);
  await assertInputError(refreshRegions(`<!-- symshape 'm -->\n${CLOSE}`), /a ' is never closed/);
  await assertInputError(refreshRegions(`<!-- symshape -->\n${CLOSE}`), /names no model/);
});

Deno.test("text that would close or open a region is never written", async () => {
  const write = (content) => refreshDocument(`${OPEN}\n${CLOSE}`, () => content);
  for (const content of [CLOSE, OPEN, `${CLOSE}\n${OPEN}`, "```"]) {
    await assertInputError(write(content), /contains a marker/);
  }
  assert.deepEqual((await write(`\`\`\`\n${CLOSE}\n\`\`\``)).stale, [1]);
});
