/** The input symbols that a document shows under one name. */

import { getConstraintSystem } from "../../analysis/shared/constraint_system.ts";
import { minimizeConstraints, type MinimizedConstraint } from "../../analysis/sizes/minimize_constraints.ts";
import type { SizeAnalysis } from "../../analysis/sizes/valid_sizes.ts";
import { UnionFind } from "../../base/mod.ts";
import {
  type Bindings,
  type Condition,
  Dim,
  getConditionSymbols,
  mapDims,
  simplifyCondition,
} from "../../dim/mod.ts";
import type { Inference } from "../../infer/mod.ts";
import { collectConstraintSymbols, findPoint } from "../../solver/mod.ts";

/** The names that readers give the batch axes of several inputs, and their token axes. */
const BATCH_SYMBOL = /^N(_\d+)?$/, LENGTH_SYMBOL = /^T(_\d+)?$/;
/** The inputs of a transformer that have an element for each token. */
const TOKEN_INPUT = /^(input|position|token_type)_ids(:0)?$/;

type Replacements = Readonly<Record<string, Dim>>;

export interface EqualSymbols {
  /** For each symbol that is not shown, the one that is shown instead. */
  readonly replacements: Replacements;
  /** The constraints that the shared names do not state; undefined if no symbols were merged. */
  readonly constraints?: readonly MinimizedConstraint[];
  /** The symbols of the axes that are shown as equal although the model may accept unequal ones. */
  readonly assumed?: readonly { readonly symbol: string; readonly role: "batch size" | "sequence length" }[];
}

/** Whether the valid sizes are just their constraints. If not, a document shows the full output of `valid`. */
export function hasPlainConstraints(valid: SizeAnalysis): boolean {
  const { status, freed, bindings, needsEmptyAxis, hardcodedOutputs } = valid;
  const isFree = hardcodedOutputs.length === 0 &&
    (!freed || freed.complete && freed.constants.length + freed.suspected.length + freed.held.length === 0);
  return status !== "none" && !needsEmptyAxis && isFree && Object.keys(bindings).length === 0;
}

export const NO_EQUAL_SYMBOLS: EqualSymbols = { replacements: {} };

/** `constraints` with the symbols replaced, in their simplest form; undefined if no sizes then satisfy them. */
function restrictConstraints(
  inference: Inference,
  constraints: readonly MinimizedConstraint[],
  replacements: Replacements,
): MinimizedConstraint[] | undefined {
  const { domain } = getConstraintSystem(inference), assumptions = domain.getHull();
  const region = domain.withConstraints(constraints.map(({ condition }) => ({
    condition: simplifyCondition(
      mapDims(condition, (dim) => assumptions.simplify(dim.substitute(replacements))),
      assumptions,
    ),
  })));
  return findPoint(region) ? minimizeConstraints(region, domain) : undefined;
}

/** The two symbols of a condition `a == b`. */
function getEquatedSymbols(condition: Condition): readonly string[] {
  if (typeof condition === "boolean" || condition.op !== "==") return [];
  const names = getConditionSymbols(condition), [first, second] = names;
  if (names.length !== 2) return [];
  const difference = condition.left.sub(condition.right),
    expected = Dim.symbol(first!).sub(Dim.symbol(second!));
  return difference.sub(expected).value === 0 || difference.add(expected).value === 0 ? names : [];
}

const getShownName = (name: string, replacements: Replacements): string =>
  Object.hasOwn(replacements, name) ? replacements[name]!.name! : name;

/** The values of `example` by symbol. Its keys may also be names in the file, or positional names. */
const resolveExample = ({ graph: { graph } }: Inference, example: Bindings): Map<string, Bindings[string]> =>
  new Map(Object.entries(example).map(([key, value]) => [graph.symbols.find(key)?.name ?? key, value]));

/** `example` with each value also given to the symbols that share its name. */
export function extendExample(
  inference: Inference,
  example: Bindings,
  { replacements }: EqualSymbols,
): Bindings {
  const given = resolveExample(inference, example);
  const values = new Map([...given].map(([name, value]) => [getShownName(name, replacements), value]));
  const implied = Object.entries(replacements).flatMap(([name, { name: shownName }]) =>
    values.has(shownName!)
      ? [name, shownName!].filter((key) => !given.has(key)).map((key) => [key, values.get(shownName!)])
      : []
  );
  return { ...Object.fromEntries(implied), ...example };
}

/**
 * Merges the symbols that the constraints equate. It also merges the batch axes, and the token axes, that the
 * constraints only relate, as under broadcasting, unless `rename`, `example` or an assumption tells them apart.
 */
export function findEqualSymbols(
  inference: Inference,
  valid: SizeAnalysis,
  rename: Readonly<Record<string, string>>,
  example: Bindings,
): EqualSymbols {
  const { rules: constraints, symbols: names } = valid, sets = new UnionFind();
  const isRenamed = (name: string): boolean => Object.hasOwn(rename, name);
  function createReplacements(): Record<string, Dim> {
    const groups = [...Map.groupBy(names, (name) => sets.findRoot(name)).values()];
    return Object.fromEntries(groups.flatMap((group) => {
      const shownName = group.find(isRenamed) ?? group.reduce((a, b) => b.length < a.length ? b : a);
      return group.filter((name) => name !== shownName && !isRenamed(name))
        .map((name) => [name, Dim.symbol(shownName)]);
    }));
  }
  for (const { condition } of constraints) {
    const [first, second] = getEquatedSymbols(condition);
    if (first) sets.mergeSets(first, second!);
  }
  const equated = createReplacements();
  const exact: EqualSymbols = {
    replacements: equated,
    constraints: constraints.filter(({ condition }) => {
      const [first, second] = getEquatedSymbols(condition).map((name) => getShownName(name, equated));
      return first === undefined || first !== second;
    }),
  };

  const given = resolveExample(inference, example);
  const assumedNames = collectConstraintSymbols(valid.assumptions.filter(({ node }) => !node));
  /** Merges those of `candidates` that a constraint relates. Returns one of them, if it did. */
  function mergeRelated(candidates: readonly string[]): string | undefined {
    const findRoots = (symbols: readonly string[]) => new Set(symbols.map((name) => sets.findRoot(name)));
    const candidateRoots = findRoots(candidates);
    const roots = constraints.flatMap(({ condition }) => {
      const related = [...findRoots(getConditionSymbols(condition))].filter((root) =>
        candidateRoots.has(root)
      );
      return related.length > 1 ? related : [];
    });
    const members = names.filter((name) => roots.includes(sets.findRoot(name)));
    const areDistinct = new Set(members.flatMap((name) => given.get(name) ?? [])).size > 1 ||
      members.filter(isRenamed).length > 1 || members.slice(1).some((name) => assumedNames.includes(name));
    if (areDistinct) return undefined;
    for (const root of roots) sets.mergeSets(roots[0]!, root);
    return members[0];
  }
  const lengths = inference.graph.inputs.filter(({ name }) => TOKEN_INPUT.test(name))
    .flatMap((input) => inference.of(input).dims?.[1]?.name ?? []);
  const merged = [
    { name: mergeRelated(names.filter((name) => BATCH_SYMBOL.test(name))), role: "batch size" },
    { name: mergeRelated(lengths.filter((name) => LENGTH_SYMBOL.test(name))), role: "sequence length" },
  ] as const;
  const replacements = createReplacements();
  const assumed = merged.flatMap(({ name, role }) =>
    name ? { symbol: getShownName(name, replacements), role } : []
  );
  const restricted = assumed.length > 0 && restrictConstraints(inference, constraints, replacements);
  return restricted ? { replacements, constraints: restricted, assumed } : exact;
}
