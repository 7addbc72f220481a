import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { PAGES, ROOT } from "./markdown.ts";

/** The anchors that GitHub generates for the headings of `prose`. */
const getAnchors = (prose) =>
  [...prose.matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading.toLowerCase().replace(/[^\p{L}\p{N} _-]/gu, "").replaceAll(" ", "-")
  );

/** The relative links and images of a page, each with its target's path from the root and its anchor. */
const getLinks = ({ path, prose }) =>
  [...prose.replace(/`[^`\n]*`/g, "").matchAll(/(?:\]\(|src=")(?!https?:)([^)"#]*)#?([^)"]*)/g)]
    .map(([, file, anchor]) => ({ target: file ? join(dirname(path), file) : path, anchor }));

Deno.test("each relative link names an existing file and heading", () => {
  const anchors = new Map(PAGES.map(({ path, prose }) => [path, getAnchors(prose)]));
  const brokenLinks = PAGES.flatMap((page) =>
    getLinks(page)
      .filter(({ target, anchor }) =>
        anchor ? !anchors.get(target)?.includes(anchor) : !existsSync(join(ROOT, target))
      )
      .map(({ target, anchor }) => `${page.path}: ${target}#${anchor}`)
  );
  assert.deepEqual(brokenLinks, []);
});

Deno.test("the README links to each page directly under docs/", () => {
  const targets = getLinks(PAGES.find(({ path }) => path === "README.md")).map(({ target }) => target);
  const paths = PAGES.map(({ path }) => path).filter((path) => dirname(path) === "docs");
  assert.deepEqual(paths.filter((path) => !targets.includes(path)), []);
});
