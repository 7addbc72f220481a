import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { runtime as denoRuntime } from "../../lib/base/runtime.ts";
import { runtime as nodeRuntime } from "../../scripts/npm/node_runtime.ts";
import { testInDirectory } from "../formats/support.ts";

for (const [name, runtime] of Object.entries({ Deno: denoRuntime, Node: nodeRuntime })) {
  testInDirectory(`the ${name} runtime reads files, directories and links`, (writeFile, directory) => {
    const file = writeFile("a.txt", "abcde"), link = `${directory}/link`;
    symlinkSync(file, link);
    assert.deepEqual(runtime.listDirectory(directory).sort(), ["a.txt", "link"]);
    assert.equal(runtime.getStatus(directory).kind, "directory");
    assert.equal(runtime.getRealPath(link), runtime.getRealPath(file));
    assert.equal(new TextDecoder().decode(runtime.readFile(link)), "abcde");
    assert.throws(() => runtime.getStatus(`${directory}/missing`), { code: "ENOENT" });
    assert.throws(() => runtime.getStatus(`${file}/inner`), { code: "ENOTDIR" });

    const handle = runtime.openFile(file), bytes = new Uint8Array(4), status = handle.getStatus();
    assert.deepEqual([handle.read(bytes.subarray(1), 3), handle.read(bytes, 5)], [2, 0]);
    handle.close();
    assert.deepEqual([...bytes], [0, 100, 101, 0]);
    assert.deepEqual([status.kind, status.size, status], ["file", 5, runtime.getStatus(link)]);
  });

  Deno.test(`a thread of the ${name} runtime shares its buffer`, async () => {
    const shared = new Int32Array(new SharedArrayBuffer(4));
    const notified = Atomics.waitAsync(shared, 0, 0, 30_000).value;
    const source = "(buffer) => Atomics.notify(new Int32Array(buffer).fill(7), 0)";
    const stopThread = runtime.startThread(source, shared.buffer);
    await notified;
    stopThread();
    assert.equal(shared[0], 7);
  });
}
