import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { runCommandLine } from "../../lib/cli/main.ts";
import { assertFails, getJsonOutput, getOutput, testOnModel } from "./support.ts";

testOnModel("valid gives the rule with its node, and --near the sizes around one", async (file) => {
  assert.match(await getOutput("valid", file), /^H .*even .*join/);
  assert.equal((await getJsonOutput("valid", file)).status, "some");
  for (const command of [["valid"], []]) {
    assert.match(await getOutput(...command, file, "--near", "H=7"), /6 .* 8/);
  }
});

testOnModel("solve gives the sizes for a shape, and exits with 1 if there are none", async (file) => {
  assert.match(await getOutput("solve", file, "--want", "small=?,3,5,?"), /^H is 10\n/);
  assert.equal((await runCommandLine(["solve", file, "--want", "small=?,4,5,?"])).status, 1);
  await assertFails(["solve", file], 2, /either --want or --budget/);
});

testOnModel("solve gives the largest valid size within a budget", async (file) => {
  // The output takes 4 * 6 * H * 10 bytes.
  const within = (budget) => ["solve", file, "--bind", "N=1,W=10", "--budget", budget];
  assert.match(await getOutput(...within("largest=2.2kB")), /^H <= 8\n/);
  assert.equal((await getJsonOutput(...within("out=1 MiB"), "--group", "out=both")).size, 4368);
  assert.equal((await runCommandLine(within("largest=100"))).status, 1);
  await assertFails(within("lots"), 2, /write bytes as/);
  await assertFails(["solve", file, "--budget", "1GB"], 2, /choose one of N, H, W with --for/);
});

testOnModel("explain names the step that changes an axis", async (file) => {
  assert.match(await getOutput("explain", file, "small"), /MaxPool "pool"/);
  await assertFails(["explain", file, "smal"], 2, /did you mean "small"\?/);
});

testOnModel("cost gives formulas, and numbers with --bind", async (file) => {
  assert.match(
    await getOutput("cost", file, "--bind", "N=1,H=8,W=8"),
    /Multiply-accumulates +576 +9\*N\*H\*W/,
  );
});

testOnModel(
  "annotate writes a fixed-size copy with --bind, and nothing on an error",
  async (file, _, directory) => {
    const [fixed, invalid] = [`${directory}/fixed.onnx`, `${directory}/invalid.onnx`];
    await getOutput("annotate", file, "-o", fixed, "--bind", "N=1,H=8,W=6");
    assert.deepEqual((await getJsonOutput(fixed)).tensors.both.shape, [1, 6, 8, 6]);
    assert.equal((await runCommandLine(["annotate", file, "-o", invalid, "--input", "1,3,7,7"])).status, 1);
    assert.equal(existsSync(invalid), false);
    await assertFails(["annotate", file], 2, /-o FILE/);
  },
);

Deno.test("op finds a Keras layer by its own spelling, and a PyTorch module by its", async () => {
  assert.match(await getOutput("op", "Conv2D"), /^Conv2D .*\ninputs +\[N, H, W, C\]/);
  assert.match(await getOutput("op", "Conv2d"), /^conv2d .*\ninput +\[N, C, H, W\]/);
  for (const name of ["Dense", "keras.layers.Dense"]) assert.match(await getOutput("op", name), /^Dense /);
  await assertFails(["op", "keras.Dens"], 2, /did you mean "keras.Dense"\?/);
});

Deno.test("op runs a shape function on symbols, with the attributes that are given", async () => {
  assert.match(
    await getOutput("op", "onnx.Conv", "--attr", "dilations=1,1"),
    /floor\(\(H \+ 2p - k\)\/s\) \+ 1/,
  );
  assert.match(await getOutput("op", "tf.Conv2D", "--attr", "padding=SAME"), /ceil\(H\/s\)/);
  await assertFails(["op", "onnx.Cnov"], 2, /did you mean "onnx.Conv"\?/);
});

testOnModel(
  "docs refreshes a region, leaves the rest, and --check tells which is stale",
  async (_, writeFile) => {
    const [head, tail] = [
      '\ufeff# Card\r\n<!-- symshape "my model.onnx" -->\r\n',
      "<!-- /symshape -->\r\nend",
    ];
    const card = writeFile("card.md", head + tail), stale = await runCommandLine(["docs", card, "--check"]);
    assert.deepEqual([stale.status, readFileSync(card, "utf8")], [1, head + tail]);
    assert.match(stale.messages[0], /line 2: stale/);
    assert.match(stale.messages[1], /\n@@ .*\n[^]*\n\+\| `both` \|/);
    await getOutput("docs", card);
    const text = readFileSync(card, "utf8");
    assert.ok(text.startsWith(head) && text.endsWith(tail) && text.includes("`both`"));
    assert.doesNotMatch(text, /[^\r]\n/);
    await getOutput("docs", card, "--check");
  },
);

testOnModel(
  "a region cannot write a file, and one that fails leaves every document as it was",
  async (_, writeFile) => {
    const region = (args) => `<!-- symshape "my model.onnx" ${args} -->\n<!-- /symshape -->\n`;
    const good = writeFile("good.md", region(""));
    await assertFails(
      ["docs", good, writeFile("bad.md", region("-o x.txt"))],
      2,
      /line 1: Cannot use --output in a region/,
    );
    await assertFails(
      ["docs", good, writeFile("odd.md", region("--bind H=7"))],
      1,
      /line 1: Cannot bind H = 7/,
    );
    await assertFails(
      ["docs", writeFile("plain.md", "# Nothing\n")],
      2,
      /has no <!-- symshape MODEL --> region/,
    );
    assert.equal(readFileSync(good, "utf8"), region(""));
  },
);

testOnModel(
  "code for a filter that matches nothing is refused",
  (file) =>
    assertFails([file, "--format", "python", "--filter", "nothing"], 2, /no tensor matches "nothing"/),
);
