/** Follows docs/install.md, on loopback and in a temporary directory, with an empty Deno cache. */

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import config from "../../deno.json" with { type: "json" };
import { launchBrowser } from "../../tests/browser/launch.ts";
import { serveDirectory } from "../../tests/serve.ts";
import { MODEL_FILES } from "./models.ts";

const SHAPE = "[N, 1, ceil(H/2), ceil(W/2)]";
const OTHER_FORMAT_SHAPES = ["[3, 2]", "[N, 3]", "[N, 3]", "[2, 5]", "[2, 6]"];
const ANSWERS = [SHAPE, true, "ceil(H/2)", "[N, 3, floor(H/2)]", "[2N]", ...OTHER_FORMAT_SHAPES];

const temp = mkdtempSync(join(tmpdir(), "symshape-")), clone = join(temp, "symshape");
const env = {
  ...Deno.env.toObject(),
  DENO_DIR: join(temp, "cache"),
  DENO_NO_UPDATE_CHECK: "1",
  npm_config_update_notifier: "false",
};
addEventListener("unload", () => rmSync(temp, { recursive: true }));

/** Returns the standard output of `command`. */
async function runCommand(cwd: string, command: string, ...args: string[]): Promise<string> {
  const { stdout } = await promisify(execFile)(command === "deno" ? Deno.execPath() : command, args, {
    cwd,
    env,
  })
    .catch((error) => assert.fail(error.message + error.stdout));
  return stdout;
}

/** Creates a directory with the model and a program that imports the library by `specifier`. */
function createProject(name: string, specifier = "symshape"): string {
  const directory = join(temp, name), job = readFileSync(new URL("job.ts", import.meta.url), "utf8");
  mkdirSync(directory);
  for (const [file, content] of Object.entries(MODEL_FILES)) writeFileSync(join(directory, file), content);
  writeFileSync(join(directory, "job.ts"), job.replace("../../mod.ts", specifier));
  return directory;
}

const generateMainScript = (file: string): string =>
  `import { runJob } from "./${file}"; console.log(JSON.stringify(await runJob(".")));`;

async function checkCommand(cwd: string, command: string): Promise<void> {
  assert.equal(await runCommand(cwd, command, "--version"), `symshape ${config.version}\n`);
  const table = await runCommand(cwd, command, "model.onnx");
  assert.ok(table.includes(SHAPE), table);
  await runCommand(cwd, command, "model.onnx", "--format", "html", "-o", "page.html");
  assert.match(readFileSync(join(cwd, "page.html"), "utf8"), /<math/);
}

async function checkDenoInstall(name: string, ...args: string[]): Promise<void> {
  const cwd = createProject(name);
  await runCommand(cwd, "deno", "install", "-g", "-R", "-W", "-n", "symshape", "--root", cwd, ...args);
  await checkCommand(cwd, join(cwd, "bin", "symshape"));
}

/** The answers of the job in a page that loads `script`. */
async function runJobInBrowser(directory: string, script: string): Promise<unknown> {
  writeFileSync(join(directory, "index.html"), "<!doctype html>");
  await using server = serveDirectory(directory);
  await using browser = await launchBrowser();
  const page = await browser.newPage();
  await page.goto(`${server.origin}/index.html`);
  return await page.evaluate(
    `import("/${script}").then(({ runJob }) => runJob("${server.origin}"))`,
  );
}

// The files as they are now, committed or not, go into a repository of their own.
const origin = join(temp, "origin.git"), checkout = join(import.meta.dirname!, "../..");
const git = [
  "--git-dir",
  origin,
  "--work-tree",
  checkout,
  "-c",
  "user.name=check",
  "-c",
  "user.email=check@localhost",
];
await runCommand(temp, "git", "init", "--bare", origin);
await runCommand(temp, "git", ...git, "add", "--all");
await runCommand(temp, "git", ...git, "commit", "--no-gpg-sign", "--message", "Snapshot");
await runCommand(temp, "git", "clone", pathToFileURL(origin).href, clone);

Deno.test("the library is imported by URL, with its types", async () => {
  await using server = serveDirectory(clone);
  const cwd = createProject("import", `${server.origin}/mod.ts`);
  writeFileSync(join(cwd, "main.ts"), generateMainScript("job.ts"));
  const printed = await runCommand(
    cwd,
    "deno",
    "run",
    "--check",
    "-R",
    `--allow-import=${server.host}`,
    "main.ts",
  );
  assert.deepEqual(JSON.parse(printed), ANSWERS);
});

Deno.test("the command is installed from a URL", async () => {
  await using server = serveDirectory(clone);
  await checkDenoInstall("from-url", `${server.origin}/cli.ts`);
});

Deno.test("the command is installed from a clone", () =>
  checkDenoInstall("from-clone", join(clone, "cli.ts")));

Deno.test("the command is installed from a clone, with lazy dynamic imports", () =>
  checkDenoInstall("lazy", "--unstable-lazy-dynamic-imports", join(clone, "cli.ts")));

Deno.test("the npm tarball is installed", async (t) => {
  await runCommand(clone, "deno", "task", "npm-pack");
  const cwd = createProject("node"), tarball = join(clone, "dist", `symshape-${config.version}.tgz`);
  const bin = (name: string): string => join(cwd, "node_modules", ".bin", name);
  writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
  await runCommand(
    cwd,
    "npm",
    "install",
    "--no-audit",
    "--ignore-scripts",
    tarball,
    "typescript@7.1.2",
    "esbuild@0.28.2",
  );

  await t.step("and a TypeScript program compiles against it and runs in Node", async () => {
    await runCommand(cwd, bin("tsc"), "--strict", "--module", "nodenext", "--target", "es2022", "job.ts");
    writeFileSync(join(cwd, "main.js"), generateMainScript("job.js"));
    assert.deepEqual(JSON.parse(await runCommand(cwd, "node", "main.js")), ANSWERS);
  });
  await t.step("and its command runs in Node", () => checkCommand(cwd, bin("symshape")));
  await t.step("and a program that is bundled with it runs in a browser", async () => {
    await runCommand(cwd, bin("esbuild"), "job.ts", "--bundle", "--format=esm", "--outfile=bundle.js");
    assert.deepEqual(await runJobInBrowser(cwd, "bundle.js"), ANSWERS);
  });
});

Deno.test("the one-file bundle runs in a browser", async () => {
  await runCommand(clone, "deno", "task", "bundle");
  const cwd = createProject("page", "./symshape.js");
  copyFileSync(join(clone, "dist", "symshape.js"), join(cwd, "symshape.js"));
  await runCommand(cwd, "deno", "transpile", "job.ts", "-o", "job.js");
  assert.deepEqual(await runJobInBrowser(cwd, "job.js"), ANSWERS);
});
