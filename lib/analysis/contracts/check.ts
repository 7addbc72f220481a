/** Proves that a model runs, and has the expected shapes, for every size in some ranges. */

import { checkOptions, checkRecord, createArgumentError, quote } from "../../base/mod.ts";
import { type Bindings, Dim, eq, ge } from "../../dim/mod.ts";
import { checkInference, type Inference } from "../../infer/mod.ts";
import { PeriodicSet } from "../../solver/mod.ts";
import { getConstraintSystem } from "../shared/constraint_system.ts";
import { findTensorEntry } from "../shared/inference_cache.ts";
import { type NodeReference, toNodeReference } from "../shared/node_reference.ts";
import { getRerunCost } from "../shared/rerun.ts";
import { parseTargets, type Target, type TargetShape } from "../sizes/targets.ts";
import {
  createGoal,
  createUnknownShapeObligation,
  type ModelCase,
  ModelView,
  type Refusal,
  type ReportedDims,
  toReportedDims,
} from "./model_view.ts";
import {
  type CoveredSizes,
  createDomain,
  describeDomain,
  parseRanges,
  type RangeLike,
  resolveSymbolName,
} from "./size_domain.ts";
import { type Obligation, type ProofGap, type Property, Verifier } from "./verify.ts";

/** What `checkContract` is to prove, in addition to that the model runs. */
export interface Contract {
  /** The sizes of symbols. Any other symbol takes every size from 1 up, within the range that the file declares. */
  readonly ranges?: Readonly<Record<string, RangeLike>>;
  /** The shapes that tensors must have, in the inputs' symbols. */
  readonly expect?: Readonly<Record<string, TargetShape>>;
  /** Requires that every tensor's shape is numbers once the symbols of `ranges` have values. */
  readonly static?: boolean;
}

/** How a contract is violated. */
export type Violation =
  | Refusal
  /** `tensor` has the shape `actual`. `node` computes it. */
  | {
    readonly kind: "shape";
    readonly tensor: string;
    readonly node?: NodeReference;
    readonly expected: ReportedDims;
    readonly actual: ReportedDims;
  }
  /** `tensor` is the first whose shape is not numbers; null is an unknown rank. `reason` is that of its symbol. */
  | {
    readonly kind: "symbolic";
    readonly tensor: string;
    readonly node?: NodeReference;
    readonly shape: ReportedDims | null;
    readonly symbol?: string;
    readonly reason?: string;
  };

/** The result of `checkContract`, as plain data. */
export interface ContractResult {
  /** The contract holds for all of `sizes`; it has a counterexample; or neither was shown. */
  readonly status: "proved" | "violated" | "unknown";
  /** The sizes that were checked. */
  readonly sizes: CoveredSizes;
  /** The sizes that were bound. */
  readonly bindings: Bindings;
  /** The expected shapes. */
  readonly expect: Readonly<Record<string, ReportedDims>>;
  /** Whether static shapes were required. */
  readonly static: boolean;
  /** The violating sizes with the least sum. If `gaps` is not empty, smaller ones may exist. */
  readonly counterexample: Bindings | null;
  /** What fails at the counterexample. */
  readonly violation: Violation | null;
  /** What could not be decided. */
  readonly gaps: readonly ProofGap[];
}

function findProducer(inference: Inference, name: string): { node?: NodeReference } {
  const entry = findTensorEntry(inference, name), node = entry?.frame.graph.getProducer(entry.tensor);
  return node ? { node: toNodeReference(node) } : {};
}

/** The first tensor with an unknown rank, or with a symbol that `isAllowed` rejects. */
function findSymbolicTensor(
  inference: Inference,
  isAllowed: (symbol: string) => boolean,
): Violation & { kind: "symbolic" } | undefined {
  for (const { name, info: { shape, details } } of inference.tensors()) {
    const symbol = shape.dims?.flatMap(({ symbols }) => symbols).find((symbol) => !isAllowed(symbol));
    // A sequence or a handle has no shape of its own.
    if (symbol === undefined && (shape.dims || details.contents)) continue;
    const reason = inference.symbols.find((info) => info.name === symbol)?.reason;
    return {
      kind: "symbolic",
      tensor: name,
      ...findProducer(inference, name),
      shape: shape.toJSON(),
      ...symbol && { symbol },
      ...reason && { reason },
    };
  }
}

function parseExpectedShapes(inference: Inference, expect: NonNullable<Contract["expect"]>): Target[] {
  checkRecord("checkContract", "expect", expect, '{ y: "B,T,8" }');
  return parseTargets("checkContract", "expect", expect).map(([tensor, target]) => {
    // This throws for an unknown tensor.
    inference.of(tensor);
    const dims = target.map((size) => {
      const renames = size?.symbols.map((name) => [name, Dim.symbol(resolveSymbolName(inference, name))]);
      return size?.substitute(Object.fromEntries(renames!)).substitute(inference.bindings);
    });
    const symbols = dims.flatMap((size) => size?.symbols ?? []);
    getConstraintSystem(inference).checkSymbols(
      symbols,
      `expect a shape of ${quote(tensor)}`,
      " (? stands for any size)",
    );
    return [tensor, dims];
  });
}

/** The obligations for `tensor` to have the dimensions `expected`. */
function compareShape(model: ModelCase, [tensor, expected]: Target): Obligation[] {
  const { inference } = model;
  // A tensor of a branch does not exist at sizes that select the other branch.
  if (!inference || !findTensorEntry(inference, tensor)) return [];
  const actual = model.getDims(tensor), origin = { tensor, ...findProducer(inference, tensor) };
  if (!actual) return [createUnknownShapeObligation(origin)];
  if (actual.length !== expected.length) return [createGoal(false, origin)];
  return expected.flatMap((size, axis) => {
    if (!size) return [];
    return actual[axis] ? createGoal(eq(actual[axis], size), origin) : createUnknownShapeObligation(origin);
  });
}

function createProperty(view: ModelView, expected: Target[], isStatic: boolean): Property<Violation> {
  const substituteExpected = (values: Bindings): Target[] =>
    expected.map(([tensor, dims]) => [tensor, dims.map((size) => size?.substitute(values))]);
  const findUndetermined = ({ inference }: ModelCase): Violation & { kind: "symbolic" } | undefined => {
    if (!isStatic || !inference) return undefined;
    const system = getConstraintSystem(inference);
    return findSymbolicTensor(inference, (name) => system.isDetermined(ge(Dim.symbol(name), 1)));
  };
  return {
    cost: getRerunCost(view.inference),
    getObligations(fixed) {
      const model = view.getCase(fixed), symbolic = findUndetermined(model);
      const obligations = [
        ...model.assumptions,
        ...model.constraints,
        ...substituteExpected(fixed).flatMap((target) => compareShape(model, target)),
        ...symbolic ? [createUnknownShapeObligation({ tensor: symbolic.tensor })] : [],
        ...model.unchecked,
      ];
      return { premises: [], obligations };
    },
    testPoint(point) {
      const model = view.getCase(point), gaps = model.unchecked.map(({ gap }) => gap);
      if (model.refusal) return { failure: model.refusal };
      const symbolic = findUndetermined(model);
      // Downstream of a node without a shape, a dimension may be static although it is unknown here.
      const lacksShapes = gaps.some(({ cause }) => cause === "unsupported-op" || cause === "shape-function");
      for (const [tensor, dims] of substituteExpected(point)) {
        const failed = compareShape(model, [tensor, dims]).filter(({ condition }) => condition !== true);
        if (failed.some(({ kind }) => kind === "goal")) {
          const shapes = { expected: toReportedDims(dims), actual: toReportedDims(model.getDims(tensor)!) };
          return { failure: { kind: "shape", tensor, ...findProducer(model.inference!, tensor), ...shapes } };
        }
        gaps.push(...failed.map(({ gap }) => gap));
      }
      return symbolic && !lacksShapes ? { failure: symbolic } : { gaps };
    },
  };
}

/**
 * Proves that the model runs and meets `contract` at every size in its ranges, or finds the smallest counterexample.
 * @param inference The result of `infer`, bound or not. Its `assume` option restricts the sizes.
 * @param contract The ranges, the expected shapes, and whether all shapes must be static.
 */
export function checkContract(inference: Inference, contract: Contract = {}): ContractResult {
  checkInference("checkContract", inference);
  checkOptions("checkContract", contract, ["ranges", "expect", "static"]);
  const { ranges = {}, expect = {}, static: isStatic = false } = contract;
  if (typeof isStatic !== "boolean") {
    throw createArgumentError("checkContract", "static", "a boolean", isStatic);
  }
  const { symbols, domain: assumed } = getConstraintSystem(inference), { bindings, graph } = inference;
  const sizeRanges = parseRanges("checkContract", ranges), expected = parseExpectedShapes(inference, expect);
  const defaults = symbols.map((name) => {
    const { min = 0, max = Infinity } = graph.graph.declaredRanges.get(name) ?? {};
    return [name, assumed.getSet(name).and(PeriodicSet.between(min, max))] as const;
  });
  const view = new ModelView(inference, Object.fromEntries(symbols.map((name) => [name, Dim.symbol(name)])));
  const domain = createDomain([view], new Map(defaults), sizeRanges);
  const summary = {
    sizes: describeDomain(domain),
    bindings,
    expect: Object.fromEntries(expected.map(([tensor, dims]) => [tensor, toReportedDims(dims)])),
    static: isStatic,
  };

  const unranged = symbols.filter((name) => !sizeRanges.some(([key]) => view.findSymbol(key)!.name === name));
  const symbolic = isStatic && unranged.length > 0 &&
    findSymbolicTensor(inference, (name) => !unranged.includes(name));
  if (symbolic && symbolic.symbol) {
    return { status: "violated", ...summary, counterexample: {}, violation: symbolic, gaps: [] };
  }

  const { counterexample, gaps } = new Verifier(createProperty(view, expected, isStatic)).run(domain);
  return {
    status: counterexample ? "violated" : gaps.length > 0 ? "unknown" : "proved",
    ...summary,
    counterexample: counterexample?.point ?? null,
    violation: counterexample?.failure ?? null,
    gaps,
  };
}
