import assert from "node:assert/strict";
import { runCommandLine } from "../../lib/cli/main.ts";
import { model, node } from "../formats/onnx/build.ts";
import { assertFails, getJsonOutput, getOutput, testOnModel } from "./support.ts";

testOnModel("a budget holds under an assumption that ties two sizes", async (file) => {
  // The output takes 4 * 6 * H * W bytes, and H is even.
  const args = ["solve", file, "--budget", "largest=1MB", "--for", "H", "--assume"];
  assert.match(await getOutput(...args, "W == H"), /^H <= 204\n/);
  assert.match(await getOutput(...args, "W == 2*H"), /^H <= 144\n/);
});

testOnModel("a budget answers each --for", async (file) => {
  for (const symbols of [["--for", "H", "--for", "N"], ["--for", "H,N"]]) {
    const args = ["solve", file, "--budget", "largest=960", "--bind", "W=2", ...symbols];
    assert.match(await getOutput(...args), /^H <= 20\nN <= 10\n/);
    assert.deepEqual((await getJsonOutput(...args)).results.map(({ size }) => size), [20, 10]);
  }
});

testOnModel("a budget that only an empty axis fits says so", async (_, writeFile) => {
  const inputs = ["cache: [past, 4]", "token: [1, 4]"],
    nodes = [node("Concat", ["cache", "token"], "y", { axis: 0 })];
  const file = writeFile("cache.onnx", model({ inputs, nodes, outputs: ["y: [?, ?]"] }));
  assert.match((await runCommandLine(["solve", file, "--budget", "40"])).output, /^Only past = 0 fits/);
  assert.match((await runCommandLine(["solve", file, "--budget", "20"])).output, /^No past fits/);
});

testOnModel(
  "an unsupported op makes a budget's answer and a cost unknown, with exit status 1",
  async (_, writeFile) => {
    const nodes = [node("Mystery", ["x"], "hidden"), node("Relu", ["hidden"], "y")];
    const file = writeFile("custom.onnx", model({ inputs: ["x: [N]"], nodes, outputs: ["y"] }));
    const budget = await runCommandLine(["solve", file, "--budget", "400"]),
      counted = await runCommandLine(["cost", file]);
    assert.match(budget.output, /^The largest N that fits is unknown: it is at most 100\./);
    assert.match(counted.output, /^Peak activation bytes, at least/m);
    assert.deepEqual([budget.status, counted.status], [1, 1]);
  },
);

testOnModel("an option that would be ignored is refused", async (file) => {
  for (
    const [option, first, second] of [["format", "json", "text"], ["title", "a", "b"], [
      "signature",
      "a",
      "b",
    ]]
  ) {
    await assertFails([file, `--${option}`, first, `--${option}`, second], 2, /twice: it takes one value/);
  }
  await assertFails([file, "-o", `${file}.md`, "-o", `${file}.txt`], 2, /--output twice/);
  await assertFails(
    ["solve", file, "--want", "small=?,3,5,?", "--group", "a=both"],
    2,
    /it requires --budget/,
  );
  await assertFails(["solve", file, "--budget", "1GB", "--for", "H", "--group", "peak=both"], 2, /reserved/);
});

testOnModel("a budget says what it counts, and can include weights or limit operations", async (file) => {
  const sizes = ["--bind", "N=1,W=2"], counted = await getJsonOutput("cost", file, "--bind", "N=1,W=2,H=20");
  const solveBudget = (budget) => getJsonOutput("solve", file, ...sizes, "--budget", budget);
  const limits = {
    peak: counted.peak[0].bytes,
    total: counted.total[0].bytes,
    macs: counted.macs,
    flops: counted.flops,
  };
  for (const [name, limit] of Object.entries(limits)) {
    const { size, budgets } = await solveBudget(`${name}=${limit}`);
    assert.deepEqual([size, budgets[0].name, budgets[0].limit], [20, name, Number(limit)]);
    assert.equal((await solveBudget(`${name}=${limit - 1}`)).size, 18);
  }
  assert.equal((await solveBudget("macs=1.5 GMACs")).budgets[0].limit, 1.5e9);
  assert.equal((await solveBudget("macs=500MACs")).budgets[0].limit, 500);
  assert.equal((await solveBudget(`weights=${counted.weightBytes}`)).unbounded, true);
  assert.match(
    await getOutput("solve", file, ...sizes, "--budget", "1MB"),
    /peak activation bytes, without weights/,
  );
  await assertFails(["solve", file, ...sizes, "--budget", "macs=2GiB"], 2, /number of operations/);
});
