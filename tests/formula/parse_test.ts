import assert from "node:assert/strict";
import { InputError, LimitError, SymshapeError } from "../../lib/base/mod.ts";
import { Dim, printCondition } from "../../lib/dim/mod.ts";
import { getMathjs } from "../../lib/formula/shared/mathjs.ts";
import {
  dim,
  formatDim,
  isSymbolName,
  parseCondition,
  parseShape,
  toSymbolName,
} from "../../lib/formula/mod.ts";
import { fc, forAll } from "../fast_check.ts";

function assertValues(cases: Record<string, number>, bindings = { H: 7, W: 10, k: 3, d: 2, p: 1, s: 2 }) {
  for (const [text, value] of Object.entries(cases)) assert.equal(dim(text).evaluate(bindings), value, text);
}

function assertRefused(read: (text: string) => unknown, cases: Record<string, RegExp>) {
  for (const [text, message] of Object.entries(cases)) {
    assert.throws(() => read(text), { name: "InputError", message }, text);
  }
}

Deno.test("a bare slash rounds down, and is exact inside floor and ceil", () => {
  assertValues({
    "(H+2p-k)/s+1": 4,
    "H/2*2": 6,
    "-H/2": -4,
    "floor(H/2*2)": 7,
    "floor(H/2 - 1/2)": 3,
    "ceil(H/s + W/k)": 7,
    "floor(0.7W)": 7,
    "floor(H/0.5)": 14,
    "floor(H//2*2)": 6,
    "floor(2*min(H/2, W/s))": 7,
    "floor(2*max(H/(s - 4), -4))": -7,
    "floor(2*mod(H/2, 2))": 3,
    "floor(W*2^-1)": 5,
  });
});

Deno.test("formulas are read in the spellings of papers, Python and SymPy", () => {
  assertValues({
    "d(k-1)": 4,
    "(H+1)(W-1)": 72,
    "2 p": 2,
    "2ceil(H/2)": 8,
    "2*H % 4": 2,
    "H % -3": -2,
    "H mod (2 + 2)": 3,
    "-H^2": -49,
    "2**3**2": 512,
    "H²": 49,
    "H × W − 1": 69,
    "⌈H ÷ 2⌉": 4,
    "（H＋１）／２": 4,
    "Max(H, W, 3) + Min(H, W) + Mod(W, H) + ceiling(H/2) + Abs(H - W)": 27,
    "1e3 + 1_000 + 2.0": 2002,
  });
});

Deno.test("words that mean something to mathjs or JavaScript are plain names", () => {
  for (
    const name of [
      "e",
      "pi",
      "i",
      "E",
      "in",
      "to",
      "mod",
      "end",
      "true",
      "null",
      "NaN",
      "xor",
      "is",
      "__proto__",
      "constructor",
      "高",
      "ऊंचाई",
    ]
  ) {
    assert.ok(dim(`2${name} + ${name}`).structurallyEquals(Dim.symbol(name).mul(3)), name);
  }
});

Deno.test("integers past 2^53 keep every digit", () => {
  assert.equal(dim("9223372036854775807 - 2^63").value, -1);
  assert.equal(dim(2n ** 70n).constantTerm, 2n ** 70n);
});

Deno.test("a mathjs node is read like its text", () => {
  assert.ok(
    dim(getMathjs().parse("(H + 2p - d(k - 1))/s + 1000000 e")).structurallyEquals(
      dim("(H + 2p - d(k - 1))/s + 1000000*e"),
    ),
  );
  assert.throws(() => dim(getMathjs().parse("9223372036854775807")), /not exact/);
});

Deno.test("assumptions simplify a formula, and must be possible", () => {
  assert.equal(String(dim("max(H, 1) + 2*ceil(W/2)", { assume: ["H >= 1", "W is even"] })), "H + W");
  assert.equal(dim("H + 1", { assume: ["H = 4"] }).value, 5);
  assert.throws(() => dim("H", { assume: ["H > 4", "H < 3"] }), /Cannot assume "H < 3"/);
});

Deno.test("a formula that could mean two things is refused with both spellings", () => {
  assertRefused(dim, {
    "H/2p": /write H\/\(2\*p\) or \(H\/2\)\*p/,
    "1/2H": /write floor\(1\/2\*H\)/,
    "8/3*d": /8\/3 is not a whole number.*write floor\(8\/3\*d\), or 8\/\/3/,
    "2/3*4*d + 1": /write floor\(2\/3\*4\*d\)/,
    "d*((7 + 1)/3)": /write floor\(d\*\(\(7 \+ 1\)\/3\)\)/,
    "H + 1/2": /write floor\(1\/2\)/,
    "H % 2(k + 1)": /ambiguous/,
    "2e+1": /write 2\*e \+ 1 or 2\*10\^1/,
  });
});

Deno.test("a bad formula's error names the cause and the column", () => {
  assertRefused(dim, {
    " ": /it is empty/,
    "or (H)": /unexpected "or"/,
    "% 3": /unexpected "%"/,
    "H +": /it ends where/,
    "H + * 2": /unexpected "\*" \(column 5\)/,
    "(H + 1": /"\(" is never closed \(column 1\)/,
    "H + 1)": /closes nothing \(column 6\)/,
    "batch size": /an operator is missing before "size" \(column 7\)/,
    "H # 2": /unexpected "#" \(column 3\)/,
    "H\x1b[2J": /unexpected "\\u001b"/,
    "sqrt(H + 1)": /"sqrt" is not a function/,
    "flor((H + 1)/2)": /"flor" is not a function/,
    "mod(H)": /mod takes 2 arguments, not 1/,
    "0.5H": /must be inside floor/,
    "2^n": /exponent must be a whole number/,
    "0x10": /not a number/,
    "3x224": /not a number/,
    "H/(W - W)": /divides by 0/,
    "H >= 1": /expected a size/,
  });
  for (const source of [1.5, NaN, null, undefined, [1], {}]) {
    assert.throws(() => dim(source as number), InputError);
  }
});

Deno.test("a formula past a limit is refused", () => {
  const names = Array.from({ length: 40 }, (_, i) => `a${i}`);
  for (
    const text of [
      "H".repeat(20_001),
      "1+".repeat(3000) + "1",
      "(".repeat(65) + "H" + ")".repeat(65),
      `max(${names})`,
      "H^65",
      "(H^64)^64",
      "(9^64)^64",
      "1e999999999",
      "(a+b+c+d+e+f)^40",
      names.map((name) => `(${name} + 1)`).join("*"),
    ]
  ) assert.throws(() => dim(text), LimitError, text.slice(0, 20));
  assert.equal(dim("1+".repeat(1900) + "1").value, 1901);
});

Deno.test("conditions are read as symbols or as words", () => {
  for (
    const [typed, meaning] of [
      ["past>=0", "past >= 0"],
      ["1 ≤ H < 4097", "H >= 1 and H <= 4096"],
      ["H = 3", "H == 3"],
      ["H % 2 == 0", "mod(H, 2) == 0"],
      ["H is even", "mod(H, 2) == 0"],
      ["H is not odd", "mod(H, 2) == 0"],
      ["H + W is a multiple of 16", "mod(H + W, 16) == 0"],
      ["H is not divisible by s", "mod(H, s) != 0"],
      ["not H > 3 and W ≠ 1", "H <= 3 and W != 1"],
      ["not (H > 3 || W == 1) or not not H == 9", "(H <= 3 and W != 1) or H == 9"],
    ]
  ) assert.equal(printCondition(parseCondition(typed!)), meaning);
  assertRefused(parseCondition, {
    "H": /expected a comparison/,
    "H > 1 and W": /column 11/,
    "H => 1": /unexpected ">"/,
  });
});

Deno.test("any text gives a name that reads back as one symbol", async () => {
  assert.deepEqual(
    ["past_sequence_length + 1", "batch-size", "max", "or", "3d", "?", "高"].map(toSymbolName),
    ["past_sequence_length_plus_1", "batch_size", "max_", "or_", "dim_3d", "dim", "高"],
  );
  await forAll(fc.string({ unit: "grapheme" }), 200, (text) => {
    const name = toSymbolName(text);
    assert.ok(isSymbolName(name));
    assert.deepEqual(dim(`${name} + 1`).symbols, [name]);
  });
});

Deno.test("mutated input is read, or refused with one of our errors", async () => {
  const samples = fc.constantFrom(
    "floor((H + 2p - d(k-1) - 1)/s) + 1",
    "max(min(S, 128)^2, ceil(0.7H), W % 3) // 2",
    "not (1 <= H <= 4096) or W is a multiple of 16 and H is odd",
    "[N, 3, min(a, b), None, -1]",
    "Nx3x224x224",
  );
  const pieces = fc.oneof(
    fc.constantFrom(
      ..."()[],+-*/%^=<>!.?'x0 9e²⌊⌋×",
      "",
      "not ",
      " or ",
      " mod ",
      "min(",
      " is even",
      "**64",
      "1e99",
      "_",
    ),
    fc.string({ unit: "binary", maxLength: 2 }),
  );
  const edits = fc.array(fc.tuple(fc.nat(60), fc.nat(4), pieces), { minLength: 1, maxLength: 4 });
  await forAll(fc.tuple(samples, edits), 500, ([sample, changes]) => {
    const text = changes.reduce(
      (old: string, [at, cut, piece]) =>
        old.slice(0, at % old.length) + piece + old.slice(at % old.length + cut),
      sample,
    );
    for (const read of [(text: string) => formatDim(dim(text)), parseCondition, parseShape]) {
      try {
        read(text);
      } catch (error) {
        assert.ok(error instanceof SymshapeError, error as Error);
      }
    }
  });
});
