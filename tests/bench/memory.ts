/**
 * Prints the peak memory and the CPU time of the command that writes JSON, at 100,000 and 1,000,000 nodes.
 * It runs apart from `deno bench`, whose own peak memory the command would inherit.
 */

import { layouts } from "./models.ts";

const COMMAND = `
  import { main } from ${JSON.stringify(import.meta.resolve("../../lib/cli/main.ts"))};
  await main();
  const { maxRSS, userCPUTime } = process.resourceUsage();
  console.error(Math.round(maxRSS * 1024 / 1e6) + " MB, " + (userCPUTime / 1e6).toFixed(1) + " s");`;

/** On Linux a child inherits its parent's `maxRSS`, so another process builds the model. */
function writeModel(file, layout, nodeCount) {
  const code = `import { sized } from ${JSON.stringify(import.meta.resolve("./models.ts"))};
    Deno.writeFileSync(${JSON.stringify(file)}, sized("${layout}", ${nodeCount}));`;
  new Deno.Command(Deno.execPath(), { args: ["eval", code], stderr: "inherit" }).outputSync();
}

const directory = Deno.makeTempDirSync();
try {
  Deno.writeTextFileSync(`${directory}/command.js`, COMMAND);
  for (const layout of layouts) {
    for (const nodeCount of [100_000, 1_000_000]) {
      writeModel(`${directory}/model.onnx`, layout, nodeCount);
      const args = ["run", "-A", `${directory}/command.js`, `${directory}/model.onnx`, "--format", "json"];
      const { stderr } = new Deno.Command(Deno.execPath(), { args, stdout: "null" }).outputSync();
      console.log(`${layout}, ${nodeCount} nodes: ${new TextDecoder().decode(stderr).trim()}`);
    }
  }
} finally {
  Deno.removeSync(directory, { recursive: true });
}
