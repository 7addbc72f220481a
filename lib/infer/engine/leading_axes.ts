/**
 * Shape functions see `*batch` as one axis. That is right only for a node that treats any number of leading axes
 * alike, which dry runs at several ranks check.
 */

import { LimitError, ShapeError, SymshapeError } from "../../base/mod.ts";
import { and, Dim, ge, getConditionSymbols, printCondition } from "../../dim/mod.ts";
import { isTemporarySymbol } from "../../rule/mod.ts";
import { TensorInfo, VariadicShape } from "../../shape/mod.ts";
import type { ParsedAttributes } from "./attribute_cache.ts";
import type { Driver, Inputs } from "./driver.ts";
import { runBody } from "./run_scoped.ts";

/** The numbers of leading axes to try. The first is the reference, and the last exceeds most ops' maximum rank. */
const LEADING_RANKS = [1, 0, 2, 3, 9];

/** The result of a shape function with each `*name` expanded to the temporary symbols in `axesByName`. */
interface Probe {
  readonly axesByName: ReadonlyMap<string, readonly Dim[]>;
  readonly outputs: readonly TensorInfo[];
  readonly constraints: ReturnType<typeof runBody>["constraints"];
}

/** Undefined if the shape function refuses `rank` leading axes. */
function runProbe(
  driver: Driver,
  attributes: ParsedAttributes,
  inputs: Inputs,
  names: readonly string[],
  rank: number,
): Probe | undefined {
  const axesByName = new Map(
    names.map((name) => [name, Array.from({ length: rank }, () => driver.state.createTemporarySymbol())]),
  );
  const expandedInputs = inputs.map((info) =>
    info?.shape instanceof VariadicShape
      ? info.reshaped(info.shape.expand(axesByName.get(info.shape.leadingName)!))
      : info
  );
  const given = and(...[...axesByName.values()].flat().map((axis) => ge(axis, 1)));
  try {
    const { outputs, constraints } = runBody(driver, [], { dryRun: true, given }, () => {
      const outputs = driver.constraints.node.outputs.map(() => TensorInfo.UNKNOWN);
      driver.callShapeFunction(attributes, expandedInputs, outputs);
      return outputs;
    });
    return { axesByName, outputs, constraints };
  } catch (error) {
    if (error instanceof LimitError || !(error instanceof SymshapeError)) throw error;
  }
}

/**
 * A key of all that `probe` computes apart from the leading axes, which `leadingNames` gives for each output.
 * Undefined if those axes are missing there, or affect anything else.
 */
function computeProbeKey(
  { axesByName, outputs, constraints }: Probe,
  leadingNames: readonly (string | undefined)[],
): string | undefined {
  const axisNames = new Set([...axesByName.values()].flat().map(({ name }) => name));
  let isKept = true;
  const toKey = (symbols: readonly string[], text: string): string => {
    isKept &&= !symbols.some((name) => axisNames.has(name));
    return symbols.some(isTemporarySymbol) ? "?" : text;
  };
  const outputKeys = outputs.map(({ shape: { dims }, values, details }, i) => {
    const leading = axesByName.get(leadingNames[i]!) ?? [];
    isKept &&= !details.contents && !details.variants &&
      leading.every(({ name }, axis) => dims?.[axis]?.name === name);
    return [dims?.slice(leading.length), values].map((items) =>
      items?.map((item) => toKey(item instanceof Dim ? item.symbols : [], String(item)))
    );
  });
  const constraintKeys = constraints.map(({ condition }) =>
    toKey(getConditionSymbols(condition), printCondition(condition))
  );
  return isKept ? JSON.stringify([outputKeys, [...new Set(constraintKeys)].sort()]) : undefined;
}

/**
 * Throws a `ShapeError` if the current node accepts only some numbers of leading axes, and a `LimitError` if its outputs or
 * constraints depend on them in another way than by starting with them.
 */
export function checkLeadingAxes(driver: Driver, attributes: ParsedAttributes, inputs: Inputs): void {
  const variadicShapes = inputs.map((info) => info?.shape).filter((shape) => shape instanceof VariadicShape);
  const names = [...new Set(variadicShapes.map(({ leadingName }) => leadingName))];
  if (names.length === 0) return;
  const probes = LEADING_RANKS.map((rank) => runProbe(driver, attributes, inputs, names, rank));
  // The node's own run reports an error that does not depend on the leading axes.
  if (!probes.some(Boolean)) return;
  const detail = `it cannot keep the leading axes ${names.map((name) => `*${name}`).join(" and ")}`;
  if (probes.includes(undefined)) {
    const rank = LEADING_RANKS[probes.indexOf(undefined)];
    throw new ShapeError(`${detail}, as it fails with ${rank} of them; give the input a fixed rank`, {
      code: "rank-mismatch",
    });
  }
  const { outputs, axesByName } = probes[0]!;
  const leadingNames = outputs.map(({ shape }) =>
    names.find((name) => axesByName.get(name)![0]!.name === shape.at(0)?.name)
  );
  const keys = new Set(probes.map((probe) => computeProbeKey(probe!, leadingNames)));
  if (keys.size > 1 || keys.has(undefined)) throw new LimitError(`${detail}; give the input a fixed rank`);
}

/** `info`, with a `VariadicShape` if its first dimension is one of `variadicNames`. */
export function markLeadingAxes(info: TensorInfo, variadicNames: ReadonlySet<string>): TensorInfo {
  const { shape } = info;
  return shape instanceof VariadicShape || !variadicNames.has(shape.at(0)?.name!)
    ? info
    : info.reshaped(new VariadicShape(shape.dims));
}
