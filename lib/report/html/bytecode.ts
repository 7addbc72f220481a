/** Formulas as plain data for the page's script to evaluate, so that no name ever becomes code. */

import { getConstraintSystem } from "../../analysis/shared/constraint_system.ts";
import { memoizeUnbounded } from "../../base/mod.ts";
import { type Atom, type Condition, type Dim, mapTerms } from "../../dim/mod.ts";
import type { Inference } from "../../infer/mod.ts";
import type { Shape } from "../../shape/mod.ts";

/** An opcode, then its operands: indices of earlier instructions, or integers as decimal strings. */
type Instruction = readonly [string, ...(string | number)[]];

export class Bytecode {
  /** The symbols that have an input field. The instruction `["field", i]` reads one. */
  readonly fields: readonly string[];
  readonly instructions: Instruction[] = [];
  /** The instruction indices of each shape's dimensions; null for an unknown rank. */
  readonly shapes: (number[] | null)[] = [];
  readonly #definitions: ReadonlyMap<string, Dim | undefined>;
  readonly #fields: ReadonlyMap<string, number>;
  readonly #indices = new Map<string, number>();

  constructor(inference: Inference) {
    this.fields = getConstraintSystem(inference).symbols;
    this.#fields = new Map(this.fields.map((name, i) => [name, i]));
    this.#definitions = new Map(inference.symbols.map(({ name, formula }) => [name, formula]));
  }

  /** The index of `symbol` in `fields`, if it has an input field. */
  getField(symbol: string): number | undefined {
    return this.#fields.get(symbol);
  }

  readonly compileDim: (size: Dim) => number = memoizeUnbounded((size) => {
    const compileTerm = (coefficient: bigint, atoms: readonly Atom[]): number =>
      this.#add(["product", String(coefficient), ...atoms.map((atom) => this.#compileAtom(atom))]);
    return this.#add(["sum", String(size.constantTerm), ...mapTerms(size, compileTerm)]);
  });

  compileCondition(condition: Condition): number {
    if (typeof condition === "boolean") return this.#add([condition ? "and" : "or"]);
    return this.#add(
      "parts" in condition
        ? [condition.op, ...condition.parts.map((part) => this.compileCondition(part))]
        : [condition.op, this.compileDim(condition.left), this.compileDim(condition.right)],
    );
  }

  /** Returns the shape's index in `shapes`. */
  readonly compileShape: (shape: Shape) => number = memoizeUnbounded(({ dims }) => {
    const sizes = dims?.map(this.compileDim) ?? null;
    return this.#intern(this.shapes, sizes, `shape ${sizes}`);
  });

  #compileAtom(atom: Atom): number {
    if (atom.kind === "positivePart") return this.#add(["clamp", this.compileDim(atom.operand)]);
    if (atom.kind === "floor") {
      return this.#add(["floor", this.compileDim(atom.numerator), this.compileDim(atom.divisor)]);
    }
    const formula = this.#definitions.get(atom.name), field = this.getField(atom.name);
    return formula
      ? this.compileDim(formula)
      : this.#add(field === undefined ? ["unknown", atom.name] : ["field", String(field)]);
  }

  #add(instruction: Instruction): number {
    return this.#intern(this.instructions, instruction, instruction.join());
  }

  #intern<T>(items: T[], item: T, key: string): number {
    return this.#indices.getOrInsertComputed(key, () => items.push(item) - 1);
  }
}
