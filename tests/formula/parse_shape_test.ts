import assert from "node:assert/strict";
import { parseShape } from "../../lib/formula/mod.ts";

function assertShape(expected: (number | string | null)[], ...spellings: string[]) {
  for (const text of spellings) {
    assert.deepEqual(parseShape(text).map((e) => e && e.toJSON()), expected, text);
  }
}

Deno.test("a shape is the same however it is typed", () => {
  assertShape(
    [1, 3, 224],
    "1x3x224",
    "1X3X224",
    "1 x 3 x 224",
    "1×3×224",
    "1 3 224",
    " [1,3,224] ",
    "[1 3 224]",
    "{1, 3, 224}",
    "（1，3，224）",
    "torch.Size([1, 3, 224])",
  );
  assertShape(
    ["N", 3, "H", "W"],
    "Nx3xHxW",
    "[N, 3, H, W]",
    "N 3 H W",
    "['N', 3, 'H', 'W']",
    '"N",3,"H","W"',
    '"N,3,H,W"',
  );
  assertShape(["batch", 3, 224], "batchx3x224");
  assertShape(["batch", "seq"], "batch x seq", "batch seq");
  assertShape(["h", "w"], "hxw");
  assertShape(["批", "高"], "批×高", "批x高");
  assertShape([], "[]", "()", "[ ]");
  assertShape([3], "3", "(3,)", "[3.0]");
});

Deno.test("a dynamic axis is null", () => {
  assertShape(
    [null, 224, null],
    "(None, 224, None)",
    "-1x224x-1",
    "?x224x?",
    "-1 224 -1",
    "[null, 224, −1]",
    "Nonex224x?",
  );
});

Deno.test("an axis may be a formula, or a name with an x in it", () => {
  assertShape(["min(a, b)", "2*H + 1"], "min(a,b),2H+1", "(min(a, b), 2H + 1)", "min(a, b) × (2H + 1)");
  assertShape(["(H + 1)*(W + 1)"], "(H + 1)*(W + 1)");
  assertShape(["H - 1"], "H - 1", "H-1");
  assertShape(["mod(H, 2)"], "H mod 2", "mod(H, 2)");
  for (const name of ["max_len", "boxes", "x", "idx", "x1"]) assertShape([name], name, `[${name}]`);
});

Deno.test("a bad shape's error names the axis and the cause", () => {
  for (
    const [text, message] of Object.entries({
      "": /a scalar is \[\]/,
      "1,2.5": /axis 1 is 2.5, and a size is a whole number/,
      "1x2.5": /axis 1 is 2.5/,
      "1,7/2": /axis 1.*7\/2 is not a whole number/,
      "1,-3": /axis 1 is -3, and a size cannot be negative/,
      "1 -3": /negative/,
      "5 -3": /negative/,
      "1,,3": /axis 1 is empty/,
      "N,H+": /axis 1, "H\+": it ends/,
      "[1,3": /brackets do not match/,
      "idx2": /use commas/,
      "1xmax_len": /use commas/,
      "1*3*224*224": /use commas/,
    })
  ) assert.throws(() => parseShape(text), { name: "InputError", message }, text);
});
