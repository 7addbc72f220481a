import assert from "node:assert/strict";
import { openArchive } from "../../../lib/formats/shared/archive.ts";
import { readHead } from "../../../lib/formats/shared/byte_source.ts";
import { openModel } from "../../../lib/formats/shared/model_files.ts";
import { MODEL_LIMITS } from "../../../mod.ts";
import { testInDirectory } from "../support.ts";
import { createZip } from "../zip.ts";

const ENTRIES = { "net/model.json": '{"nodes": []}'.repeat(50), "net/empty": "" };

async function readText(files, name) {
  const source = await files.open(name);
  return source && new TextDecoder().decode(source.read(0, source.size));
}

testInDirectory("Stored, deflated and ZIP64 entries are read from a path and from bytes", async (put) => {
  for (const options of [{}, { deflate: true }, { zip64: true }, { deflate: true, zip64: true }]) {
    const bytes = createZip(ENTRIES, options);
    for (const source of [bytes, put("net.zip", bytes)]) {
      const files = await openModel(source, []);
      assert.deepEqual([...files.entrySizes], [["net/model.json", 650], ["net/empty", 0]]);
      for (const [name, text] of Object.entries(ENTRIES)) assert.equal(await readText(files, name), text);
      assert.equal(await files.open("net.zip"), undefined);
    }
  }
});

Deno.test("An entry past 4 GiB is read without the bytes before it", async () => {
  const baseOffset = 5 * 2 ** 30, tail = createZip(ENTRIES, { zip64: true, baseOffset });
  let bytesRead = 0;
  const read = (start, end) => {
    bytesRead += end - start;
    return Uint8Array.from({ length: end - start }, (_, i) => tail[start + i - baseOffset] ?? 0);
  };
  const archive = await openArchive({ size: baseOffset + tail.length, read });
  assert.equal(await readText(archive, "net/model.json"), ENTRIES["net/model.json"]);
  assert.ok(bytesRead < 100_000, `${bytesRead} bytes were read`);
});

testInDirectory(
  "A truncated archive, a wrong entry size and an entry past the limit are refused",
  async (put) => {
    await assert.rejects(openModel(put("cut.zip", createZip(ENTRIES).subarray(0, 200)), []), {
      code: "invalid-model",
      message: /cut\.zip": it is damaged or cut off/,
    });
    for (
      const [declaredSize, code] of [[10, "invalid-model"], [
        MODEL_LIMITS.archiveEntryBytes + 1,
        "limit-exceeded",
      ]]
    ) {
      const files = await openModel(createZip(ENTRIES, { deflate: true, declaredSize }), []);
      await assert.rejects(files.open("net/model.json"), { code });
    }
  },
);

testInDirectory("Files beside a model are opened, and none outside its directory", async (put, directory) => {
  Deno.mkdirSync(`${directory}/model`);
  put("model/net.xml", "graph"), put("model/net.bin", "weights");
  const outside = put("outside.bin", "other"), files = await openModel(`${directory}/model`, ["net.xml"]);
  assert.deepEqual([files.fileName, readHead(files.content), await readText(files, "net.bin")], [
    "net.xml",
    "graph",
    "weights",
  ]);
  for (const name of ["missing.bin", "../outside.bin", outside]) {
    assert.equal(await files.open(name), undefined);
  }
});

Deno.test("Files beside a URL are downloaded on request, without the URL's query", async () => {
  const requests = [];
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, ({ url }) => {
    const { pathname, search } = new URL(url);
    requests.push(pathname + search);
    return new Response(pathname, { status: pathname.includes("missing") ? 404 : 200 });
  });
  const files = await openModel(`http://127.0.0.1:${server.addr.port}/m/a%20b+c.xml?token=1`, []);
  assert.equal(files.fileName, "a b+c.xml");
  assert.equal(await readText(files, "a b.bin"), "/m/a%20b.bin");
  for (const name of ["missing.bin", "../a.bin", "/a.bin"]) assert.equal(await files.open(name), undefined);
  assert.deepEqual(requests, ["/m/a%20b+c.xml?token=1", "/m/a%20b.bin", "/m/missing.bin"]);
});
