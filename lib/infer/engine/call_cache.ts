/** Memoizes shape functions within one run: repeated layers make the same calls, and record the same constraints. */

import { type AssumptionSet, Dim, mixHash } from "../../dim/mod.ts";
import type { TensorInfo } from "../../shape/mod.ts";
import type { ParsedAttributes } from "./attribute_cache.ts";
import type { Driver, Inputs } from "./driver.ts";
import type { InferenceEvent } from "./results.ts";
import type { Scope, ScopedConstraint } from "./scope_stack.ts";

/** A cache with this many calls is emptied, which bounds its memory. */
const CAPACITY = 8192;
/** The number of leading elements of an input that the hash covers. */
const HASHED_ELEMENT_COUNT = 8;

/** A finished call of a shape function: all that it depends on, then all that it did. */
interface Call {
  readonly attributes: ParsedAttributes;
  readonly opset: number;
  /** Undefined if it used neither the scope nor its facts. */
  readonly scope: Scope | undefined;
  readonly factsState: AssumptionSet["state"];
  readonly hasUnknownSymbols: boolean;
  readonly inputs: Inputs;
  /** A number is the index of an input that was returned unchanged, and so keeps its `valueId`. */
  readonly outputs: readonly (TensorInfo | number)[];
  readonly events: readonly InferenceEvent[];
  readonly scopedConstraints: readonly ScopedConstraint[];
}

const NONE: readonly never[] = [];

/** A new call evicts the one with the same hash, which is usually the same call under fewer facts. */
export class CallCache {
  readonly #callsByHash = new Map<number, Call>();
  readonly #driver: Driver;

  constructor(driver: Driver) {
    this.#driver = driver;
  }

  /** Sets the `outputs` of the current node, whose shape function must be pure, from an equal call if there is one. */
  runOrReplay(attributes: ParsedAttributes, inputs: Inputs, outputs: TensorInfo[]): void {
    const hash = hashCall(attributes, inputs), call = this.#callsByHash.get(hash);
    if (call?.attributes === attributes && this.#matchesCall(call, inputs, outputs.length)) {
      return this.#replayCall(call, inputs, outputs);
    }
    const recorded = this.#recordCall(attributes, inputs, outputs);
    if (!recorded) return;
    if (this.#callsByHash.size >= CAPACITY) this.#callsByHash.clear();
    this.#callsByHash.set(hash, recorded);
  }

  #matchesCall(call: Call, inputs: Inputs, outputCount: number): boolean {
    const scope = this.#driver.scopes.current, { node, hasUnknownSymbols } = this.#driver.constraints;
    if (
      call.scope && (call.scope !== scope || call.factsState !== scope.facts.state) ||
      call.opset !== node.opset ||
      call.hasUnknownSymbols !== hasUnknownSymbols || call.inputs.length !== inputs.length ||
      call.outputs.length !== outputCount
    ) return false;
    for (let i = 0; i < inputs.length; i++) if (!matchesInput(call.inputs[i], inputs[i])) return false;
    return true;
  }

  #replayCall(call: Call, inputs: Inputs, outputs: TensorInfo[]): void {
    for (let i = 0; i < outputs.length; i++) {
      const output = call.outputs[i]!;
      // Equal signatures do not imply equal elements, so a computed output needs its own `valueId`.
      outputs[i] = typeof output === "number" ? inputs[output]! : output.copy();
    }
    if (call.events === NONE && call.scopedConstraints === NONE) return;
    const { constraints } = this.#driver, { node } = constraints;
    for (const { kind, value } of call.events) {
      constraints.log(kind, kind === "fact" ? value : { ...value, node } as typeof value);
    }
    for (const constraint of call.scopedConstraints) call.scope!.constraints.push({ ...constraint, node });
  }

  /** Runs the shape function. Returns the call unless it has an effect that `#replayCall` cannot repeat. */
  #recordCall(attributes: ParsedAttributes, inputs: Inputs, outputs: TensorInfo[]): Call | undefined {
    const { scopes, state, constraints: { events, node, hasUnknownSymbols } } = this.#driver;
    const scope = scopes.current, factsState = scope.facts.state, { accessCount } = state;
    const eventCount = events.length, constraintCount = scope.constraints.length, { readCount } = scopes;
    this.#driver.callShapeFunction(attributes, inputs, outputs);
    if (state.accessCount !== accessCount || scope.facts.state !== factsState) return undefined;
    if (inputs.some(hasNestedInfos)) return undefined;

    const recordedOutputs = new Array<TensorInfo | number>(outputs.length);
    for (let i = 0; i < outputs.length; i++) {
      const output = outputs[i]!, index = inputs.indexOf(output);
      const isReplayable = index < 0
        ? !output.hasUnreadValues && !hasNestedInfos(output) && outputs.indexOf(output) === i
        : !inputs.includes(output, index + 1);
      if (!isReplayable) return undefined;
      recordedOutputs[i] = index < 0 ? output : index;
    }
    const newEvents = sliceFrom(events, eventCount);
    if (!newEvents.every(isReplayableEvent)) return undefined;
    return {
      attributes,
      opset: node.opset,
      scope: scopes.readCount === readCount ? undefined : scope,
      factsState,
      hasUnknownSymbols,
      inputs,
      outputs: recordedOutputs,
      events: newEvents,
      scopedConstraints: sliceFrom(scope.constraints, constraintCount),
    };
  }
}

const sliceFrom = <T>(items: readonly T[], start: number): readonly T[] =>
  items.length > start ? items.slice(start) : NONE;

const isReplayableEvent = ({ kind }: InferenceEvent): boolean =>
  kind === "constraint" || kind === "fact" || kind === "assumption" || kind === "limit";

/** Nested infos have value ids too, which a replay would share between nodes. */
const hasNestedInfos = (info: TensorInfo | undefined): boolean =>
  info !== undefined && (info.details.contents ?? info.details.variants) !== undefined;

function hashCall(attributes: ParsedAttributes, inputs: Inputs): number {
  let hash = mixHash(1, attributes.id);
  for (let i = 0; i < inputs.length; i++) {
    const info = inputs[i], values = info?.hasUnreadValues ? undefined : info?.values;
    hash = mixHash(hash + (info?.dtype?.length ?? 0), info?.shape.hash ?? 0);
    for (let index = 0; values && index < values.length && index < HASHED_ELEMENT_COUNT; index++) {
      const element = values[index];
      hash = mixHash(hash, element instanceof Dim ? element.hash : typeof element === "number" ? element : 0);
    }
  }
  return hash;
}

/** Whether a shape function that ran on `recorded` does the same on `actual`. */
function matchesInput(recorded: TensorInfo | undefined, actual: TensorInfo | undefined): boolean {
  if (recorded === actual) return true;
  if (!recorded || !actual || recorded.shape !== actual.shape) return false;
  // Elements that are still unread, such as a bias's, did not affect the call.
  return recorded.hasUnreadValues
    ? actual.hasUnreadValues && recorded.hasSameTypeAndDetails(actual)
    : recorded.structurallyEquals(actual);
}
