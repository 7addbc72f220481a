/** What one model requires and computes, in the symbols of a contract's domain. */

import { mapValues, unlessUndefined } from "../../base/mod.ts";
import { type Bindings, type Condition, Dim, ge, not, or, printCondition } from "../../dim/mod.ts";
import type { Node, TensorRef } from "../../graph/mod.ts";
import { BindingError, type Diagnostic, type Inference } from "../../infer/mod.ts";
import { type Shape, VariadicShape } from "../../shape/mod.ts";
import { substituteInCondition } from "../../solver/mod.ts";
import { getConstraintSystem } from "../shared/constraint_system.ts";
import { type NodeReference, toNodeReference } from "../shared/node_reference.ts";
import { listOpenConstraints } from "../sizes/unchecked.ts";
import { resolveSymbolName, toRangeCondition } from "./size_domain.ts";
import type { Obligation, ProofGap } from "./verify.ts";

/** Numbers and formulas; null for any dimension, or for one that is unknown. */
export type ReportedDims = readonly (number | string | null)[];

export const toReportedDims = (dims: readonly (Dim | undefined)[]): ReportedDims =>
  dims.map((size) => size?.toJSON() ?? null);

/** Why a model refuses some sizes. */
export type Refusal =
  /** A node cannot run. `formula` is its constraint, if it has one. */
  | {
    readonly kind: "node";
    readonly node?: NodeReference;
    readonly reason: string;
    readonly formula?: string;
  }
  /** The file declares a range for `symbol`, and its runtime refuses other sizes. */
  | {
    readonly kind: "declared-range";
    readonly symbol: string;
    readonly min: number;
    readonly max: number | null;
  }
  /** The dimension does not match the input's shape, which has `expected` on that axis. */
  | {
    readonly kind: "input";
    readonly input: string;
    readonly axis: number;
    readonly expected: number | string;
  };

/** A condition of the model's interface, on the domain's symbols. */
export interface InterfaceConstraint {
  readonly condition: Condition;
  readonly refusal: Refusal;
}

/** A model with some of the domain's symbols fixed. */
export interface ModelCase {
  /** Undefined if there is a refusal. */
  readonly inference?: Inference;
  /** Why the model refuses every size of the case that satisfies `assumptions`. */
  readonly refusal?: Refusal;
  /** Where `assumptions` hold, these are necessary for the model to run; with `unchecked`, they are sufficient. */
  readonly constraints: readonly Obligation[];
  readonly assumptions: readonly Obligation[];
  readonly unchecked: readonly Obligation[];
  /** A tensor's dimensions; undefined for a rank or a dimension that the input sizes do not decide. */
  getDims(tensor: TensorRef): readonly (Dim | undefined)[] | undefined;
}

/** Whether `shape` has a known rank, which a leading `*batch` does not give. */
export const hasFixedRank = (shape: Shape): boolean => !!shape.dims && !(shape instanceof VariadicShape);

/** A goal for which only the solver's limits can leave a gap. */
export const createGoal = (condition: Condition, origin: Omit<ProofGap, "cause"> = {}): Obligation => ({
  condition,
  kind: "goal",
  gap: { cause: "work-limit", formula: printCondition(condition), ...origin },
});

/** The obligation for a tensor whose shape the formulas do not give. */
export const createUnknownShapeObligation = (origin: Omit<ProofGap, "cause">): Obligation => ({
  condition: false,
  kind: "unchecked",
  gap: { cause: "unknown-shape", ...origin },
});

function toRefusal({ node, detail, condition }: Pick<Diagnostic, "node" | "detail" | "condition">): Refusal {
  const formula = typeof condition === "object" && { formula: printCondition(condition) };
  return { kind: "node", ...node && { node: toNodeReference(node) }, reason: detail, ...formula };
}

/** `inference` with `bindings`, or the reason why it cannot run with them. */
function bindOrRefuse(inference: Inference, bindings: Bindings): { bound?: Inference; refusal?: Refusal } {
  try {
    const bound = Object.keys(bindings).length > 0 ? inference.tryBind(bindings) : inference,
      [error] = bound.errors;
    return { bound, refusal: error && toRefusal(error) };
  } catch (error) {
    if (!(error instanceof BindingError)) throw error;
    const { constraint, diagnostic, detail } = error;
    return {
      refusal: toRefusal(
        constraint ? { ...constraint, detail: constraint.reason } : diagnostic ?? { node: undefined, detail },
      ),
    };
  }
}

export class ModelView {
  readonly inference: Inference;
  readonly #values: Readonly<Record<string, Dim>>;
  readonly #interface: InterfaceConstraint[];
  readonly #label: Pick<ProofGap, "model">;

  /** `values` gives each input symbol of `inference` in the domain's symbols, wherever `inputConstraints` hold. */
  constructor(
    inference: Inference,
    values: Readonly<Record<string, Dim>>,
    inputConstraints: readonly InterfaceConstraint[] = [],
    model?: ProofGap["model"],
  ) {
    this.inference = inference;
    this.#values = values;
    this.#label = model ? { model } : {};
    const declared = [...inference.graph.graph.declaredRanges].flatMap(
      ([symbol, { min, max }]): InterfaceConstraint[] => {
        const size = Object.hasOwn(inference.bindings, symbol)
          ? Dim.of(inference.bindings[symbol]!)
          : values[symbol];
        const refusal = { kind: "declared-range", symbol, min, max: max === Infinity ? null : max } as const;
        return size ? [{ condition: toRangeCondition(size, { min, max, step: 1 }), refusal }] : [];
      },
    );
    this.#interface = [...inputConstraints, ...declared];
  }

  /** The input symbol `name`, which may be its original name in the file, in the domain's symbols. */
  findSymbol(name: string): Dim | undefined {
    const own = [name, resolveSymbolName(this.inference, name)].find((key) =>
      Object.hasOwn(this.#values, key)
    );
    return own === undefined ? undefined : this.#values[own];
  }

  /** The conditions of `--assume` that are on the input sizes alone. */
  getGivenAssumptions(): Condition[] {
    const { givenAssumptions, bindings } = this.inference;
    return givenAssumptions.map((condition) => substituteInCondition(condition, bindings))
      .filter((condition) => getConstraintSystem(this.inference).decides(condition))
      .map((condition) => substituteInCondition(condition, this.#values));
  }

  /** The conditions under which the general formulas are exact. */
  getAssumptions(): Condition[] {
    const [decided] = getConstraintSystem(this.inference).partition(this.inference.assumptions);
    return decided.map(({ condition }) => substituteInCondition(condition, this.#values));
  }

  getCase(fixed: Bindings): ModelCase {
    const required = this.#interface.map((each) => ({
      ...each,
      condition: substituteInCondition(each.condition, fixed),
    }));
    const violated = required.find(({ condition }) => condition === false);
    const refused = { constraints: [createGoal(false)], unchecked: [], getDims: () => undefined };
    if (violated) return { ...refused, refusal: violated.refusal, assumptions: [] };

    const values = mapValues(this.#values, (size) => size.substitute(fixed));
    const bindings = Object.fromEntries(
      Object.entries(values).flatMap(([name, { value }]) => value === undefined ? [] : [[name, value]]),
    );
    const { bound, refusal } = bindOrRefuse(this.inference, bindings);
    const inference = bound ?? this.inference, system = getConstraintSystem(inference);
    /** `condition` on the domain's symbols; undefined if the input sizes do not decide it. */
    const toDomainCondition = (condition: Condition): Condition | undefined => {
      const expanded = system.expandCondition(substituteInCondition(condition, inference.bindings));
      return system.decides(expanded) ? substituteInCondition(expanded, values) : undefined;
    };
    const createObligation = (
      kind: Obligation["kind"],
      cause: ProofGap["cause"],
      node?: Node,
      condition?: Condition,
    ): Obligation => ({
      condition: (condition === undefined ? undefined : toDomainCondition(condition)) ?? false,
      kind,
      gap: {
        cause,
        ...node && { node: toNodeReference(node) },
        ...condition !== undefined && { formula: printCondition(condition) },
        ...this.#label,
      },
    });

    // An assumption on a data-dependent size is about the data, such as that an index fits its element type.
    const assumptions = inference.assumptions.filter(({ condition }) => system.isDetermined(condition))
      .map(({ node, condition }) => createObligation("assumption", "assumption", node, condition))
      // The run that failed did not make the assumptions that its bindings violate.
      .filter(({ condition }) => bound || condition !== false)
      // The model refuses sizes outside its interface whatever the formulas say.
      .map((each) => ({
        ...each,
        condition: or(each.condition, ...required.map(({ condition }) => not(condition))),
      }));
    if (refusal) return { ...refused, refusal, assumptions };
    const weightDims = inference.graph.sourceTensorIds.flatMap((id) =>
      inference.of(inference.graph.tensors[id]!).dims ?? []
    )
      .filter((size) => !size.isConstant && size.name === undefined);
    return {
      inference,
      assumptions,
      constraints: [
        ...required.map(({ condition }) => createGoal(condition, this.#label)),
        ...[...new Set(weightDims)].map((size) =>
          createObligation("goal", "work-limit", undefined, ge(size, 0))
        ),
        ...system.constraints.map(({ node, condition }) =>
          createObligation("goal", "work-limit", node, condition)
        ),
      ],
      unchecked: [...inference.unchecked, ...listOpenConstraints(system)]
        .map(({ node, cause, condition }) => createObligation("unchecked", cause, node, condition))
        .filter(({ condition }) => condition !== true),
      getDims(tensor) {
        const { shape, details } = inference.info(tensor);
        return details.declared || !hasFixedRank(shape) ? undefined : shape.dims!.map((size) => {
          const expanded = system.expand(size);
          return system.decides(ge(expanded, 0))
            ? unlessUndefined(() => expanded.substitute(values))
            : undefined;
        });
      },
    };
  }
}
