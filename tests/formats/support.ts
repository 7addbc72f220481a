import assert from "node:assert/strict";
import { infer, readModel } from "../../mod.ts";

export const inferModel = async (source, options = {}) => infer(await readModel(source, options));

/** A tensor's shape, as `[N, 3]`. */
export const formatShape = (inference, name) => inference.of(name).toString(String);

export const getMessages = (inference) => inference.diagnostics.map(({ message }) => message);

/** Asserts that some work fails with an error of this name, and a message like this. */
export const assertRejects = (work, name, message) => assert.rejects(work, { name, message });

/** A test that gets a directory of its own, and a function that puts a file there and gives its path. */
export function testInDirectory(name, test) {
  Deno.test(name, async () => {
    const directory = Deno.makeTempDirSync();
    const put = (file, content) => {
      Deno.writeFileSync(
        `${directory}/${file}`,
        typeof content === "string" ? new TextEncoder().encode(content) : content,
      );
      return `${directory}/${file}`;
    };
    try {
      await test(put, directory);
    } finally {
      Deno.removeSync(directory, { recursive: true });
    }
  });
}
