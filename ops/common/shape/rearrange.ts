/** The patterns of einops's `rearrange`. */

import {
  counts,
  defineOp,
  type Dim,
  type InferenceContext,
  InputError,
  quote,
  string,
  strings,
} from "../../../lib/rule/mod.ts";
import { multiplyDims } from "../dim_math/element_count.ts";

export const ELLIPSIS = "...";
const isAxisName = (name: string): boolean => /^\p{L}([\p{L}\p{N}_]*[\p{L}\p{N}])?$/u.test(name);

/** The named axes that form one axis of a tensor, or an ellipsis outside parentheses. */
type AxisGroup = readonly string[] | typeof ELLIPSIS;

function failPattern(pattern: string, detail: string): never {
  throw new InputError(detail, { context: `Cannot read the pattern ${quote(pattern)}` });
}

function parseSide(side: string, pattern: string): AxisGroup[] {
  return [...side.replaceAll("…", ELLIPSIS).matchAll(/\(([^()]*)\)|[^\s()]+|[()]/g)].map(([token, inner]) => {
    if (token === ELLIPSIS) return ELLIPSIS;
    if (token === "(" || token === ")") failPattern(pattern, "its parentheses are nested or do not match");
    const names = (inner ?? token).split(/\s+/).filter((name) => name !== "" && name !== "1");
    const invalidName = names.find((name) => name !== ELLIPSIS && !isAxisName(name));
    if (invalidName) failPattern(pattern, `an axis must be a name, 1 or "...", got ${quote(invalidName)}`);
    return names;
  });
}

export function parsePattern(pattern: string): Record<"input" | "output", AxisGroup[]> {
  const sides = pattern.split("->").map((side) => parseSide(side, pattern));
  if (sides.length !== 2) failPattern(pattern, 'it must have exactly one "->"');
  const [input, output] = sides as [AxisGroup[], AxisGroup[]];
  for (const [names, otherNames] of [[input.flat(), output.flat()], [output.flat(), input.flat()]] as const) {
    names.forEach((name, index) => {
      if (names.indexOf(name) !== index) failPattern(pattern, `axis ${quote(name)} occurs twice on one side`);
      if (!otherNames.includes(name)) failPattern(pattern, `axis ${quote(name)} occurs on only one side`);
    });
  }
  if (input.some((group) => group !== ELLIPSIS && group.includes(ELLIPSIS))) {
    failPattern(pattern, '"..." cannot be in parentheses on the input side');
  }
  return { input, output };
}

/** Adds the dimension of each of `names` to `axes`, from `size`, their product on input axis `axis`. */
function solveGroup(
  c: InferenceContext,
  names: readonly string[],
  size: Dim,
  axis: number,
  axes: Map<string, readonly Dim[]>,
): void {
  const unknownName = names.find((name) => !axes.has(name)), label = `(${names.join(" ")})`;
  const product = c.numElements(names.flatMap((name) => axes.get(name) ?? []));
  if (unknownName === undefined) c.merge(product, size, `input axis ${axis} must equal ${label}`, { axis });
  else axes.set(unknownName, [c.divide(size, product, `input axis ${axis} must split into ${label}`)]);
}

/** Sets output 0 to input 0 rearranged by `pattern`. `sizes` has the dimensions of the axes that the input does not determine. */
export function rearrange(c: InferenceContext, pattern: string, sizes: ReadonlyMap<string, Dim>): void {
  const { input, output } = parsePattern(pattern), ellipsisIndex = input.indexOf(ELLIPSIS);
  const { dims } = ellipsisIndex < 0
    ? c.withRank(c.input(0), input.length)
    : c.withRankAtLeast(c.input(0), input.length - 1);
  if (!dims) return c.setOutput(0, c.unknownShape());
  const axes = new Map<string, readonly Dim[]>(sizes.entries().map(([name, size]) => [name, [size]]));
  const ellipsisRank = dims.length - input.length + 1;
  input.forEach((group, index) => {
    const axis = index > ellipsisIndex ? index + ellipsisRank - 1 : index;
    if (group === ELLIPSIS) axes.set(ELLIPSIS, dims.slice(axis, axis + ellipsisRank));
    else solveGroup(c, group, dims[axis]!, axis, axes);
  });
  const getDims = (name: string): readonly Dim[] => axes.get(name)!;
  c.setOutput(
    0,
    output.flatMap((group) => group === ELLIPSIS ? getDims(group) : multiplyDims(c, group.flatMap(getDims))),
  );
}

/** The op of `layers`. It keeps each axis's formula, where a Reshape would have to recover it. */
export const Rearrange = defineOp({
  name: "Rearrange",
  attrs: { pattern: string(), axes: strings([]), sizes: counts([]) },
  infer: (c, { pattern, axes, sizes }) =>
    rearrange(c, pattern, new Map(axes.map((name, i) => [name, sizes[i]!]))),
});
