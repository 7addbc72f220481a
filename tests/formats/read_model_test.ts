import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { defineOp, readModel, Registry } from "../../mod.ts";
import { model, node } from "./onnx/build.ts";
import { assertRejects, formatShape, inferModel, testInDirectory } from "./support.ts";
import { createZip } from "./zip.ts";

const RELU = model({ inputs: ["x: [N, 3]"], nodes: [node("Relu", ["x"], "y")], outputs: ["y"] });
const toBytes = (text) => Uint8Array.from(text, (c) => c.charCodeAt(0));

testInDirectory("A model is read from bytes, a path of any spelling or a file URL", async (put) => {
  const path = put("my model (1).bin", RELU), url = pathToFileURL(path);
  for (const source of [RELU, RELU.buffer, path, url, url.href]) {
    assert.equal(formatShape(await inferModel(source), "y"), "[N, 3]");
  }
});

Deno.test("A model is fetched, and a server's refusal is named without the query", async () => {
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, ({ url }) => {
    const status = Number(new URL(url).pathname.slice(1));
    return new Response(status === 200 ? RELU : "no", { status });
  });
  const home = `http://127.0.0.1:${server.addr.port}`;
  try {
    assert.equal(formatShape(await inferModel(`${home}/200`), "y"), "[N, 3]");
    await assertRejects(
      () => readModel(`${home}/404?token=secret`),
      "ModelError",
      /\/404": the server answers 404/,
    );
    await assertRejects(() => readModel(`${home}/401`), "ModelError", /with your login/);
  } finally {
    await server.shutdown();
  }
});

Deno.test("A download times out, takes a signal, and hides a redirect's query", async () => {
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, ({ url }) => {
    const { pathname, searchParams } = new URL(url);
    if (pathname === "/redirect") {
      return new Response(null, { status: 302, headers: { location: searchParams.get("to") } });
    }
    if (pathname === "/missing") return new Response("no", { status: 404 });
    return new Response(new ReadableStream({ start: (controller) => controller.enqueue(RELU) }));
  });
  const home = `http://127.0.0.1:${server.addr.port}`;
  try {
    await assertRejects(
      () => readModel(`${home}/stall`, { timeout: 50 }),
      "ModelError",
      /timed out after 0.05 s/,
    );
    await assert.rejects(readModel(`${home}/stall`, { signal: AbortSignal.timeout(50) }), {
      name: "TimeoutError",
    });
    await assert.rejects(readModel(RELU, { signal: AbortSignal.abort() }), { name: "AbortError" });
    await assertRejects(() => readModel(RELU, { timeout: "5" }), "InputError", /"timeout"/);
    // The server does not speak TLS, so the runtime's own error names the second URL.
    for (const target of [`${home.replace("http", "https")}/m`, "/missing", "http://[/m"]) {
      const error = await readModel(`${home}/redirect?to=${encodeURIComponent(`${target}?key=secret`)}`)
        .catch((error) => error);
      assert.match(error.message, /^Cannot fetch ".*\/redirect": /);
      assert.doesNotMatch(Deno.inspect(error), /secret/);
    }
  } finally {
    await server.shutdown();
  }
});

Deno.test("Ops come from the registry that is given", async () => {
  const Relu = defineOp({ name: "Relu", infer: (c) => c.setOutput(0, c.vector(7)) });
  assert.equal(
    formatShape(await inferModel(RELU, { registry: new Registry().register("ai.onnx", Relu) }), "y"),
    "[7]",
  );
});

Deno.test("A file that is not a model is named for what it is", async () => {
  const files = [
    ["", /it is empty/],
    ["version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 5\n", /git lfs pull/],
    ["\n<!DOCTYPE html><html>", /web page/],
    ['<?xml version="1.0"?><Error>', /XML/],
    [createZip({ "model/data.pkl": "" }), /\n {2}import torch\n.*\n {2}torch\.export\.save/],
    ["\x80\x02\x8a\nl\xfc\x9c", /pickle/],
    [createZip({ "model.onnx": "" }), /it is a zip archive/],
    ["\x89HDF\r\n\x1a\n", /HDF5/],
    ['\x08\x01\0\0\0\0\0\0{"w":{"dtype":"F32"', /safetensors/],
    ["GGUF\x03\0\0\0", /GGUF/],
    ["\x14\0\0\0ORTM", /\.ort format/],
    ["\x1f\x8b\x08\0", /gzip/],
    ["ir_version: 8\ngraph {", /ONNX model as text/],
    ['<\n   ir_version: 8,\n   opset_import: ["" : 18]', /ONNX model as text/],
    ['{\n  "ir_version": "8"', /ONNX model as text/],
    ["hello", /its format is not .*ONNX/],
  ];
  for (const [content, message] of files) {
    await assertRejects(
      () => readModel(typeof content === "string" ? toBytes(content) : content),
      "ModelError",
      message,
    );
  }
});

testInDirectory("A model that is cut off anywhere is refused", async (put) => {
  for (let size = 1; size < RELU.length; size++) {
    await assertRejects(() => readModel(RELU.subarray(0, size)), "ModelError", /cut off/);
  }
  await assertRejects(
    () => readModel(put("part.onnx", RELU.subarray(0, 20))),
    "ModelError",
    /part\.onnx": .*cut off/,
  );
});

testInDirectory("A missing file and a directory with no model say so", async (put, directory) => {
  await assertRejects(
    () => readModel(`${directory}/none.onnx`),
    "ModelError",
    /none\.onnx": there is no such file/,
  );
  put("net.onnx", RELU);
  await assertRejects(() => readModel(directory), "ModelError", /it is a directory .* such as ".*net\.onnx"/);
  await assertRejects(() => readModel(undefined), "InputError", /give a path/);
});

Deno.test({
  name: "A permission that Deno lacks is named by its flag",
  permissions: { read: false, net: false },
  async fn() {
    await assertRejects(() => readModel("model.onnx"), "ModelError", /run it with -R/);
    assert.equal(formatShape(await inferModel(RELU), "y"), "[N, 3]");
  },
});
