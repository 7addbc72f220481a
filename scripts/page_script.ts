/**
 * Bundles `lib/report/html/client` into a string constant, or with `--check` fails if that is stale. A constant
 * needs no permission when imported by URL, and a user's bundler or minifier cannot change it.
 */

import { join } from "node:path";
import { build } from "./esbuild.ts";
import { writeGeneratedFile } from "./generated_file.ts";

const directory = join(import.meta.dirname!, "../lib/report/html");
const { outputFiles } = await build({
  absWorkingDir: directory,
  entryPoints: ["client/main.js"],
  bundle: true,
  format: "iife",
  banner: { js: '"use strict";' },
  write: false,
});
writeGeneratedFile(
  join(directory, "script.generated.ts"),
  "page-script",
  `export const SCRIPT: string = ${JSON.stringify(outputFiles[0]!.text)};\n`,
);
