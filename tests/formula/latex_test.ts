import assert from "node:assert/strict";
import { Dim } from "../../lib/dim/mod.ts";
import { dim, parseCondition, toLatex } from "../../lib/formula/mod.ts";

const tex = String.raw;

Deno.test("formulas are typeset with fractions, brackets, and dots beside words", () => {
  for (
    const [typed, expected] of [
      ["(H+2p-k)/s+1", tex`\left\lfloor\frac{H + 2 p - k}{s}\right\rfloor + 1`],
      ["ceil(H/32)", tex`\left\lceil\frac{H}{32}\right\rceil`],
      ["2*batch*seq^2", tex`2 \cdot \mathrm{batch} \cdot {\mathrm{seq}}^{2}`],
      ["N*(H + 1000000)", tex`N \left(H + 1000000\right)`],
      ["H % s + 1", tex`\left(H \bmod s\right) + 1`],
    ]
  ) assert.equal(toLatex(dim(typed!)), expected);
  assert.equal(
    toLatex(parseCondition("H % 16 == 0 or W < 3")),
    tex`H \equiv 0 \pmod{16} \text{ or } W \le 2`,
  );
});

Deno.test("names are typeset as words, or as letters with subscripts", () => {
  for (
    const [name, expected] of Object.entries({
      batch_size: tex`\mathrm{batch\_size}`,
      d_model: tex`d_{\mathrm{model}}`,
      H1: "H_{1}",
      n_k: "n_{k}",
      pi: tex`\mathrm{pi}`,
      α2: tex`{\alpha}_{2}`,
      höhe: tex`\mathrm{h}\text{ö}\mathrm{he}`,
      高: tex`\mathtt{[U{+}9AD8]}`,
    })
  ) assert.equal(toLatex(dim(name)), expected);
  assert.equal(toLatex(dim("высота"), { unicode: true }), tex`\text{высота}`);
});

Deno.test("no character of a name becomes markup", () => {
  const typeset = toLatex(Dim.symbol("a$|<b>\\input{x}%`\n\x1b"), { unicode: true });
  assert.match(typeset, /^(\\mathrm\{\w+\}|\\mathtt\{\[U\{\+\}[\dA-F]+\]\})+$/);
});

Deno.test("a very long or very deep formula is typeset", () => {
  const nested = Array.from({ length: 50 }).reduce<Dim>((e) => e.mul(5).floorDiv(7), Dim.symbol("H"));
  assert.equal(toLatex(nested).split("lfloor").length, 51);
  const sum = Array.from({ length: 3000 }, (_, i) => Dim.symbol(`a${i}`)).reduce((a, b) => a.add(b));
  assert.equal(toLatex(sum).split(" + ").length, 3000);
});

Deno.test("a formula may be given as text", () => {
  assert.equal(toLatex("H/2"), "\\left\\lfloor\\frac{H}{2}\\right\\rfloor");
});
