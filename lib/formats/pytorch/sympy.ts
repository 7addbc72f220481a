/** Sizes as SymPy's `srepr` prints them, such as `Add(Symbol('s0', integer=True), Integer(1))`. */

import { unlessFailed } from "../../base/mod.ts";
import { Dim } from "../../dim/mod.ts";

const TOKEN = /Symbol\('(\w+)'[^()]*\)|Integer\((-?\d+)\)|(\w+)\(|\)|[^,\s]/g;
const MAX_TEXT_LENGTH = 4096, MAX_EXPONENT = 8;

const floorDivide = (a: Dim, b: Dim): Dim => a.floorDiv(b);
const computeRemainder = (a: Dim, b: Dim): Dim => a.mod(b);

function computePower(base: Dim, { value = -1 }: Dim): Dim | undefined {
  if (value < 0 || value > MAX_EXPONENT || base.complexity > MAX_EXPONENT) return undefined;
  return new Array<Dim>(value).fill(base).reduce((a, b) => a.mul(b), Dim.of(1));
}

/** The integer functions. One of more than two arguments is applied from left to right. */
const FUNCTIONS = new Map<string, (a: Dim, b: Dim) => Dim | undefined>([
  ["Add", (a, b) => a.add(b)],
  ["Mul", (a, b) => a.mul(b)],
  ["Max", (a, b) => a.max(b)],
  ["Min", (a, b) => a.min(b)],
  ["FloorDiv", floorDivide],
  ["CleanDiv", floorDivide],
  ["CeilDiv", (a, b) => a.ceilDiv(b)],
  ["Mod", computeRemainder],
  ["PythonMod", computeRemainder],
  ["Pow", computePower],
  ["PowByNatural", computePower],
]);

export const listSymbols = (text: string): string[] =>
  [...text.slice(0, MAX_TEXT_LENGTH).matchAll(TOKEN)].flatMap(([, name]) => name ?? []);

/** The expression in `text`; undefined if it is not an integer formula in `symbols`. */
export function parseSize(text: string, symbols: ReadonlyMap<string, Dim>): Dim | undefined {
  if (text.length > MAX_TEXT_LENGTH) return undefined;
  const calls: { name: string; value?: Dim }[] = [{ name: "Add" }];
  for (const [token, symbol, integer, name] of text.matchAll(TOKEN)) {
    if (name) {
      if (!FUNCTIONS.has(name)) return undefined;
      calls.push({ name });
      continue;
    }
    const value = integer
      ? Dim.of(BigInt(integer))
      : token === ")"
      ? calls.pop()?.value
      : symbols.get(symbol!);
    const call = calls.at(-1);
    if (!value || !call) return undefined;
    // A function fails for a division by 0, or a formula past the algebra's limits.
    call.value = call.value ? unlessFailed(() => FUNCTIONS.get(call.name)!(call.value!, value)) : value;
    if (!call.value) return undefined;
  }
  return calls.length === 1 ? calls[0]!.value : undefined;
}
