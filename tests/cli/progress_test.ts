import assert from "node:assert/strict";
import { testInDirectory } from "../formats/support.ts";

testInDirectory("on a terminal, long work shows its phase and clears it, with no permission", async (put) => {
  const script = put(
    "wait.ts",
    `import { withProgress } from ${JSON.stringify(import.meta.resolve("../../lib/cli/progress.ts"))};
    Deno.stderr.isTerminal = () => true;
    await withProgress((enter) => (enter("Inferring shapes"), new Response(Deno.stdin.readable).text()));`,
  );
  const child = new Deno.Command(Deno.execPath(), {
    args: ["run", "-q", "--no-prompt", script],
    stdin: "piped",
    stderr: "piped",
  }).spawn();
  let shown = "";
  // The work lasts until its progress is seen.
  for await (const text of child.stderr.pipeThrough(new TextDecoderStream())) {
    if (!shown) await child.stdin.close();
    shown += text;
  }
  assert.equal((await child.status).code, 0, shown);
  assert.deepEqual([shown.includes("Inferring shapes... "), shown.endsWith("\r\x1b[K")], [true, true]);
});
