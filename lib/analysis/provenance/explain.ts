/** Why a tensor has its shape. */

import { Dim } from "../../dim/mod.ts";
import { getConsumedTensors, type Node, type Tensor, type TensorRef } from "../../graph/mod.ts";
import type { Frame, Inference } from "../../infer/mod.ts";
import { findTensorEntry, getSymbolsByName } from "../shared/inference_cache.ts";
import { type NodeReference, toNodeReference } from "../shared/node_reference.ts";
import { type DimLocation, formatValue, getValueSymbols, type Value } from "./dim_location.ts";
import { getTracer, type Tracer } from "./tracer.ts";

const MAX_DEPTH = 500;

/** The location at which a dimension first appears. */
export interface Step {
  /** The size, as a person would write it. */
  readonly size: string;
  /** The tensor that holds it. */
  readonly tensor: string;
  /** Whether it is an axis of that tensor or, in arithmetic on shapes, an element. */
  readonly kind: "axis" | "element";
  /** Which one. */
  readonly index: number;
  /** What the tensor is: one of the graph's inputs, a weight or other constant, or a node's output. */
  readonly origin: "input" | "constant" | "node";
  /** That node. */
  readonly node?: NodeReference;
  /** The indices of the earlier steps that it is computed from. Constants are omitted. */
  readonly from: readonly number[];
  /** Why it has no formula, if it has none. */
  readonly reason?: string;
  /** If it has no formula: its upper bound, if it has one. */
  readonly max?: string;
  /** If it has no formula: the graph's inputs whose elements reach its node. */
  readonly dataInputs?: readonly string[];
}

/** How a tensor got its shape, as plain data. */
export interface Explanation {
  /** The tensor's name. */
  readonly tensor: string;
  /** Each of its axes; null if its rank is unknown. */
  readonly axes:
    | readonly {
      /** Which axis. */
      readonly axis: number;
      /** Its size, as a person would write it. */
      readonly size: string;
      /** From the inputs on, only the steps that change it. The last gives the size. */
      readonly steps: readonly Step[];
    }[]
    | null;
  /** The abbreviation that was asked for, such as `D1`. `axes` then has only the axis that contains it. */
  readonly abbreviation?: string;
  /** False if the tracing reached its limit: early steps are then missing, or equal sizes may be mixed up. */
  readonly complete: boolean;
  /** For an unknown rank: the first node on the way to it whose output has one. */
  readonly lostAt?: NodeReference;
}

/** The origins that a dimension derives from. */
interface Trace {
  /** The operands of each origin, in dependency order. */
  readonly operands: ReadonlyMap<DimLocation, readonly DimLocation[]>;
  /** Whether the earliest are missing. */
  readonly isTruncated: boolean;
}

export function traceOrigins(tracer: Tracer, location: DimLocation): Trace {
  const traced = new Map<DimLocation, readonly DimLocation[]>();
  const pending: [DimLocation, number][] = [[tracer.getOrigin(location), 1]];
  const sources = new Map<Value, DimLocation>();
  let isTruncated = false;
  while (pending.length > 0) {
    const [next, depth] = pending.at(-1)!,
      all = getOperandOrigins(tracer, next, sources),
      operands = depth < MAX_DEPTH ? all : [];
    isTruncated ||= operands.length < all.length;
    const waiting = operands.filter((operand) => !traced.has(operand));
    if (waiting.length > 0) {
      pending.push(...waiting.reverse().map((operand): [DimLocation, number] => [operand, depth + 1]));
      continue;
    }
    pending.pop();
    traced.getOrInsert(next, operands);
  }
  return { operands: traced, isTruncated };
}

/** The step at the origin `location`, which is computed from the steps at the indices `from`. */
export function createStep(inference: Inference, location: DimLocation, from: readonly number[]): Step {
  const tracer = getTracer(inference), { node } = tracer.getDerivation(location);
  const { tensor, frame, kind, index, value } = location;
  const { reason, max } = value instanceof Dim && getSymbolsByName(inference).get(value.name ?? "") || {};
  return {
    size: formatValue(value),
    tensor: tensor.name,
    kind,
    index,
    origin: tracer.isConstant(location) ? "constant" : node ? "node" : "input",
    ...node && { node: toNodeReference(node) },
    from,
    ...reason && { reason },
    ...reason && max && { max: formatValue(max) },
    ...reason && node && !frame.parent && { dataInputs: findDataInputs(tracer, node, frame) },
  };
}

/** The steps that derive the dimension at `location`, in dependency order. `isTruncated` if the earliest are missing. */
export function traceSteps(
  inference: Inference,
  location: DimLocation,
): { steps: Step[]; isTruncated: boolean } {
  const { operands, isTruncated } = traceOrigins(getTracer(inference), location);
  const indices = new Map(operands.keys().map((origin, index) => [origin, index]));
  const steps = [...operands].map(([origin, from]) =>
    createStep(inference, origin, from.map((operand) => indices.get(operand)!))
  );
  return { steps, isTruncated };
}

/** The inputs upstream of `node`, except through tensors whose elements are known, as those of a shape are. */
function findDataInputs(tracer: Tracer, node: Node, frame: Frame): string[] {
  const nodes = new Set([node]), reached = new Set<Tensor>();
  for (const consumer of nodes) {
    for (const tensor of getConsumedTensors(consumer)) {
      if (!tensor || reached.has(tensor)) continue;
      const info = tracer.getInfo(tensor, frame), producer = frame.graph.getProducer(tensor);
      if (info.hasValues && info.values?.every((value) => value !== undefined)) continue;
      reached.add(tensor);
      if (producer) nodes.add(producer);
    }
  }
  return frame.graph.inputs.filter((input) => reached.has(input)).map(({ name }) => name);
}

/** The origins of the operands of `location`. Inputs that share a symbol are represented by the first in `sources`. */
function getOperandOrigins(
  tracer: Tracer,
  location: DimLocation,
  sources: Map<Value, DimLocation>,
): DimLocation[] {
  const all = tracer.getDerivation(location).operands.map((operand) => tracer.getOrigin(operand));
  const symbols = getValueSymbols(location.value);
  const shown = all.filter(({ value }) => getValueSymbols(value).some((name) => symbols.includes(name)));
  // A formula shows its own numbers, and an operand that cancels out of it explains nothing.
  const origins = (shown.length > 0 ? shown : all.filter((origin) => !tracer.isConstant(origin)))
    .map((origin) => {
      if (getValueSymbols(origin.value).length === 0 || tracer.getDerivation(origin).node) return origin;
      return sources.getOrInsert(origin.value, origin);
    });
  return [...new Set(origins)];
}

/** The first node on the way to a tensor whose output has an unknown rank. */
function findUnknownRankOrigin(tracer: Tracer, tensor: Tensor, frame: Frame): Node | undefined {
  let earliest: Node | undefined;
  for (let node = frame.graph.getProducer(tensor); node;) {
    earliest = node;
    const unknown = node.inputs.find((input) => input && !tracer.getInfo(input, frame).shape.dims);
    node = unknown && frame.graph.getProducer(unknown);
  }
  return earliest;
}

/** Traces each axis of a tensor back to the inputs. */
export function explain(inference: Inference, tensor: TensorRef): Explanation {
  const { dims } = inference.of(tensor),
    tracer = getTracer(inference),
    entry = findTensorEntry(inference, tensor)!;
  if (!dims) {
    const lostAt = findUnknownRankOrigin(tracer, entry.tensor, entry.frame);
    return {
      tensor: entry.name,
      axes: null,
      complete: true,
      ...lostAt && { lostAt: toNodeReference(lostAt) },
    };
  }
  const locations = tracer.getLocations(entry.tensor, entry.frame).slice(0, dims.length);
  const traces = locations.map((location) => traceSteps(inference, location));
  const axes = traces.map(({ steps }, axis) => ({ axis, size: formatValue(dims[axis]!), steps }));
  return { tensor: entry.name, axes, complete: tracer.isComplete && !traces.some((x) => x.isTruncated) };
}
