/** Merges computed tensors with the shapes of the `known` option. */

import { quote, ShapeError } from "../../base/mod.ts";
import { and, Dim, eq, not, or } from "../../dim/mod.ts";
import type { Node, Tensor } from "../../graph/mod.ts";
import { ConflictError, type InferenceContext, joinVariants, removeVariants } from "../../rule/mod.ts";
import { formatPartialDims, type TensorInfo } from "../../shape/mod.ts";
import { lookUpTensor } from "./driver.ts";
import type { Run } from "./initialize.ts";
import type { KnownDims } from "./options.ts";
import { getReportedNodes, getUnrankedInputs, hasFeasibleRanks } from "./rank_search.ts";

/** `info` without the rank variants that cannot have `dims`, which constraints rule out. */
function selectVariants(c: InferenceContext, info: TensorInfo, dims: KnownDims, reason: string): TensorInfo {
  const { variants } = info.details;
  if (!variants || info.shape.dims) return info;
  const matching = variants.filter(({ info: { shape } }) => !shape.dims || shape.rank === dims.length);
  c.require(or(...matching.map(({ when }) => when)), reason);
  for (const { when, info: { shape } } of matching) {
    const equalities = shape.dims?.map((dim, axis) => !dims[axis] || eq(dim, dims[axis])) ?? [];
    c.require(or(not(when), and(...equalities)), reason);
  }
  return removeVariants(joinVariants(c, matching));
}

function reportMismatch({ driver }: Run, node: Node, tensor: Tensor, dims: KnownDims, detail: string): void {
  const context = `Cannot give ${quote(tensor.name)} the shape ${formatPartialDims(dims)}`;
  driver.constraints.addDiagnostic("error", node, {
    code: "known-shape-mismatch",
    context,
    detail,
    fields: { tensor: tensor.name },
  });
}

/** Merges the outputs of `node`, which has just run, with their known shapes. */
export function applyKnownShapes(run: Run, node: Node): void {
  const { driver, frame, settings: { knownShapes } } = run, c = driver.createContext(node, [], []);
  for (const tensor of node.outputs) {
    const dims = tensor && knownShapes.get(tensor)?.map((dim) => dim && driver.symbols.applyBindings(dim));
    if (!tensor || !dims) continue;
    const inferred = frame.infos[tensor.id]!,
      reason = `${quote(tensor.name)} must have the shape given for it`;
    try {
      const info = selectVariants(c, inferred, dims, reason);
      const ranked = info.shape.dims ? c.withRank(info.shape, dims.length) : c.makeShape(dims);
      frame.infos[tensor.id] = info.reshaped(
        ranked.map((dim, axis) => dims[axis] ? c.merge(dims[axis], dim, reason) : dim),
      );
      frame.infos[tensor.id]!.internShape(driver.state.shapes);
    } catch (error) {
      if (!(error instanceof ShapeError)) throw error;
      const shapes = (inferred.details.variants?.map(({ info }) => info) ?? [inferred])
        .map(({ shape }) => shape.toString(String));
      const [expected, actual] = error instanceof ConflictError && !inferred.details.variants
        ? error.sizes
        : [];
      const conflict = actual && !actual.isConstant ? `, and ${actual} cannot be ${expected}` : "";
      reportMismatch(run, node, tensor, dims, `it is ${[...new Set(shapes)].join(" or ")}${conflict}`);
    }
  }
}

/** Reports each node of a finished run that gives its known output shape at no rank of its unranked inputs. */
export function checkUnrankedInputs(run: Run): void {
  const { driver, frame, settings: { knownShapes } } = run, reported = getReportedNodes(run);
  for (const node of frame.graph.nodes) {
    const output = node.outputs.find((tensor) => tensor && knownShapes.has(tensor));
    if (!output || !node.op.infer || reported.has(node)) continue;
    const unranked = getUnrankedInputs(run, node);
    if (unranked.length === 0 || hasFeasibleRanks(run, node, unranked)) continue;
    const dims = lookUpTensor(frame, output).shape.dims!.map((dim) => {
      const value = driver.scopes.current.facts.getConstantValue(dim);
      return value !== undefined ? Dim.of(value) : driver.symbols.hasUnknownSymbol(dim) ? undefined : dim;
    });
    const shapes = node.inputs.map((input) =>
      input ? lookUpTensor(frame, input).shape.toString(String) : "none"
    );
    const names = unranked.map(({ name }) => quote(name)).join(" and ");
    const detail = `${node.op.name} on ${shapes.join(", ")} gives it for no shape of ${names}`;
    reportMismatch(run, node, output, dims, detail);
  }
}
