/** Has mathjs parse our tokens. */

import { excerpt } from "../../base/mod.ts";
import { getMathjsCore, type MathNode, type SymbolNode } from "../shared/mathjs.ts";
import type { SourceText } from "./source_text.ts";
import { endsOperand, type Token, tokenize } from "./tokenizer.ts";

/** A parsed formula. Its leaves are placeholders, so that mathjs neither rounds a number nor knows a name. */
export interface Syntax {
  readonly root: MathNode;
  getToken(leaf: Pick<SymbolNode, "name">): Token;
}

const PREFIXES = ["+", "-", "not"];

export function parseSyntax(source: SourceText): Syntax {
  const tokens = tokenize(source), starts: number[] = [];
  function rejectToken(i: number): never {
    const { offset } = tokens[i]!;
    source.fail(`unexpected ${excerpt(/^(\p{L}+|.)/u.exec(source.text.slice(offset))![0])}`, offset);
  }

  // mathjs binds `not` tighter than a comparison, so each one gets brackets that reach to the next `and` or `or`.
  const negations = [0];
  const close = (): string => ")".repeat(negations.splice(-1, 1, 0)[0]!);
  let text = "";
  tokens.forEach(({ kind, text: word }, i) => {
    starts.push(text.length);
    // mathjs would take a stray `and`, `or` or `mod` for a name.
    if (kind === "operator" && !PREFIXES.includes(word) && !endsOperand(tokens[i - 1])) rejectToken(i);
    if (kind === "number" || kind === "name") return text += `t${i} `;
    if (kind === ")" || word === "and" || word === "or") text += close();
    if (kind === "(") negations.push(0);
    if (kind === ")") negations.pop();
    if (word === "not") negations[negations.length - 1]!++;
    // As a function, `mod` is written in capitals to keep it apart from the operator.
    text += word === "not" ? "not (" : kind === "function" ? word.toUpperCase() : `${word} `;
  });
  const end = text.length;
  try {
    return {
      root: getMathjsCore().parse(text + close()),
      getToken: (leaf) => tokens[Number(leaf.name.slice(1))]!,
    };
  } catch (error) {
    if (error instanceof RangeError) source.exceed("its operators are nested too deeply");
    const { char } = error as { char?: number };
    if (char === undefined) throw error;
    if (char > end) source.fail("it ends where a number or a name should follow");
    return rejectToken(starts.findLastIndex((start) => start < char));
  }
}
