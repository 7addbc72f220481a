import assert from "node:assert/strict";
import { runRule, tf } from "../../../../mod.ts";

/** Python's `len(range(size)[begin:end:step])`, by walking. */
function walk(size, begin, end, step) {
  const [low, high] = step > 0 ? [0, size] : [-1, size - 1];
  const index = (bound) => Math.min(Math.max(bound < 0 ? bound + size : bound, low), high);
  let count = 0;
  for (let at = index(begin); (index(end) - at) * step > 0; at += step) count++;
  return count;
}

Deno.test("one formula gives a slice's length for bounds of either sign, at every size", () => {
  for (const step of [1, 3, -1, -2]) {
    const inputs = [["T"], { values: ["a - 6"] }, { values: ["b - 6"] }, { values: [step] }];
    const { inference, shapes: [shape] } = runRule(tf.StridedSlice, inputs, {}, { assume: ["T >= 0"] });
    for (let i = 0; i < 5 * 13 * 13; i++) {
      const sizes = { T: i % 5, a: Math.floor(i / 5) % 13, b: Math.floor(i / 65) };
      for (const { name, formula } of inference.symbols) if (formula) sizes[name] = formula.evaluate(sizes);
      assert.equal(shape.at(0).evaluate(sizes), walk(sizes.T, sizes.a - 6, sizes.b - 6, step));
    }
  }
});
