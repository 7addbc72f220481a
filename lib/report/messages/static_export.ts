/** Messages about static exports: fixed inputs, overridden axes and hard-coded constants. */

import type { HardcodedConstant, HardcodedOutput, OverriddenAxes } from "../../analysis/mod.ts";
import type { FixedShapes } from "../../analysis/static_export/static_inputs.ts";
import { alignColumns, formatList, quote } from "../../base/mod.ts";
import {
  formatNode,
  formatRemainder,
  formatSection,
  formatSizes,
  MAX_NOTES,
  truncateList,
} from "./fragments.ts";

/** How many inputs a message names, and the longest axis that it takes for channels rather than a length. */
const MAX_NAMED = 4;
const MAX_CHANNELS = 4;

/** Suggests symbols for the axes that are likely to be dynamic: the batch, an image's sides and other long axes. */
function suggestDynamicShape(sizes: readonly number[], names: Map<number, string>): (string | number)[] {
  if (sizes.length === 4) {
    return sizes[3]! <= MAX_CHANNELS && sizes[1]! > MAX_CHANNELS
      ? ["N", "H", "W", sizes[3]!]
      : ["N", sizes[1]!, "H", "W"];
  }
  return sizes.map((size, axis) => {
    if (axis === 0 && (size === 1 || sizes.length > 1)) return "N";
    if (size <= MAX_CHANNELS) return size;
    return names.getOrInsert(size, names.size > 0 ? `L${names.size + 1}` : "L");
  });
}

/** The shapes of `fixed` after `lead`, and the options that make them dynamic. Empty if every input is a scalar. */
export function describeStaticInputs(lead: string, fixed: FixedShapes): string[] {
  const inputs = Object.entries(fixed).filter(([, sizes]) => sizes.length > 0),
    names = new Map<number, string>();
  if (inputs.length === 0) return [];
  const shapes = inputs.map(([name, sizes]) => `${quote(name)} is ${formatSizes(sizes)}`);
  // A name goes into a command only if no shell can read anything into it.
  const options = inputs.slice(0, MAX_NAMED).map(([name, sizes]) =>
    `--input ${/^\w[\w./:-]*$/.test(name) ? name : "NAME"}=${suggestDynamicShape(sizes, names)}`
  );
  return [
    `${lead}: ${formatList(truncateList(shapes, MAX_NAMED, ""))}.`,
    `To see which axes can change, give them names, as in ${options.join(" ")}`,
  ];
}

export const formatConstantValues = ({ kind, values }: HardcodedConstant): string =>
  `${kind === "shape" ? "shape " : ""}[${values.join(", ")}]`;

/** Constants that read the same, as those of repeated layers do, share a line. */
function formatConstants(
  constants: readonly HardcodedConstant[],
  describe: (constant: HardcodedConstant) => string,
): string[] {
  const groups = Map.groupBy(constants, (each) => `${formatConstantValues(each)} ${describe(each)}`);
  return alignColumns([...groups].map(([text, [first, ...others]]) => {
    const owner = first!.kind === "shape" ? `${quote(first!.tensor)} at ` : "";
    return [text, owner + formatNode(first!.node) + formatRemainder(others)];
  }));
}

export function formatOverriddenAxes(
  { constants, suspected, free, held, complete }: OverriddenAxes,
): string[] {
  const verdict = [
    `Dynamic axes: ${formatList(free) || "none"}.`,
    ...held.length > 0 ? [`Fixed by the model: ${formatList(held)}.`] : [],
  ].join(" ");
  const describeFixed = ({ symbols, isSilent }: HardcodedConstant): string =>
    `fixes ${formatList(symbols)}${isSilent ? " (*)" : ""}`;
  const describeSuspected = ({ symbols }: HardcodedConstant): string =>
    `may depend on ${formatList(symbols)}`;
  return [
    ...formatSection("Hard-coded constants:", formatConstants(constants, describeFixed), 4 * MAX_NOTES),
    ...constants.some(({ isSilent }) => isSilent)
      ? ["  (*) This node runs at other sizes, but then computes something else."]
      : [],
    ...formatSection("Possibly hard-coded:", formatConstants(suspected, describeSuspected), MAX_NOTES),
    complete
      ? verdict
      : "The search for hard-coded constants was not finished, so the axes may not be dynamic.",
  ];
}

/** A warning, then one line for each constant. */
export function formatHardcodedOutput({ output, declared, actual, constants }: HardcodedOutput): string[] {
  const mismatch = `is declared ${formatSizes(declared)}, but is always ${formatSizes(actual)}`;
  return [
    `Warning: the output ${quote(output)} ${mismatch}.`,
    ...constants.map(({ tensor, values, node }) =>
      `  ${formatNode(node)} reads the hard-coded constant ${quote(tensor)} = ${formatSizes(values)}`
    ),
  ];
}
