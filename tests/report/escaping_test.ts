import assert from "node:assert/strict";
import { marked } from "npm:marked@18.4.5";
import { escapeControlCharacters } from "../../lib/report/shared/blocks.ts";
import { refreshDocument, render } from "../../mod.ts";
import { HOSTILE_NAMES, inferWithName } from "./support.ts";

const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"' };
const extractText = (html) =>
  html.replace(/<[^>]*>/g, "").replace(
    /&#(\d+);|&(\w+);/g,
    (_, code, name) => ENTITIES[name] ?? String.fromCodePoint(code),
  );
const extractTags = (html) => [...new Set(html.match(/(?<=<)[a-z!][\w-]*/gi))];

/** Calls `check` with each name and its model's document, as a summary and in full. */
function testNames(title, format, check) {
  Deno.test(title, async () => {
    for (const name of HOSTILE_NAMES) {
      for (const all of [false, true]) {
        await check(await render(inferWithName(name), { format, all, title: name }), name);
      }
    }
  });
}

testNames("no name can steer a terminal or start a line", "text", (text, name) => {
  assert.doesNotMatch(text.replaceAll("\n", ""), /[\p{Cc}\p{Bidi_Control}]/u);
  assert(
    text.split("\n").some((line) =>
      line.startsWith(`${escapeControlCharacters(name)}  `) && line.includes("input")
    ),
    name,
  );
});

testNames("a Markdown parser reads every name back as text", "markdown", (markdown, name) => {
  const html = marked.parse(markdown),
    allowed = "h2 p strong table thead tbody tr th td code span ul li".split(" ");
  assert.deepEqual(extractTags(html).filter((tag) => !allowed.includes(tag)), [], name);
  assert.equal(extractText(html.match(/<h2>(.*)<\/h2>/)[1]), escapeControlCharacters(name));
  assert.deepEqual(html.match(/<td>.*<\/td>/g).slice(0, 3).map(extractText), [
    escapeControlCharacters(name),
    "input",
    "float32",
  ]);
  // Every other dollar sign is inside code or a span, where GitHub looks for no math.
  assert.doesNotMatch(html.replace(/\$<code>[^<]*<\/code>\$|<(code|span)>[^<]*<\/\1>/g, ""), /\$/, name);
});

testNames("no name can close the region that it is written in", "markdown", async (markdown) => {
  const { text } = await refreshDocument("<!-- symshape m -->\n<!-- /symshape -->\n", () => markdown);
  assert.deepEqual((await refreshDocument(text, () => markdown)).stale, []);
  assert.equal(text.match(/<!--/g).length, 2);
});

testNames("no name becomes a command, a comment or math in LaTeX", "latex", (latex, name) => {
  const body = latex.slice(latex.indexOf("\n")).replace(/\\[\\#%&_{}]/g, "");
  assert.doesNotMatch(body, /\\input|[%#]|\^\^|[^ -~\n]/, name);
  assert.equal(body.split("{").length, body.split("}").length, name);
  for (const line of body.split("\n")) assert.equal(line.split("$").length % 2, 1, line);
  assert.equal(body.split("\n").find((line) => line.includes(" & input & ")).split("&").length, 4);
});

testNames("no name leaves its label in a flowchart", "mermaid", (chart, name) => {
  const [, title, body] = chart.match(/^---\ntitle: (.*)\nconfig: .*\n---\nflowchart TD\n([^]*)\n$/);
  const labels = body.match(/"[^"\n]*"/g).flatMap((label) => label.slice(1, -1).split("<br>"));
  assert.equal(JSON.parse(title), escapeControlCharacters(name));
  assert(
    labels.some((label) =>
      label.replace(/#(\d+);/g, (_, code) => String.fromCodePoint(code)) === escapeControlCharacters(name)
    ),
    name,
  );
  for (const label of labels) assert.doesNotMatch(label.replace(/#\d+;/g, ""), /[<>`$*%#&;:|\\]/);
  for (const line of body.replace(/"[^"\n]*"/g, "").split("\n")) {
    assert.match(
      line,
      /^ {2}(n\d+(\[\]|\(\[\]\)| -->\|\| n\d+| ~~~ sizes)|sizes\[\]:::note|classDef note [\w:,-]+)$/,
    );
  }
});

testNames("no name adds an element to the page", "html", (html, name) => {
  assert.equal(html.match(/<script/g).length, 2, name);
  assert.doesNotMatch(html, /<img|<!--/, name);
  assert.equal(extractText(html.match(/<h1>(.*)<\/h1>/)[1]), escapeControlCharacters(name));
  assert.equal(
    JSON.parse(html.match(/<script id="data".*?>(.*)<\/script>/)[1]).tensors[0][0],
    escapeControlCharacters(name),
  );
});
