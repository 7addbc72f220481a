/** Finds what an output dimension depends on, by running the shape function with a probe symbol in its inputs. */

import { Dim, ge } from "../../dim/mod.ts";
import type { Node } from "../../graph/mod.ts";
import { isFloat, TensorInfo } from "../../shape/mod.ts";
import { createNodeRunner, type Inputs } from "../shared/rerun.ts";
import {
  type DimIndex,
  getValueSymbols,
  hasTracedElements,
  isSameValue,
  type Value,
} from "./dim_location.ts";

/** No formula or file can give a symbol this name. */
const PROBE = Dim.symbol("(probe)");

/** Whether an output dimension equals the probe, is computed from it, or is independent of it. */
type Dependence = "copies" | "uses" | undefined;

function insertProbe(info: TensorInfo, { kind, index }: DimIndex): TensorInfo {
  const { dtype, shape } = info;
  if (kind === "axis") return new TensorInfo(dtype, shape.map((size, axis) => axis === index ? PROBE : size));
  const element = isFloat(dtype) ? { op: "cast", args: [PROBE], dtype: dtype! } : PROBE;
  return new TensorInfo(dtype, shape, info.values!.with(index, element));
}

/** The elements of a small weight affect no shape, and would make the calls of equal layers differ. */
export const stripWeightElements = (info: TensorInfo): TensorInfo =>
  info.hasValues && isFloat(info.dtype) && !hasTracedElements(info)
    ? new TensorInfo(info.dtype, info.shape)
    : info;

type Reads = readonly { readonly input: number; readonly location: DimIndex }[];

/** Returns a function that gives the outputs of a node with the probe substituted at `reads`. */
export function createProber(): (node: Node, inputs: Inputs, reads: Reads) => readonly TensorInfo[] {
  const run = createNodeRunner([ge(PROBE, 2)]);
  return (node, inputs, reads) => {
    const probed = inputs.map((info) => info && stripWeightElements(info));
    for (const { input, location } of reads) probed[input] = insertProbe(probed[input]!, location);
    return run(node, probed);
  };
}

export function classifyDependence(output: TensorInfo | undefined, { kind, index }: DimIndex): Dependence {
  const value: Value | undefined = kind === "axis" ? output?.shape.at(index) : output?.values?.[index];
  if (value === undefined || !getValueSymbols(value).includes(PROBE.name!)) return undefined;
  return isSameValue(value, PROBE) ? "copies" : "uses";
}
