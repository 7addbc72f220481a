import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "..");

/** Some of what each example must print. */
const PRINTS = {
  "conv.ts": [
    "[N, K, floor((H + 2p - k)/s) + 1, floor((W + 2p - k)/s) + 1]",
    "[N, 512, ceil(H/32), ceil(W/32)]",
    "[8, 512, 7, 10]",
  ],
  "custom_op.ts": ["[N, floor(H/p)*floor(W/p), 3p^2]", "mod(H, p) == 0: patches must tile the image"],
  "document.ts": [
    "<!-- symshape backbone -->",
    "\\left\\lceil\\frac{H}{32}\\right\\rceil",
    "[1,\\ 512,\\ 8,\\ 8]",
  ],
  "incremental.ts": [
    "The edit changes the shape",
    "became [N, 8, floor(H/4), floor(W/4)]",
    "Ran again: MaxPool, Relu",
  ],
  "layers.ts": ["[N, 1000]", "61100840 parameters, 714188480 multiply-accumulates"],
  "reverse.ts": ["x is [N, 3, 32, W + 2]", "y is [N, 30, W, 8]"],
  "rewrite.ts": ["Mul by 6\nAdd by 7,10", "ShapeOf, StridedSlice give [N, C, h, w]"],
  "transformer.ts": ["blocks.attn.scores: [B, h, T, T]", "logits: [B, T, V]", "GPT-2: 124,439,808"],
  "unet.ts": ["H and W are multiples of 16", "H = 496 below; H = 512 above", "H is 224"],
};

for (const file of readdirSync(join(root, "examples")).filter((name) => name.endsWith(".ts"))) {
  Deno.test(`examples/${file} runs with the flags that it states, and prints what it should`, () => {
    assert(PRINTS[file], "say above what it prints");
    const path = `examples/${file}`, source = readFileSync(join(root, path), "utf8");
    const flags = source.match(/deno run ((?:-\S+ )*)examples\//)[1].split(" ").filter(Boolean);
    if (file === "conv.ts") assert.deepEqual(flags, []);
    const options = { cwd: root, encoding: "utf8" };
    const { status, stdout, stderr } = spawnSync(Deno.execPath(), ["run", ...flags, path], options);
    assert.equal(status, 0, stderr);
    for (const text of PRINTS[file]) assert(stdout.includes(text), `no ${text} in:\n${stdout}`);
  });
}
