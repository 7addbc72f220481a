import assert from "node:assert/strict";
import { decide, dim, InputError } from "../../../../lib/rule/mod.ts";
import { tabulate } from "../../../../ops/common/constant_folding/indexing.ts";
import { transposedPadding, windowedSize, windowedSizes } from "../../../../ops/common/nn/window.ts";

const assertSizes = (got, expected) => {
  for (const key in expected) assert(got[key].equals(dim(expected[key])), `${key} is ${got[key]}`);
};

Deno.test("explicit padding gives the textbook formula", () => {
  const window = { kernel: "k", stride: "s", dilation: "d", padding: ["p", "q"] };
  assertSizes(windowedSize("H", window), {
    size: "(H + p + q - d*(k - 1) - 1)/s + 1",
    before: "p",
    after: "q",
  });
});

Deno.test("SAME puts the odd element after, and SAME_LOWER before", () => {
  assertSizes(windowedSize(224, { kernel: 7, stride: 2, padding: "SAME" }), {
    size: 112,
    before: 2,
    after: 3,
  });
  assertSizes(windowedSize(224, { kernel: 7, stride: 2, padding: "SAME_LOWER" }), { before: 3, after: 2 });
  assertSizes(windowedSize("H", { kernel: 3, stride: 2, padding: "SAME" }), {
    before: "mod(H, 2)",
    after: 1,
  });
  assertSizes(windowedSize(8, { kernel: 1, stride: 4, padding: "SAME" }), { size: 2, before: 0, after: 0 });
});

Deno.test("the size is the number of windows that a loop counts", () => {
  tabulate([7, 3, 3, 2, 2, 2, 2], ([h, k, s, d, before, after, ceil]) => {
    const [length, kernel, stride, dilation] = [h + 1, k + 1, s + 1, d + 1], extent = k * dilation + 1;
    const end = before + length + after;
    const isKept = (start) =>
      ceil ? start + extent < end + stride && start < before + length : start + extent <= end;
    let count = 0;
    while (isKept(count * stride)) count++;
    const { size, fits } = windowedSize(length, {
      kernel,
      stride,
      dilation,
      padding: [before, after],
      ceil: !!ceil,
    });
    assert.equal(decide(fits) ? size.value : 0, count);
  });
});

Deno.test("each axis of a volume has its own window", () => {
  const sizes = (windows) => windowedSizes([20, 20, 20], windows).map(({ size }) => size.value);
  assert.deepEqual(sizes([1, 2, 3].map((dilation) => ({ kernel: 3, dilation }))), [18, 16, 14]);
  assert.deepEqual(sizes({ kernel: 3 }), [18, 18, 18]);
  assert.throws(() => sizes([{ kernel: 3 }]), InputError);
});

Deno.test("windowedSize rejects invalid window options", () => {
  assert.throws(() => windowedSize(8, { kernel: 3, stride: 0 }), /stride must be at least 1/);
  assert.throws(() => windowedSize(8, { kernel: 3, padding: [-1, 0] }), /padding must be at least 0/);
  assert.throws(() => windowedSize(8, { kernel: 3, padding: "same" }), /padding must be/);
});

Deno.test("a transposed window's padding counts its dilation", () => {
  assertSizes(transposedPadding("H", "2H", { kernel: 4, stride: 2 }), { before: 1, after: 1 });
  assertSizes(transposedPadding("H", "2H", { kernel: 3, stride: 2, dilation: 2 }), { before: 1, after: 2 });
  assertSizes(transposedPadding("H", "2H", { kernel: 3, stride: 2 }, 1), { before: 1, after: 1 });
});
