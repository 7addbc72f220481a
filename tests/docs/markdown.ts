/** The project's Markdown files, split into prose and fenced code blocks. */

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const ROOT = join(import.meta.dirname, "..", "..");

const FENCED_BLOCK = /^( *)```(\w*).*\n([^]*?)^\1```$/gm;

function readPage(path) {
  const text = readFileSync(join(ROOT, path), "utf8");
  const blocks = [...text.matchAll(FENCED_BLOCK)].map(({ 2: language, 3: code, index }) => ({
    language,
    code,
    location: `${path}:${text.slice(0, index).split("\n").length}`,
  }));
  return { path, blocks, prose: text.replace(FENCED_BLOCK, "") };
}

export const PAGES = [
  "README.md",
  "CHANGELOG.md",
  ...readdirSync(join(ROOT, "docs"), { recursive: true })
    .filter((name) => name.endsWith(".md")).map((name) => join("docs", name)),
].map(readPage);
