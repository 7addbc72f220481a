/** Compares what depends on sizes in two models: the shapes of their outputs, and their valid sizes. */

import { type Bindings, eq } from "../../dim/mod.ts";
import type { Tensor } from "../../graph/mod.ts";
import type { Inference } from "../../infer/mod.ts";
import type { FeasibleRegion } from "../../solver/mod.ts";
import { getRerunCost } from "../shared/rerun.ts";
import { alignInputs, LABELS, mapPair, type Pair } from "./align_inputs.ts";
import type { Difference, ModelDiff, TensorPair, Witness } from "./diff.ts";
import {
  createGoal,
  createUnknownShapeObligation,
  type ModelCase,
  ModelView,
  type Refusal,
  toReportedDims,
} from "./model_view.ts";
import { createDomain, describeDomain, type Range } from "./size_domain.ts";
import { type Obligation, type ProofGap, type Property, Verifier } from "./verify.ts";

export type Findings = { differences: Difference[]; gaps: ProofGap[] };

export const toTensorPair = (role: TensorPair["role"], pair: Pair<Tensor | undefined>): TensorPair => ({
  role,
  names: mapPair(pair, (tensor) => tensor?.name ?? null),
});

const getConditions = (obligations: readonly Obligation[]): Obligation["condition"][] =>
  obligations.map(({ condition }) => condition);

/** That `other` accepts each size that `accepting` does. */
const createInclusionProperty = (accepting: ModelView, other: ModelView): Property<Refusal> => ({
  cost: getRerunCost(accepting.inference) + getRerunCost(other.inference),
  getObligations(fixed) {
    const premise = accepting.getCase(fixed), conclusion = other.getCase(fixed);
    // The assumptions of `other` matter only where `accepting` runs.
    const assumptions = conclusion.assumptions.map((each): Obligation => ({ ...each, kind: "goal" }));
    return {
      premises: getConditions(premise.constraints),
      obligations: [
        ...premise.assumptions,
        ...assumptions,
        ...conclusion.constraints,
        ...conclusion.unchecked,
      ],
    };
  },
  testPoint(point) {
    const premise = accepting.getCase(point);
    if (premise.refusal) return {};
    const { refusal, unchecked } = other.getCase(point);
    if (refusal && premise.unchecked.length === 0) return { failure: refusal };
    return { gaps: (refusal ? premise.unchecked : unchecked).map(({ gap }) => gap) };
  },
});

/** The obligations for a pair of outputs to have the same shape. */
function compareOutputs(cases: Pair<ModelCase>, outputs: Pair<Tensor>): Obligation[] {
  const [a, b] = mapPair(cases, (model, i) => model.getDims(outputs[i]));
  const createUnknown = (i: 0 | 1): Obligation =>
    createUnknownShapeObligation({ tensor: outputs[i].name, model: LABELS[i] });
  if (!a || !b) return [createUnknown(a ? 1 : 0)];
  if (a.length !== b.length) return [createGoal(false)];
  return a.map((size, axis) =>
    size && b[axis] ? createGoal(eq(size, b[axis]), { tensor: outputs[0].name }) : createUnknown(size ? 1 : 0)
  ).filter(({ condition }) => condition !== true);
}

/** That `outputs` have equal shapes wherever both models run. A failure lists the pairs that do not. */
const createOutputProperty = (
  views: Pair<ModelView>,
  outputs: readonly Pair<Tensor>[],
): Property<Pair<Tensor>[]> => ({
  cost: getRerunCost(views[0].inference) + getRerunCost(views[1].inference),
  getObligations(fixed) {
    const cases = mapPair(views, (view) => view.getCase(fixed));
    return {
      premises: cases.flatMap(({ constraints }) => getConditions(constraints)),
      obligations: [
        ...cases.flatMap(({ assumptions }) => assumptions),
        ...outputs.flatMap((pair) => compareOutputs(cases, pair)),
      ],
    };
  },
  testPoint(point) {
    const cases = mapPair(views, (view) => view.getCase(point));
    if (cases.some(({ refusal }) => refusal)) return {};
    const failure = outputs.filter((pair) => compareOutputs(cases, pair).some(({ kind }) => kind === "goal"));
    if (failure.length > 0) return { failure };
    return { gaps: outputs.flatMap((pair) => compareOutputs(cases, pair)).map(({ gap }) => gap) };
  },
});

function compareInDomain(
  views: Pair<ModelView>,
  outputs: readonly Pair<Tensor>[],
  domain: FeasibleRegion,
  toWitness: (point: Bindings) => Witness,
): Findings {
  const differences: Difference[] = [], gaps: ProofGap[] = [];
  const general = mapPair(views, (view) => view.getCase({}));
  if (general.every(({ refusal }) => refusal)) gaps.push({ cause: "never-runs" });
  for (let remaining = outputs; remaining.length > 0;) {
    const verdict = new Verifier(createOutputProperty(views, remaining)).run(domain);
    gaps.push(...verdict.gaps);
    if (!verdict.counterexample) break;
    const { point, failure } = verdict.counterexample, cases = mapPair(views, (view) => view.getCase(point));
    differences.push(...failure.map((pair): Difference => ({
      kind: "shape",
      ...toTensorPair("output", pair),
      formulas: mapPair(pair, (tensor, i) => {
        const dims = general[i].getDims(tensor);
        return dims ? toReportedDims(dims) : null;
      }),
      shapes: mapPair(pair, (tensor, i) => toReportedDims(cases[i].getDims(tensor)!)),
      witness: toWitness(point),
    })));
    remaining = remaining.filter((pair) => !failure.includes(pair));
  }
  for (const i of [0, 1] as const) {
    const verdict = new Verifier(createInclusionProperty(views[i], views[1 - i]!)).run(domain);
    gaps.push(...verdict.gaps);
    if (!verdict.counterexample) continue;
    const { point, failure: refusal } = verdict.counterexample;
    differences.push({ kind: "sizes", acceptedBy: LABELS[i], witness: toWitness(point), refusal });
  }
  return { differences, gaps };
}

/** Compares all that depends on sizes, and returns the sizes that it covers. */
export function compareSizes(
  models: Pair<Inference>,
  inputs: readonly Pair<Tensor>[],
  outputs: readonly Pair<Tensor>[],
  ranges: readonly [string, Range][],
): Findings & Pick<ModelDiff, "sizes"> {
  const alignment = alignInputs(models, inputs), [first, second] = alignment.mappings;
  if (!first || !second) {
    return { sizes: null, differences: [], gaps: [{ cause: "unmatched-symbol", model: first ? "b" : "a" }] };
  }
  const views = mapPair(
    [first, second],
    ({ values, constraints }, i) => new ModelView(models[i], values, constraints, LABELS[i]),
  );
  const toWitness = (bindings: Bindings): Witness => ({
    bindings,
    inputs: Object.fromEntries(
      inputs.map(([{ name }], i) => [
        name,
        alignment.shapes[i]!.map((size) => size.substitute(bindings).value!),
      ]),
    ),
  });
  const domain = createDomain(views, alignment.sets, ranges);
  return { ...compareInDomain(views, outputs, domain, toWitness), sizes: describeDomain(domain) };
}
