import assert from "node:assert/strict";
import fs from "node:fs";
import { replaceFiles, writeOutput } from "../../../lib/formats/shared/output.ts";
import { assertRejects, testInDirectory } from "../support.ts";

const NEW = [new TextEncoder().encode("new")], readText = Deno.readTextFileSync;

testInDirectory(
  "A write that fails half way leaves the old file and nothing else",
  async (put, directory) => {
    const path = put("out.onnx", "old");
    function* generateChunks() {
      yield Uint8Array.of(1, 2, 3);
      throw Object.assign(new Error(), { code: "ENOSPC" });
    }
    await assertRejects(() => writeOutput(path, generateChunks()), "ModelError", /the disk is full/);
    assert.deepEqual([readText(path), fs.readdirSync(directory)], ["old", ["out.onnx"]]);
  },
);

testInDirectory("A replaced file keeps its mode and owner, and a read-only file is refused", async (put) => {
  const path = put("out.txt", "old");
  if (Deno.uid() === 0) fs.chownSync(path, 1234, 5678);
  fs.chmodSync(path, 0o666);
  const { mode, uid, gid } = fs.statSync(path);
  await writeOutput(path, NEW);
  const after = fs.statSync(path);
  assert.deepEqual([readText(path), after.mode, after.uid, after.gid], ["new", mode, uid, gid]);
  await assertRejects(() => writeOutput(`${path}/`, []), "ModelError", /directory/);
  fs.chmodSync(path, 0o444);
  await assertRejects(() => writeOutput(path, []), "ModelError", /it is read-only/);
  assert.equal(readText(path), "new");
});

testInDirectory("Symbolic and hard links stay links to the new content", async (put, directory) => {
  fs.symlinkSync(put("a", "old"), `${directory}/symbolic`);
  fs.linkSync(put("b", "longer than new"), `${directory}/hard`);
  fs.symlinkSync("c", `${directory}/dangling`);
  for (const name of ["symbolic", "hard", "dangling"]) await writeOutput(`${directory}/${name}`, NEW);
  assert.deepEqual(
    fs.readdirSync(directory).map((name) => readText(`${directory}/${name}`)),
    Array(6).fill("new"),
  );
  fs.symlinkSync("cycle", `${directory}/cycle`);
  await assertRejects(() => writeOutput(`${directory}/cycle`, NEW), "ModelError", /Cannot write/);
});

testInDirectory("A failed rename restores the files that were already replaced", (put, directory) => {
  const first = put("first", "old"), second = `${directory}/second`;
  function* blockSecond() {
    fs.mkdirSync(second);
    yield* NEW;
  }
  assert.throws(() => replaceFiles([[first, NEW], [second, blockSecond()]]), /second": it is a directory/);
  assert.deepEqual([readText(first), fs.readdirSync(directory).sort()], ["old", ["first", "second"]]);
});
