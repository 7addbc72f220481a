import assert from "node:assert/strict";
import fs from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";
import { model, node, tensor } from "../formats/onnx/build.ts";
import * as tf from "../formats/tensorflow/build.ts";
import { TFJS_MODEL } from "../formats/tensorflow/tfjs_model.ts";
import { assertFails, getOutput, HOURGLASS, testOnModel } from "./support.ts";

const CLI = fileURLToPath(new URL("../../cli.ts", import.meta.url));
const SAVED_MODEL = tf.savedModel(tf.graphDef([tf.placeholder("x", [2])]), {
  serving_default: { inputs: { x: "x:0" }, outputs: { y: "x:0" } },
});
const buildExternalModel = (location) => model({ initializers: [tensor("w", "uint8", [1], { location })] });

async function assertProtected(args, output) {
  const before = fs.readFileSync(output);
  await assertFails([...args, "-o", output], 2, /Cannot write .*choose another name/);
  assert.deepEqual(fs.readFileSync(output), before);
}

testOnModel(
  "-o never replaces the model or its weights, under any name",
  async (file, writeFile, directory) => {
    await assertProtected([pathToFileURL(file).href], file);
    await assertProtected([directory], writeFile("saved_model.pb", SAVED_MODEL));
    const external = writeFile("external.onnx", buildExternalModel("weights.txt")),
      weights = writeFile("weights.txt", "w");
    fs.symlinkSync(weights, `${directory}/symbolic.md`);
    fs.linkSync(weights, `${directory}/hard.md`);
    for (const name of ["./weights.txt", "symbolic.md", "hard.md"]) {
      for (const command of ["shapes", "annotate"]) {
        await assertProtected([command, external], `${directory}/${name}`);
      }
    }
  },
);

testOnModel("-o never replaces a file of another model", async (file, writeFile, directory) => {
  fs.mkdirSync(`${directory}/assets`);
  await assertProtected([file], writeFile("other.onnx", buildExternalModel("tensor_0")));
  await assertProtected(["op", "onnx.Relu"], file);
  const files = {
    "saved_model.pb": SAVED_MODEL,
    "assets/vocabulary.txt": "word",
    "renamed.json": `\ufeff${JSON.stringify(TFJS_MODEL)}`,
    "tensor_0": "w",
    "raw.txt": new Uint8Array(Float32Array.of(1.1).buffer),
    "graph.txt": 'node {\n  name: "x"\n}',
    "network": '<?xml version="1.0"?>\n<net name="m">',
    "pointer": "version https://git-lfs.github.com/spec/v1\n",
    ...Object.fromEntries(
      ["pt2", "keras", "h5", "tflite", "xml", "bin", "safetensors"].map((x) => [`m.${x}`, "w"]),
    ),
  };
  for (const [name, content] of Object.entries(files)) {
    for (const command of ["shapes", "annotate"]) {
      await assertProtected([command, file], writeFile(name, content));
    }
  }
});

testOnModel("-o replaces an earlier output, and - is standard output", async (file, _, directory) => {
  for (const [command, name] of [["shapes", "model.json"], ["cost", "report"], ["annotate", "copy.onnx"]]) {
    for (let runCommandLine = 0; runCommandLine < 2; runCommandLine++) {
      assert.equal(await getOutput(command, file, "-o", `${directory}/${name}`), "");
    }
  }
  for (const name of ["-", "/dev/stdout"]) {
    assert.equal(await getOutput(file, "-o", name), await getOutput(file));
  }
});

testOnModel("docs changes no file if one of them cannot be written", async (_, writeFile, directory) => {
  const text = '<!-- symshape "my model.onnx" -->\n<!-- /symshape -->\n';
  const files = [writeFile("a.md", text), writeFile("b.md", text)];
  fs.chmodSync(files[1], 0o444);
  await assertFails(["docs", ...files], 2, /b\.md": it is read-only/);
  assert.deepEqual([fs.readFileSync(files[0], "utf8"), fs.readdirSync(directory).length], [text, 3]);
  await assertFails(["docs", files[0], writeFile("c.md", "<!-- /symshape -->")], 2, /c\.md": .*line 1/);
});

testOnModel(
  "A process with -RW handles a full disk, a closed pipe and binary output",
  async (file, writeFile) => {
    const runScript = (script, ...args) => {
      const prelude = 'deno=$0 cli=$1; symshape() { "$deno" run -RW "$cli" "$@"; echo "exit $?" >&2; }; ';
      const { stderr } = new Deno.Command("sh", {
        args: ["-c", prelude + script, Deno.execPath(), CLI, ...args],
      })
        .outputSync();
      return new TextDecoder().decode(stderr);
    };
    if (fs.existsSync("/dev/full")) {
      assert.match(runScript('symshape "$2" >/dev/full', file), /^error: .*the disk is full\nexit 2\n$/);
    }
    const nodes = Array.from({ length: 3000 }, (_, index) => node("Relu", ["x"], `y${index}`));
    const large = writeFile("large.onnx", model({ inputs: ["x: [N]"], nodes }));
    assert.equal(runScript('symshape "$2" --format json | head -c 1', large), "exit 0\n");
    const [piped, written] = [writeFile("piped.onnx", ""), writeFile("written.onnx", "old")];
    runScript(
      'symshape annotate "$2" -o - | cat >"$3"; symshape annotate "$2" -o "$4"',
      large,
      piped,
      written,
    );
    assert.deepEqual(fs.readFileSync(piped), fs.readFileSync(written));
    assert.match(await getOutput(piped, "--all"), /\[N\]/);
  },
);

Deno.test("A URL's query reaches neither a page's title nor a usage error", async () => {
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, () => new Response(HOURGLASS));
  const url = `http://127.0.0.1:${server.addr.port}/m.onnx?token=secret`;
  try {
    const page = await getOutput(url, "--format", "html");
    assert.match(page, /<title>m\.onnx<\/title>/);
    assert.doesNotMatch(page, /secret/);
    await assertFails(["explain", url], 2, /\/m\.onnx"/);
  } finally {
    await server.shutdown();
  }
});
