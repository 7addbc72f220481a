/** Builds the npm package in `dist/npm`. */

import { copyFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import config from "../../deno.json" with { type: "json" };
import { ROOT } from "../typescript.ts";
import { writeDeclarations } from "./declarations.ts";
import { writeJavaScript } from "./javascript.ts";

const outputDirectory = join(ROOT, "dist", "npm");
rmSync(outputDirectory, { recursive: true, force: true });

const manifest = {
  name: "symshape",
  version: config.version,
  description: "Symbolic shape inference: a formula for every tensor of a neural network",
  license: config.license,
  type: "module",
  types: "./types/mod.d.ts",
  exports: {
    ".": { types: "./types/mod.d.ts", default: "./mod.js" },
    "./dim": { types: "./types/dim.d.ts", default: "./dim.js" },
  },
  bin: { symshape: "cli.js" },
  engines: { node: ">=26" },
  dependencies: await writeJavaScript(outputDirectory),
};
writeDeclarations(join(outputDirectory, "types"));
writeFileSync(join(outputDirectory, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
for (const file of ["LICENSE", "README.md"]) copyFileSync(join(ROOT, file), join(outputDirectory, file));
