/** Symbols' names in LaTeX. No character of a name reaches the output as markup. */

const GREEK = new Map(
  ("αalpha βbeta γgamma δdelta εepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu µmu νnu ξxi πpi ρrho σsigma " +
    "ςvarsigma τtau υupsilon φphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega")
    .split(" ").map((entry) => [entry[0]!, `\\${entry.slice(1)}`]),
);

// LaTeX has no commands for the Greek letters that look like Latin ones.
[..."ΑΒΕΖΗΙΚΜΝΟΡΤΧο"].forEach((letter, i) => GREEK.set(letter, `\\mathrm{${"ABEZHIKMNOPTXo"[i]}}`));

/** The letters outside ASCII that pdflatex sets without a package. */
const WESTERN = /^[À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ]+$/;
/** A letter with a subscript: `H1`, `d_model`, `h_0`. */
const matchSubscripted = (name: string): RegExpExecArray | null =>
  /^(\p{L})(?:(\d+)|_([\p{L}\d][\p{L}\p{M}\d_]*))$/u.exec(name);

/** Whether the name is set as one letter, so that a product needs no dot beside it. */
export const isLetter = (name: string): boolean => /^\p{L}$/u.test(name) || matchSubscripted(name) !== null;

export function formatLatexName(name: string, unicode: boolean): string {
  const [, letter, digits, word] = matchSubscripted(name) ?? [];
  return letter
    ? `${formatLatexWord(letter, unicode)}_{${digits ?? formatLatexWord(word!, unicode)}}`
    : formatLatexWord(name, unicode);
}

/** Any text as an upright word, without subscripts. */
export function formatLatexWord(word: string, unicode: boolean): string {
  if (/^([A-Za-z]|\d+)$/.test(word)) return word;
  // In math mode `\_` is the one underscore that pdflatex, MathJax and temml all take.
  return word.replace(
    /(\w+)|([\p{L}\p{M}]+?(?=\w|[^\p{L}\p{M}]|$))|[^]/gu,
    (run, ascii?: string, letters?: string) => {
      if (/^[-/.:]$/.test(run)) return `\\text{${run}}`;
      if (ascii) return `\\mathrm{${run.replaceAll("_", "\\_")}}`;
      if (
        letters && (WESTERN.test(run) || unicode && ![...run].every((c) => GREEK.has(c)))
      ) return `\\text{${run}}`;
      return [...run].map((c) => GREEK.has(c) ? `{${GREEK.get(c)}}` : formatCodePoint(c)).join("");
    },
  );
}

const formatCodePoint = (c: string): string =>
  `\\mathtt{[U{+}${c.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0")}]}`;
