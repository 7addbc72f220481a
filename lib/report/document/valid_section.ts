/** The valid-sizes section that ends every table, whose formulas are guaranteed only at those sizes. */

import type { ValidSizes } from "../../analysis/mod.ts";
import { minimizeConstraints, type MinimizedConstraint } from "../../analysis/sizes/minimize_constraints.ts";
import { interleaveSeparators } from "../../base/mod.ts";
import { type Condition, printCondition } from "../../dim/mod.ts";
import { collectConstraintSymbols, FeasibleRegion } from "../../solver/mod.ts";
import { formatConstraintPieces, getRequiredFactor, isWorded } from "../messages/constraint_text.ts";
import { truncateList } from "../messages/fragments.ts";
import { describeSizes, formatValidSizes } from "../messages/valid_sizes.ts";
import {
  type Block,
  type Cell,
  createCode,
  createList,
  createVerbatim,
  joinCells,
} from "../shared/blocks.ts";
import { hasPlainConstraints } from "../view/equal_symbols.ts";
import type { View } from "../view/view.ts";

/** The maximum number of side conditions that a note lists. */
const MAX_NOTES = 4;
/** An assumption with a number of this many digits guards against overflow, far beyond any practical size. */
const OVERFLOW_BOUND = /\d{5}/;

/** The result of `validSizes` under the view's display names. */
export const describeValidSizes = ({ inference, valid, renaming }: View): ValidSizes =>
  describeSizes(inference, valid, renaming.renameSymbol, renaming.renameTensor);

/** The output of the `valid` command, with the node that each constraint comes from. */
export const createFullValidSection = (view: View): Block =>
  createVerbatim(formatValidSizes(describeValidSizes(view)));

/** A constraint that is worded, as `H is a multiple of 16` is, stays in words. */
export const createConstraintCell = ({ notation }: View, constraint: MinimizedConstraint): Cell =>
  isWorded(constraint)
    ? formatConstraintPieces(constraint, (name) => notation.formatSymbol(name))
    : notation.formatCondition(constraint.condition);

/** The constraints, with those of the same factor merged: `H and W are multiples of 16`. */
function mergeConstraintCells(view: View, constraints: readonly MinimizedConstraint[]): Cell[] {
  const groups = Map.groupBy(constraints, (each) => getRequiredFactor(each.condition) ?? each);
  return [...groups].map(([factor, group]) => {
    if (group.length === 1) return createConstraintCell(view, group[0]!);
    const symbols = collectConstraintSymbols(group).map((name) => view.notation.formatSymbol(name));
    return [interleaveSeparators(symbols), ` are multiples of ${factor}`];
  });
}

/** The user's assumptions in their simplest form, apart from the model's constraints. */
function createAssumptionCells(view: View): Cell[] {
  const assumed = view.valid.assumptions.filter(({ node }) => !node);
  if (assumed.length === 0) return [];
  const domain = new FeasibleRegion([]), region = domain.withConstraints(assumed);
  const cells = mergeConstraintCells(view, region.isEmpty ? [] : minimizeConstraints(region, domain));
  return cells.map((cell) => [cell, " (assumed)"]);
}

function createNotes({ valid, notation }: View): Cell[] {
  const createNote = (label: string, items: readonly { condition: Condition }[]): Cell[] => {
    const cells = items.map(({ condition }) => notation.formatCondition(condition));
    return cells.length > 0 ? [[label, joinCells(truncateList(cells, MAX_NOTES), "; ")]] : [];
  };
  const unsupported = valid.uncheckedOps.map(createCode);
  const preconditions = valid.assumptions.filter(({ node, condition }) =>
    node && !OVERFLOW_BOUND.test(printCondition(condition))
  );
  return [
    ...createNote("Sizes that have no formula must also meet: ", valid.open),
    ...createNote("The formulas are exact where ", preconditions),
    ...unsupported.length > 0
      ? [["Not checked (unsupported ops): ", interleaveSeparators(unsupported)]]
      : valid.status === "unknown"
      ? ["The model may have further constraints, since not all of it could be checked"]
      : [],
  ];
}

/**
 * The constraints that a reader must obey, without the nodes that they come from; empty if there are none. Falls
 * back to the full section for hard-coded sizes and for a model that cannot run.
 */
export function createBriefValidSection(view: View): Block {
  const { valid, equalSymbols, notation } = view;
  if (!hasPlainConstraints(valid)) return createFullValidSection(view);
  const constraints = valid.fixed
    ? ["The model's sizes are fixed"]
    : mergeConstraintCells(view, equalSymbols.constraints ?? valid.rules);
  const shared = (equalSymbols.assumed ?? []).map((
    { symbol, role },
  ): Cell => [`The inputs share the ${role} `, notation.formatSymbol(symbol), " (assumed)"]);
  return createList([...constraints, ...shared, ...createAssumptionCells(view), ...createNotes(view)]);
}
