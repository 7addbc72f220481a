import assert from "node:assert/strict";
import { join } from "node:path";
import { serveDirectory } from "./serve.ts";

const root = join(import.meta.dirname, "..");

/** Runs the first TypeScript example of `file`, with its import by URL, in a directory that has only `files`. */
async function checkExample(file: string, files: Record<string, string> = {}) {
  const [, example] = /```ts([^]*?)```/.exec(
    (await Deno.readTextFile(join(root, file))).replace(/^ \*/gm, ""),
  );
  const expected = example.match(/(?<=\); \/\/ ).*\n/g).join("");
  await using server = serveDirectory(root);
  const cwd = await Deno.makeTempDir();
  try {
    const main = example.replace(/"[^"]*(\/\w+\.ts)"/, `"${server.origin}$1"`);
    for (const [name, text] of Object.entries({ ...files, "main.ts": main })) {
      await Deno.writeTextFile(join(cwd, name), text);
    }
    const args = ["run", `--allow-import=${server.host}`, `--reload=${server.origin}`, "main.ts"];
    const { stdout, stderr } = await new Deno.Command(Deno.execPath(), { args, cwd }).output();
    assert.equal(new TextDecoder().decode(stdout), expected, new TextDecoder().decode(stderr));
  } finally {
    await Deno.remove(cwd, { recursive: true });
  }
}

for (const file of ["mod.ts", "dim.ts", "README.md"]) {
  Deno.test(`the example of ${file}, imported by URL, prints what its comments say`, () =>
    checkExample(file));
}

Deno.test("a project with a package.json imports by URL with the documented setting", () =>
  checkExample("dim.ts", { "package.json": "{}", "deno.json": '{ "nodeModulesDir": "auto" }' }));
