import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { runCommandLine } from "../../lib/cli/main.ts";
import { model, node } from "../formats/onnx/build.ts";
import { assertFails, getJsonOutput, getOutput, HOURGLASS, testOnModel } from "./support.ts";

const getShape = async (tensor, ...args) => (await getJsonOutput(...args)).tensors[tensor].shape;

testOnModel("the table shows the outputs and the valid sizes, and with --all every tensor", async (file) => {
  const table = await getOutput(file);
  assert.match(table, /both .* \[N, 6, H, W\]/);
  assert.match(table, /Valid sizes\n.*H .*even/);
  assert.doesNotMatch(table, /small/);
  assert.match(await getOutput(file, "--all"), /small .* \[N, 3, H\/2, W\/2\]/);
});

testOnModel("a shape is read as people type it", async (file) => {
  const typed = [
    "1x3x8x6",
    "1×3×8×6",
    "1 X 3 X 8 X 6",
    "[1, 3, 8, 6]",
    "(1, 3, 8, 6,)",
    "1 3 8 6",
    "'1,3,8,6'",
  ];
  for (const text of typed) {
    assert.deepEqual(await getShape("small", file, "--input", `image=${text}`), [1, 3, 4, 3]);
  }
  for (const open of ["None", "-1", "?"]) {
    assert.deepEqual(await getShape("small", file, "--input", `image = (${open}, 3, 8, 6)`), ["N", 3, 4, 3]);
  }
  assert.deepEqual(await getShape("small", file, "--input", "批,3,2高,6"), ["批", 3, "高", 3]);
});

testOnModel("bindings are read as people type them", async (file) => {
  const typed = [["H=1024,W=6"], ["H = 1024, W = 6"], ["H=1,024 W=6"], ["H=1_024;W=6"], ["H=1024", "W=6"], [
    '{"H": 1024, "W": 6}',
  ]];
  for (const texts of typed) {
    const args = texts.flatMap((text) => ["--bind", text]);
    assert.deepEqual(await getShape("small", file, ...args), ["N", 3, 512, 3], texts.join(" "));
  }
});

testOnModel("a name may hold a colon, a slash or an equals sign, or be __proto__", async (_, writeFile) => {
  const names = ["a/b:0", "c=d", "__proto__"], nodes = [node("Concat", names, "y", { axis: 0 })];
  const file = writeFile(
    "odd.onnx",
    model({ inputs: names.map((name) => `${name}: [?]`), nodes, outputs: ["y"] }),
  );
  const { tensors } = await getJsonOutput(
    file,
    ...names.flatMap((name, i) => ["--input", `${name}=${2 ** i}`]),
  );
  assert.deepEqual([tensors.y.shape, Object.keys(tensors).sort()], [[7], [...names, "y"].sort()]);
});

testOnModel(
  "a size that breaks a constraint exits with 1, and names the node and the nearest sizes",
  async (file) => {
    await assertFails([file, "--bind", "H=7"], 1, /Cannot bind H = 7: Concat "join" needs .*H = 6 .*H = 8/s);
  },
);

testOnModel("a invalid model exits with 1, and still gives its report", async (file) => {
  const { status, output } = await runCommandLine([file, "--input", "image=1,3,7,8", "--format", "json"]);
  const { tensors, diagnostics } = JSON.parse(output);
  assert.deepEqual([status, tensors.small.shape, diagnostics.map(({ node }) => node)], [1, [1, 3, 3, 4], [
    "join",
  ]]);
});

testOnModel(
  "bad usage exits with 2 and one message that names the cause",
  async (file, writeFile, directory) => {
    const cases = [
      [[file, "--bind", "h=8"], /no such symbol; did you mean "H"\?/],
      [[file, "--bind", "H=7.5"], /H .*7\.5/],
      [[file, "--bind", "H=-2"], /H .*-2/],
      [[file, "--bind", "H=1.024"], /without a point/],
      [[file, "--bind", "H=tall"], /whole number/],
      [[file, "--bind", "H=8", "--bind", "H=10"], /"H" is also given 8/],
      [[file, "--bind"], /--bind: it takes/],
      [[file, "--input", "imgae=1,3,8,8"], /did you mean "image"\?/],
      [[file, "--input", "image=1,3,(H+,8"], /Cannot (read|parse)/],
      [[file, "--assume", "Q >= 0"], /no symbol Q/],
      [[file, "--fromat", "json"], /did you mean "--format"\?/],
      [[file, "--format", "jsn"], /did you mean "json"\?/],
      [[file, "--check"], /it is for docs/],
      [["vaild", file], /did you mean "valid"\?/],
      [["explain", file], /it takes MODEL TENSOR/],
      [[`${directory}/none.onnx`], /no such file/],
      [[writeFile("page.onnx", "<!DOCTYPE html><title>404</title>")], /web page/],
      [[writeFile("cut.onnx", HOURGLASS.subarray(0, 90))], /cut off/],
      [[file, "-o", file], /the model itself/],
    ];
    for (const [args, message] of cases) await assertFails(args, 2, message);
    assert.deepEqual(new Uint8Array(readFileSync(file)), HOURGLASS);
  },
);

testOnModel("-o writes what would be printed", async (file, _, directory) => {
  assert.equal(await getOutput(file, "--format", "md", "-o", `${directory}/shapes.md`), "");
  assert.equal(readFileSync(`${directory}/shapes.md`, "utf8"), await getOutput(file, "--format", "markdown"));
});

testOnModel("each format shows the model", async (file) => {
  const starts = {
    latex: /tabular|longtable/,
    html: /^<!doctype html>/i,
    mermaid: /flowchart/,
    ts: /function/,
    py: /def /,
  };
  for (const [format, sign] of Object.entries(starts)) {
    const output = await getOutput(file, "--format", format);
    assert.match(output, sign);
    assert.match(output, /both/);
  }
});

Deno.test("--version is the package's, and --help lists only a command's own options", async () => {
  const { version } = JSON.parse(readFileSync(new URL("../../deno.json", import.meta.url), "utf8"));
  assert.equal(await getOutput("--version"), `symshape ${version}\n`);
  assert.match(await getOutput("--help"), /--budget.*--check/s);
  assert.doesNotMatch(await getOutput("valid", "-h"), /--budget/);
});

testOnModel("the process needs only -R, and sets its exit status without a stack trace", (file) => {
  const cli = (...args) => {
    const entry = import.meta.resolve("../../cli.ts");
    const { code, stdout, stderr } = new Deno.Command(Deno.execPath(), {
      args: ["run", "-q", ...args.with(1, entry)],
    })
      .outputSync();
    return [code, ...[stdout, stderr].map((bytes) => new TextDecoder().decode(bytes))];
  };
  const [code, output, errors] = cli("-R", "", file, "--format", "json");
  assert.deepEqual([code, JSON.parse(output).version, errors], [0, 1, ""]);
  const denied = `error: Cannot read ${JSON.stringify(file)}: Deno has no permission; run it with -R\n`;
  assert.deepEqual(cli("--no-prompt", "", file), [2, "", denied]);
});

testOnModel("numbers in --input that do not work get the nearest that do", async (file) => {
  const { messages, status } = await runCommandLine([file, "--input", "1x3x7x8"]);
  assert.match(messages.join("\n"), /"image" is \[N, 3, H, W\].*H is even.*H = 6 below; H = 8 above/s);
  assert.equal(status, 1);
  assert.deepEqual((await runCommandLine([file, "--input", "1x4x8x8"])).messages, []);
});

testOnModel(
  "-o takes its format from its extension, and a page its title from the model",
  async (file, writeFile) => {
    const page = writeFile("page.html", "");
    await getOutput(file, "-o", page);
    assert.match(Deno.readTextFileSync(page), /<title>my model\.onnx<\/title>/);
    await getOutput(file, "-o", page, "--format", "json");
    assert.deepEqual(JSON.parse(Deno.readTextFileSync(page)).inputs, ["image"]);
  },
);

testOnModel("an option that the format would ignore is refused", async (file) => {
  await assertFails([file, "--format", "json", "--rename", "H=h"], 2, /--rename with the format json/);
  await assertFails([file, "--standalone"], 2, /it is for latex$/);
});

testOnModel(
  "sizes for a fixed-size export are refused with the way to free its axes",
  async (_, writeFile) => {
    const nodes = [node("Relu", ["x"], "y")];
    const file = writeFile(
      "fixed.onnx",
      model({ inputs: ["x: [1, 3, 8, 8]"], nodes, outputs: ["y: [1, 3, 8, 8]"] }),
    );
    for (const option of ["--bind", "--near"]) {
      await assertFails([file, option, "H=4"], 2, /fixed.*--input x=N,3,H,W/s);
    }
  },
);

testOnModel("pairs that a shell has split are told how to stay together", async (file) => {
  await assertFails([file, "--bind", "H=8", "W=8"], 2, /join an option's pairs with commas/);
});

testOnModel("--rule rewrites the formulas, and a malformed rule is refused", async (file) => {
  const rule = ["--rule", "floor(n1/2) -> ceil((n1 - 1)/2)"];
  assert.match(
    await getOutput(file, "--all", ...rule),
    /small .* \[N, 3, ceil\(\(H - 1\)\/2\), ceil\(\(W - 1\)\/2\)\]/,
  );
  await assertFails([file, "--rule", "H -> W"], 2, /H is not a wildcard/);
  await assertFails([file, "--format", "json", ...rule], 2, /--rule with the format json/);
});
