/** Generates a dependency-free function from the formulas and constraints, to size buffers in an app. */

import { getValidConditions } from "../../analysis/mod.ts";
import {
  collectUnknowns,
  createBoundConstraints,
  getConstraintSystem,
} from "../../analysis/shared/constraint_system.ts";
import { checkOptions, InputError, quote, ShapeError } from "../../base/mod.ts";
import {
  AssumptionSet,
  type Condition,
  decide,
  Dim,
  type Expression,
  ge,
  getConditionSymbols,
  mapDims,
  printCondition,
  printConditionWith,
  toAst,
} from "../../dim/mod.ts";
import { formatCondition } from "../../formula/mod.ts";
import { checkInference, type Inference } from "../../infer/mod.ts";
import { VariadicShape } from "../../shape/mod.ts";
import { resolveRenaming, toStringList } from "../shared/names.ts";
import type { RenderOptions } from "../shared/options.ts";
import { type Language, LANGUAGES } from "./languages.ts";

/** Options of `toCode`. */
export interface CodeOptions extends Pick<RenderOptions, "rename"> {
  /** `"typescript"` by default. */
  readonly language?: "typescript" | "python";
  /** The function's name; `shapes` by default. */
  readonly name?: string;
  /** The tensors to give shapes for; the inputs and the outputs by default. */
  readonly tensors?: readonly string[];
}

const isIdentifier = (name: string): boolean => /^[A-Za-z_]\w*$/.test(name);

/** A variable for each symbol: its own name where the language allows. */
function assignVariables(symbols: readonly string[], { reserved }: Language): string[] {
  const taken = new Set([...reserved, ...symbols]);
  return symbols.map((symbol) => {
    if (isIdentifier(symbol) && !reserved.has(symbol)) return symbol;
    let variable = isIdentifier(symbol) ? symbol : "size";
    while (taken.has(variable)) variable += "_";
    return taken.add(variable), variable;
  });
}

function createExpressionWriter(
  language: Language,
  variables: ReadonlyMap<string, string>,
): (e: Expression) => string {
  const writeOperand = (e: Expression): string =>
    e.kind === "sum" || e.kind === "product" || e.kind === "number" && e.value < 0n
      ? `(${write(e)})`
      : write(e);

  function write(e: Expression): string {
    switch (e.kind) {
      case "number":
        return language.formatInteger(e.value);
      case "symbol":
        return variables.get(e.name)!;
      case "sum":
        return e.terms.map(({ negative, value }, i) => {
          // -a ** 2 is a syntax error in JavaScript.
          const text = negative && i === 0 && !("name" in value) ? `(${write(value)})` : write(value);
          return (negative ? i ? " - " : "-" : i ? " + " : "") + text;
        }).join("");
      case "product":
        return e.operands.map(writeOperand).join(" * ");
      case "power":
        return `${writeOperand(e.base)} ** ${language.formatInteger(e.exponent)}`;
      case "min":
      case "max":
        return `${e.kind}(${e.operands.map(write).join(", ")})`;
      default: {
        const kind = e.kind === "quotient" ? "floor" : e.kind;
        return language.divide(kind, writeOperand(e.left), writeOperand(e.right));
      }
    }
  }
  return write;
}

/** The conditions to check and their reasons, without those implied by earlier ones. Divisors come first. */
function collectChecks(
  inference: Inference,
  isComputable: (symbols: readonly string[]) => boolean,
  isOptional: (symbol: string) => boolean,
): [Condition, reason: string][] {
  const { symbols, assumptions } = inference, system = getConstraintSystem(inference);
  const checked = new AssumptionSet(), optionalChecks = new Set<string>();
  const checks: [Condition, string][] = [];
  function addCheck(original: Condition, reason = "the model needs that"): void {
    const needsExpansion = !isComputable(getConditionSymbols(original));
    const condition = needsExpansion ? mapDims(original, (e) => system.expand(e)) : original;
    const names = getConditionSymbols(condition);
    if (!isComputable(names) || decide(condition, checked) === true) return;
    // A check that is skipped when a parameter is omitted implies no other.
    if (!names.some(isOptional)) checked.assume(condition);
    else if (optionalChecks.has(printCondition(condition))) return;
    else optionalChecks.add(printCondition(condition));
    checks.push([condition, reason]);
  }
  for (const { name, kind, min } of symbols) {
    if (kind === "attribute" && min) addCheck(ge(Dim.symbol(name), min));
  }
  for (const { condition } of assumptions) addCheck(condition, "these formulas assume that");
  for (const condition of getValidConditions(inference)) addCheck(condition);
  const bounds = symbols.filter(({ name }) => isOptional(name)).flatMap(createBoundConstraints);
  // A constraint on a formula that is too long to solve can still be evaluated.
  for (const { condition } of [...bounds, ...system.dataDependent]) addCheck(condition);
  return checks;
}

/**
 * Generates a function from symbol values to shapes, in which a data-dependent dimension is null unless its
 * symbol is given.
 * @param inference The result of `infer`.
 * @param options The language, the function's name and the tensors.
 */
export function toCode(inference: Inference, options: CodeOptions = {}): string {
  checkInference("toCode", inference);
  checkOptions("toCode", options, ["language", "name", "tensors", "rename"]);
  const { language: languageName = "typescript", name = "shapes" } = options;
  if (!Object.hasOwn(LANGUAGES, languageName)) {
    throw new InputError("there are typescript and python", {
      context: `Cannot write code in ${quote(languageName)}`,
    });
  }
  const language = LANGUAGES[languageName], { graph, errors: [error] } = inference;
  if (error) throw new ShapeError(error.message);
  if (!isIdentifier(name) || name !== "shapes" && language.reserved.has(name)) {
    throw new InputError("it is reserved or not an identifier", {
      context: `Cannot name a function ${quote(name)}`,
    });
  }

  const { renameSymbol, renameTensor } = resolveRenaming("toCode", inference, options.rename);
  const ports = [...graph.inputs, ...graph.outputs].map((tensor) => tensor.name);
  const tensors = [...new Set(toStringList("toCode", "tensors", options.tensors ?? ports))];
  for (const tensor of tensors) {
    const shape = inference.of(tensor);
    if (!(shape instanceof VariadicShape)) continue;
    throw new InputError(`its shape ${shape} has no fixed rank; give the input a fixed rank`, {
      context: `Cannot write code for ${quote(tensor)}`,
    });
  }
  const used = tensors.flatMap((tensor) => inference.of(tensor).dims ?? []).flatMap((size) => size.symbols);
  const optional = new Set(collectUnknowns(inference, used).map(({ name }) => name));
  const determined = new Set<string>(), isOptional = (symbol: string): boolean => optional.has(symbol);
  const isComputable = (symbols: readonly string[]): boolean =>
    symbols.every((s) => determined.has(s) || isOptional(s));
  const symbols = inference.symbols.filter(({ name, kind, formula }) =>
    kind === "unknown"
      ? isOptional(name)
      : (formula?.symbols ?? []).every((s) => determined.has(s)) && determined.add(name)
  );
  const names = assignVariables(symbols.map(({ name }) => renameSymbol(name)), language),
    variables = new Map(symbols.map(({ name }, i) => [name, names[i]!]));
  const { operators, literals } = language, write = createExpressionWriter(language, variables);
  /** A condition that holds if one of the symbols `read` is omitted, or else one of `alternatives` does. */
  const writeOmittedTest = (read: readonly string[], ...alternatives: string[]): string =>
    read.filter(isOptional).map((symbol) => `${variables.get(symbol)} ${operators.is} ${literals.omitted}`)
      .concat(alternatives).join(` ${operators.or} `);
  const writeDimension = (size: Dim): string =>
    isComputable(size.symbols)
      ? language.writeDimension(write(toAst(size)), writeOmittedTest(size.symbols))
      : literals.unknown;
  const writeCheck = ([condition, reason]: [Condition, string]): [string, string] => {
    const code = printConditionWith(
      condition,
      ({ op, left, right }) => `${write(left)} ${operators[op]} ${write(right)}`,
      (op) => operators[op],
    );
    const message = `${reason} ${formatCondition(condition, { rename: renameSymbol })}`;
    return [writeOmittedTest(getConditionSymbols(condition), code), message];
  };
  const expandDim = (size: Dim): Dim =>
    isComputable(size.symbols) ? size : getConstraintSystem(inference).expand(size);
  const shapes = tensors.map((tensor) => inference.of(tensor).dims?.map(expandDim));
  const parameters = symbols.flatMap(({ name, formula }, i) =>
    formula ? [] : { symbol: renameSymbol(name), variable: names[i]!, isOptional: isOptional(name) }
  );

  return language.write({
    name,
    parameters: parameters.sort((a, b) => +a.isOptional - +b.isOptional),
    definitions: symbols.flatMap(({ formula }, i) => formula ? [[names[i]!, write(toAst(formula))]] : []),
    checks: collectChecks(inference, isComputable, isOptional).map(writeCheck),
    shapes: shapes.map((dims, i) => [
      renameTensor(tensors[i]!),
      dims ? `[${dims.map(writeDimension).join(", ")}]` : literals.unknown,
    ]),
    hasNull: !shapes.every((dims) => dims?.every((size) => size.symbols.every((s) => determined.has(s)))),
  });
}
