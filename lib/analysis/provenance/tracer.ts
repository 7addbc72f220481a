/** Traces dimensions upstream, for any op: it compares values, and probes shape functions where that is ambiguous. */

import { memoizeUnbounded } from "../../base/mod.ts";
import { Dim } from "../../dim/mod.ts";
import { getConsumedTensors, type Node, type Tensor } from "../../graph/mod.ts";
import type { Frame, Inference } from "../../infer/mod.ts";
import type { TensorInfo } from "../../shape/mod.ts";
import { exceedsProofLimit } from "../../solver/mod.ts";
import { getCalledFrame } from "../shared/bodies.ts";
import { memoizePerInference } from "../shared/inference_cache.ts";
import { createCallCache, hasSubgraph } from "../shared/rerun.ts";
import { classifyDependence, createProber, stripWeightElements } from "./dependency_probe.ts";
import {
  type DimIndex,
  type DimLocation,
  getValueIndices,
  getValueSymbols,
  isOne,
  isSameValue,
} from "./dim_location.ts";

/** A node with more input locations than this is not probed. */
const MAX_PROBED = 64;
const MAX_PROBES = 20_000;

/** What a value is a copy of, or else is computed from. */
interface Sources<T> {
  readonly copied?: T;
  readonly operands: readonly T[];
}

/** How the value at a location was derived. */
interface Derivation extends Sources<DimLocation> {
  /** Undefined for an input or a constant. */
  readonly node: Node | undefined;
}

interface TracedLocation extends DimLocation {
  derivation?: Derivation;
  origin?: DimLocation;
}

interface Read {
  readonly location: DimLocation;
  /** Which of the node's reads it is in; -1 for an axis of a graph input that the node does not read. */
  readonly input: number;
  /** Its index among the locations of that tensor. */
  readonly offset: number;
  probed?: readonly TensorInfo[];
}

/** Shared by the nodes that have the same op, attributes, inputs and outputs, so that only the first is analyzed. */
interface Call {
  /** Those of the first node. */
  readonly reads: readonly Read[];
  /** For each output, by the kind and index of a location. */
  readonly sources: readonly Record<DimIndex["kind"], Sources<Read>[]>[];
}

const NONE: readonly never[] = [];

/** Locations are interned, so that they can be map keys. */
export class Tracer {
  readonly #inference: Inference;
  readonly #root: Frame;
  /** For each frame, by tensor id. */
  readonly #getFrameLocations = memoizeUnbounded(({ infos }: Frame) =>
    new Array<readonly DimLocation[]>(infos.length)
  );
  readonly #getFrameCalls = memoizeUnbounded((_: Frame) => new Map<Node, Call>());
  readonly #getSharedCall = createCallCache<Call>();
  readonly #probeNode = createProber();
  #probes = 0;
  #inputAxes: ReadonlyMap<string | undefined, DimLocation[]> | undefined;

  constructor(inference: Inference) {
    this.#inference = inference;
    this.#root = inference.frames[0]!;
  }

  /** False once the probe limit is exceeded: equal dimensions may then be confused. */
  get isComplete(): boolean {
    return this.#probes <= MAX_PROBES;
  }

  /** The last run of the graph that holds a node. */
  getFrame(node: Node): Frame | undefined {
    const home = node.outputs.find(Boolean)?.graph;
    return this.#inference.frames.findLast(({ graph }) => graph.graph === home);
  }

  getInfo(tensor: Tensor, frame: Frame = this.#root): TensorInfo {
    return this.#inference.info(tensor, frame);
  }

  /** A tensor's axes, then its elements. */
  getLocations(tensor: Tensor, from: Frame = this.#root): readonly DimLocation[] {
    let frame = from;
    while (frame.parent && frame.graph.graph !== tensor.graph) frame = frame.parent;
    if (frame.graph.graph !== tensor.graph) return [];
    return this.#getFrameLocations(frame)[tensor.id] ??= getValueIndices(this.getInfo(tensor, frame))
      .map(({ kind, index, value }): TracedLocation => (
        { kind, index, value, tensor, frame, derivation: undefined, origin: undefined }
      ));
  }

  getDerivation(location: TracedLocation): Derivation {
    return location.derivation ??= this.#derive(location);
  }

  /** The first location with this value, upstream of the nodes that only copy it. */
  getOrigin(location: TracedLocation): DimLocation {
    let last = location;
    for (let next; !last.origin && (next = this.getDerivation(last).copied);) last = next;
    const origin = last.origin ??= last;
    for (let each = location; !each.origin; each = this.getDerivation(each).copied!) each.origin = origin;
    return origin;
  }

  /** Whether a location is in a weight or another constant, rather than computed from an input. */
  isConstant(location: DimLocation): boolean {
    const { node } = this.getDerivation(location);
    if (!node) return !location.frame.graph.inputs.includes(location.tensor);
    // A variable's value is a weight too.
    return getConsumedTensors(node).every((read) =>
      read && this.getInfo(read, location.frame).dtype === "resource"
    );
  }

  #derive(location: DimLocation): Derivation {
    const { tensor, frame, kind, index } = location, node = frame.graph.getProducer(tensor);
    const across = this.#followCall(location, node);
    if (across || !node) return { node, copied: across, operands: NONE };
    const call = this.#getCall(node, frame), consumed = getConsumedTensors(node);
    const sources = call.sources[node.outputs.indexOf(tensor)]![kind];
    const { copied, operands } = sources[index] ??= this.#findSources(location, node, call.reads);
    const locate = ({ location, input, offset }: Read): DimLocation =>
      input < 0 ? location : this.getLocations(consumed[input]!, frame)[offset]!;
    return { node, copied: copied && locate(copied), operands: operands.map(locate) };
  }

  #findSources(location: DimLocation, node: Node, reads: readonly Read[]): Sources<Read> {
    const { tensor, frame, value } = location, symbols = getValueSymbols(value);
    const equal = reads.filter((read) => isSameValue(read.location.value, value));
    const aligned = equal.filter((read) => this.#isAligned(read.location, location));
    const deriveCopy = (copied: Read | undefined): Sources<Read> => ({ copied, operands: NONE });
    const { shape } = this.getInfo(tensor, frame);
    const hasShape = (input: Tensor | undefined): boolean =>
      !input || this.getInfo(input, frame).shape.structurallyEquals(shape);
    const isElementwise = Object.keys(node.op.attrs).length === 0 && node.inputs.every(hasShape);
    // If the value occurs at other locations too, the shape may be unchanged by coincidence.
    const keepsShape = location.kind === "axis" && aligned[0]?.input === 0 && (isElementwise ||
      aligned.length === equal.length && hasShape(node.inputs[0]) && !reads.some(givesSize));
    if (keepsShape) return deriveCopy(aligned[0]);
    // Equal formulas are rarely a coincidence, unlike equal numbers.
    if (symbols.length > 0 && equal.length === 1) return deriveCopy(equal[0]);

    const output = node.outputs.indexOf(tensor), infos = node.inputs.map((x) => x && this.getInfo(x, frame));
    const probed = this.isComplete && canProbe(node, reads) ? reads.filter(isWorthProbing) : [];
    const getDependence = (read: Read): unknown =>
      classifyDependence(
        (read.probed ??= (this.#probes++, this.#probeNode(node, infos, [read])))[output],
        location,
      );
    const copied = equal.find((read) => probed.includes(read) && getDependence(read) === "copies");
    if (copied) return deriveCopy(copied);
    const used = probed.filter(getDependence), unchanged = equal.find((read) => used.includes(read));
    if (unchanged) return deriveCopy(unchanged);
    // A size that two operands must agree on, as a filter and its bias do, changes only with both.
    const agreeing = equal.filter(({ input, location }, i) =>
      input > 0 && location.kind === "axis" && input !== equal[i - 1]?.input
    );
    if (used.length === 0 && probed.length > 0 && agreeing.length > 1) {
      if (classifyDependence(this.#probeNode(node, infos, agreeing)[output], location) === "copies") {
        return deriveCopy(agreeing[0]);
      }
    }
    // A 1 that is unchanged by probing the input's 1 originates at the node, as an axis that Unsqueeze inserts does.
    const isInserted = isOne(location) && location.kind === "axis" &&
      aligned[0]?.probed?.[output]?.shape.at(location.index)?.value === 1;
    if (used.length === 0 && equal.length > 0 && !isInserted && (symbols.length > 0 || aligned.length > 0)) {
      return deriveCopy(aligned[0] ?? equal[0]);
    }
    if (used.length === 0 && symbols.length === 0 && equal.length === 1 && !isOne(location)) {
      return deriveCopy(equal[0]);
    }

    const explained = new Set(used.flatMap((read) => getValueSymbols(read.location.value)));
    const accountsForMore = (read: Read): boolean =>
      getValueSymbols(read.location.value).some((name) => symbols.includes(name) && !explained.has(name));
    const operands = reads.filter((read) => used.includes(read) || accountsForMore(read));
    // Dimensions that passed through a list or a loop are in none of the node's inputs.
    const unseen = symbols.filter((name) =>
      !operands.some((read) => getValueSymbols(read.location.value).includes(name))
    )
      .flatMap((name) => this.#getInputAxis(name) ?? [])
      .map((axis): Read => ({ location: axis, input: -1, offset: axis.index }));
    const isCopy = operands.length === 0 && unseen.length === 1 &&
      isSameValue(unseen[0]!.location.value, value);
    return isCopy ? deriveCopy(unseen[0]) : { operands: [...operands, ...unseen] };
  }

  /** For a function's input, the caller's; for a call's output, the function's. */
  #followCall(
    { tensor, frame, kind, index, value }: DimLocation,
    node: Node | undefined,
  ): DimLocation | undefined {
    const there = node ? getCalledFrame(this.#inference, node, frame) : frame.caller && frame.parent;
    const other = node
      ? there?.graph.outputs[node.outputs.indexOf(tensor)]
      : frame.caller?.inputs.at(getIndexFromEnd(frame.graph.inputs, tensor));
    return other && this.getLocations(other, there)
      .find((location) =>
        location.kind === kind && location.index === index && isSameValue(location.value, value)
      );
  }

  #getInputAxis(symbol: string): DimLocation | undefined {
    this.#inputAxes ??= Map.groupBy(
      this.#root.graph.inputs.flatMap((input) => this.getLocations(input)),
      ({ value }) => value instanceof Dim ? value.name : undefined,
    );
    return this.#inputAxes.get(symbol)?.[0];
  }

  /** Whether both are the same axis, counted from the end as broadcasting does, or the same element. */
  #isAligned(a: DimLocation, b: DimLocation): boolean {
    const getAlignedIndex = ({ kind, index, tensor, frame }: DimLocation): number =>
      kind === "axis" ? index - this.getInfo(tensor, frame).shape.rank! : index;
    return a.kind === b.kind && getAlignedIndex(a) === getAlignedIndex(b);
  }

  #getCall(node: Node, frame: Frame): Call {
    return this.#getFrameCalls(frame).getOrInsertComputed(node, () => {
      const consumed = getConsumedTensors(node);
      const infos = consumed.concat(node.outputs).map((x) =>
        x && stripWeightElements(this.getInfo(x, frame))
      );
      return this.#getSharedCall(node, infos, () => ({
        reads: consumed.flatMap((tensor, input) =>
          tensor
            ? this.getLocations(tensor, frame).map((location, offset) => ({ location, input, offset }))
            : []
        ),
        sources: node.outputs.map(() => ({ axis: [], element: [] })),
      }));
    });
  }
}

/** The negative index of `tensor`, since a branch's inputs are the last of its node's. Infinity if it is absent. */
const getIndexFromEnd = (tensors: readonly Tensor[], tensor: Tensor): number =>
  tensors.includes(tensor) ? tensors.indexOf(tensor) - tensors.length : Infinity;

/** A probe must be fast, so it runs no subgraph and no shape function on complex formulas. */
const canProbe = (node: Node, reads: readonly Read[]): boolean =>
  reads.length <= MAX_PROBED && !hasSubgraph(node) &&
  !exceedsProofLimit(...reads.flatMap(({ location: { value } }) => value instanceof Dim ? value : []));

const givesSize = ({ input, location }: Read): boolean =>
  input > 0 && location.kind === "element" && location.value instanceof Dim;

/** An element such as -1 or 0 is a sentinel value, which a symbol cannot replace. */
const isWorthProbing = ({ location: { kind, value } }: { location: DimIndex }): boolean =>
  kind === "axis" || !(value instanceof Dim && value.isConstant && value.constantTerm <= 0n);

export const getTracer: (inference: Inference) => Tracer = memoizePerInference((inference) =>
  new Tracer(inference)
);
