import assert from "node:assert/strict";
import { readModel } from "../../../mod.ts";
import { assertTensor } from "../../support.ts";
import { assertRejects, getMessages, inferModel, testInDirectory } from "../support.ts";
import { SHARDS, TFJS_MODEL } from "./tfjs_model.ts";

const inputs = { image: ["N", "H", "W", 3] };
const toBytes = (text) => new TextEncoder().encode(text);

testInDirectory(
  "A TF.js model's small constants are read from its shards, quantized or not",
  async (put, directory) => {
    for (const [name, bytes] of Object.entries(SHARDS)) put(name, bytes);
    for (const text of [JSON.stringify(TFJS_MODEL), `\ufeff\r\n${JSON.stringify(TFJS_MODEL, null, 2)}`]) {
      for (const source of [put("model.json", text), directory]) {
        const inference = await inferModel(source, { inputs });
        assert.deepEqual(getMessages(inference), []);
        assertTensor(inference, "rows", "float32[N*ceil(H/2)*ceil(W/2), 24]");
      }
    }
  },
);

testInDirectory(
  "Without a shard, sizes that need its constants are unknown and a warning names it",
  async (put) => {
    put("1.bin", SHARDS["1.bin"]);
    const inference = await inferModel(put("model.json", JSON.stringify(TFJS_MODEL)), { inputs });
    assert.match(getMessages(inference).join(), /"2.bin" are not beside the model/);
    assertTensor(inference, "conv:0", "[N, ceil(H/2), ceil(W/2), 8]");
    assertTensor(inference, "rows", "[?, ?]");
  },
);

Deno.test("A TF.js model with no signature has its placeholders as inputs", async () => {
  const graph = await readModel(toBytes(JSON.stringify({ ...TFJS_MODEL, signature: undefined })));
  assert.deepEqual([...graph.inputs, ...graph.outputs].map(({ name }) => name), ["x:0", "tiled:0"]);
});

Deno.test("A TF.js string attribute may be an array of bytes", async () => {
  const text = JSON.stringify(TFJS_MODEL).replace(`"${btoa("SAME")}"`, `[${toBytes("SAME")}]`);
  assertTensor(await inferModel(toBytes(text), { inputs }), "conv:0", "[N, ceil(H/2), ceil(W/2), 8]");
});

Deno.test("JSON that is no graph model is refused with what it is", async () => {
  const causes = {
    '{"format": "layers-model", "modelTopology": {}}': /layers model.*tfjs_graph_model/,
    '{"modelTopology": {"class_name": "Sequential"}}': /layers model/,
    '{"hidden_size": 768}': /JSON, but not/,
    '{"modelTopology": {"node": [': /cut off/,
  };
  for (const [text, cause] of Object.entries(causes)) {
    await assertRejects(readModel(toBytes(text)), "ModelError", cause);
  }
});
