import { LimitError, quote, ShapeError, SymshapeError } from "../../base/mod.ts";
import { and, type Bindings, type Condition, Dim, printCondition } from "../../dim/mod.ts";
import { getSubgraphs, type Graph, type Node, type Snapshot, type Tensor } from "../../graph/mod.ts";
import {
  type DriverInterface,
  InferenceContext,
  removeVariants,
  type Subgraph,
  type SubgraphInputs,
  type SubgraphOptions,
  type SubgraphResult,
} from "../../rule/mod.ts";
import { TensorInfo } from "../../shape/mod.ts";
import { AttributeCache, type ParsedAttributes } from "./attribute_cache.ts";
import { findWidenings, type LoopDryRun, type Widenings, widenOutputs } from "./back_edges.ts";
import { CallCache } from "./call_cache.ts";
import { ConstraintStore } from "./constraint_store.ts";
import { applyDeclaredType } from "./declared_types.ts";
import { InferenceState } from "./inference_state.ts";
import { checkLeadingAxes, markLeadingAxes } from "./leading_axes.ts";
import type { DiagnosticContent, Frame } from "./results.ts";
import { runBody, runUnderDeclaration, runUnderGuard } from "./run_scoped.ts";
import { createFeasibilityTest, narrowFrame, narrowVariants, runOnVariants } from "./run_variants.ts";
import { type Scope, ScopeStack } from "./scope_stack.ts";
import { type GeneratedSymbols, SymbolTable } from "./symbol_table.ts";

/** The maximum depth of subgraphs and functions, and the maximum number of their nodes that one inference runs. */
const MAX_NESTING = 64;
const MAX_NESTED_NODES = 2_000_000;
/** After this many nested nodes, loops are no longer unrolled. */
const NESTED_NODE_BUDGET = 200_000;

export type Inputs = InferenceContext["inputs"];

/** The info of `tensor` in `frame` or in the ancestor frame that defines it. */
export function lookUpTensor(frame: Frame, tensor: Tensor): TensorInfo {
  let owner: Frame | undefined = frame;
  while (owner && owner.graph.graph !== tensor.graph) owner = owner.parent;
  return owner?.infos[tensor.id] ?? TensorInfo.FAILED;
}

/** Runs the shape functions of nodes in order, and subgraphs on their request. */
export class Driver implements DriverInterface {
  readonly scopes: ScopeStack;
  readonly constraints: ConstraintStore;
  readonly symbols: SymbolTable;
  readonly state: InferenceState;
  /** False once a rank is unknown or a branch undecided: a run with bindings may then infer more than the formulas. */
  isExact = true;
  readonly #attributes: AttributeCache;
  readonly #calls = new CallCache(this);
  /** Maps an input whose variants were removed to the one with them, for subgraphs that keep variants. */
  readonly #inputsWithVariants = new WeakMap<TensorInfo, TensorInfo>();
  /** For each frame whose graph has back edges, how its loop variables change. */
  readonly #widenings = new WeakMap<Frame, Widenings>();
  /** The symbols of the top-level graph that stand for leading axes; undefined if it has none. */
  #variadicNames: ReadonlySet<string> | undefined;
  #lastFailedNode: Node | undefined;
  #frame!: Frame;
  #nestedNodeCount = 0;
  #declaredReadCount = 0;

  constructor(
    root: Scope,
    bindings: Bindings,
    previous?: GeneratedSymbols,
    state: InferenceState = new InferenceState(),
  ) {
    this.state = state;
    this.scopes = new ScopeStack(root);
    this.constraints = new ConstraintStore(this.scopes);
    this.symbols = new SymbolTable(this.scopes, this.constraints, state, bindings, previous);
    this.#attributes = new AttributeCache(this.symbols.declareAttribute);
  }

  /** Runs the top-level node at `index`. `node` is given if it was appended after the frame's snapshot. */
  runTopNode(frame: Frame, index: number, node: Node = frame.graph.nodes[index]!): void {
    this.constraints.topIndex = index;
    this.constraints.topNode = node;
    this.#frame = frame;
    const { variadic } = frame.graph.graph.symbols;
    if (variadic.size > 0) this.#variadicNames = variadic;
    this.#runNode(node);
  }

  /** Makes `node` the current node, and returns a context for its shape function. */
  createContext(node: Node, inputs: Inputs, outputs: TensorInfo[]): InferenceContext {
    this.constraints.node = node;
    this.constraints.topNode ??= node;
    return new InferenceContext(this, inputs, outputs, node.opset);
  }

  /** Calls the shape function of the current node, without the call cache or error handling. */
  callShapeFunction({ values }: ParsedAttributes, inputs: Inputs, outputs: TensorInfo[]): void {
    const { node } = this.constraints;
    node.op.infer!(this.createContext(node, inputs, outputs), values);
  }

  #runNode(node: Node): void {
    const frame = this.#frame, inputs = new Array<TensorInfo | undefined>(node.inputs.length);
    const outputs = new Array<TensorInfo>(node.outputs.length), declaredReadCount = this.#declaredReadCount;
    this.constraints.node = node;
    let guard: Condition = true, hasFailedInput = false, hasVariants = false, unranked: Tensor | undefined;
    for (let i = 0; i < outputs.length; i++) outputs[i] = TensorInfo.UNKNOWN;
    for (let i = 0; i < inputs.length; i++) {
      const tensor = node.inputs[i], details = (inputs[i] = tensor && lookUpTensor(frame, tensor))?.details;
      if (details && !inputs[i]!.shape.dims && !details.variants && !details.contents) unranked ??= tensor;
      if (!details || details === TensorInfo.UNKNOWN.details) continue;
      if (details.failed) hasFailedInput = true;
      if (details.variants) hasVariants = true;
      if (details.declared) this.#declaredReadCount++;
      if (details.guard !== undefined && details.guard !== guard) {
        guard = guard === true ? details.guard : combineGuards(guard, details.guard);
      }
    }
    // Nodes downstream of an error are skipped, except in a child scope, whose other constraints still count.
    if (hasFailedInput && this.scopes.current.isRoot) outputs.fill(TensorInfo.FAILED);
    else {
      if (unranked && node.op.infer) {
        this.constraints.log("unchecked", { node, cause: "unknown-rank", input: unranked });
      }
      if (this.#declaredReadCount === declaredReadCount) {
        this.#dispatchNode(node, inputs, outputs, guard, hasVariants);
      } else {
        runUnderDeclaration(this, this.#dispatchNode.bind(this, node, inputs, outputs, guard, hasVariants));
      }
    }
    if (node.op.joinsBranches && frame.graph.backEdges.has(node)) {
      this.#widenLoopVariable(node, this.createContext(node, inputs, outputs));
    }
    // This includes the declared shapes that a subgraph reads from an outer graph.
    const declared = this.#declaredReadCount > declaredReadCount, { declaredTypes } = frame.graph;

    for (let i = 0; i < outputs.length; i++) {
      const tensor = node.outputs[i];
      if (!tensor) continue;
      if (this.#variadicNames) outputs[i] = markLeadingAxes(outputs[i]!, this.#variadicNames);
      const type = declaredTypes.size > 0 && declaredTypes.get(tensor);
      const info = type ? applyDeclaredType(this, tensor, type, outputs[i]!) : outputs[i]!;
      if (!info.shape.dims || guard !== true) this.isExact = false;
      if (info.shape !== inputs[0]?.shape) info.internShape(this.state.shapes);
      frame.infos[tensor.id] = declared && !info.details.declared ? info.with({ declared }) : info;
    }
  }

  /** It and `#runNode` hold no closure, since V8 would allocate the captured variables for every node. */
  #dispatchNode(
    node: Node,
    inputs: Inputs,
    outputs: TensorInfo[],
    guard: Condition,
    hasVariants: boolean,
  ): void {
    if (hasVariants) this.#runWithVariants(node, this.createContext(node, inputs, outputs), guard);
    else if (guard === true || node.op.joinsBranches) this.#runShapeFunction(node, inputs, outputs);
    else this.#runGuardedNode(node, inputs, outputs, guard);
  }

  /** A node that reads a guarded tensor runs only under that guard, and so do the nodes downstream. */
  #runGuardedNode(node: Node, inputs: Inputs, outputs: TensorInfo[], guard: Condition): void {
    runUnderGuard(this, guard, () => this.#runShapeFunction(node, inputs, outputs));
    outputs.forEach((info, i) =>
      outputs[i] = info.with({ guard: combineGuards(guard, info.details.guard ?? true) })
    );
  }

  #runShapeFunction(node: Node, inputs: Inputs, outputs: TensorInfo[]): void {
    if (!node.op.infer) return this.constraints.reportUnsupportedOp();
    try {
      const attributes = this.#attributes.parseAttributes(node);
      // A node without inputs returns an attribute, which is faster than a lookup and keeps its `valueId`.
      if (attributes.isMemoizable && inputs.length > 0 && !this.#variadicNames) {
        return this.#calls.runOrReplay(attributes, inputs, outputs);
      }
      if (this.#variadicNames) checkLeadingAxes(this, attributes, inputs);
      this.callShapeFunction(attributes, inputs, outputs);
    } catch (error) {
      this.#reportFailure(node, inputs, outputs, error);
    }
  }

  /** Reports the `error` that the shape function of `node` threw, and resets its `outputs`. */
  #reportFailure(node: Node, inputs: Inputs, outputs: TensorInfo[], error: unknown): void {
    const { constraints } = this,
      shapes = inputs.map((input) => input?.shape.toString(String) ?? "none").join(", ");
    const context = `${node.op.name} ${quote(node.name)}${shapes && ` on ${shapes}`}`;
    if (!(error instanceof SymshapeError)) {
      throw new Error(`Internal error in the shape function of ${context}: ${error}`, { cause: error });
    }
    outputs.fill(TensorInfo.UNKNOWN);
    if (error instanceof LimitError) {
      constraints.log("unchecked", { node, cause: "shape-function" });
      const detail = `its outputs are unknown, as its shape function gave up: ${error.message}`;
      return constraints.addDiagnostic("warning", node, { ...error, context, detail });
    }
    this.#lastFailedNode = node;
    if (this.scopes.current.isRoot) outputs.fill(TensorInfo.FAILED);
    constraints.reportError({ ...error, context, detail: error.message });
  }

  #runWithVariants(node: Node, c: InferenceContext, guard: Condition): void {
    const { events } = this.constraints, eventCount = events.length;
    const isFeasible = createFeasibilityTest(this.scopes.current);
    if (guard !== true || getSubgraphs(node.attrs).length > 0) {
      const inputs = c.inputs.map((info, index) => {
        if (!info?.details.variants) return info;
        const narrowed = narrowVariants(c, info, isFeasible), collapsed = removeVariants(narrowed);
        this.#inputsWithVariants.set(collapsed, narrowed);
        // A branch reads the variants of its predicate as a condition on dimensions.
        return index === 0 && node.op.controlFlow === "branch" ? narrowed : collapsed;
      });
      return this.#dispatchNode(node, inputs, c.outputs, guard, false);
    }
    let lastError: DiagnosticContent | undefined;
    const outputs = runOnVariants(c, isFeasible, (inputs, when) => {
      const variantOutputs = c.outputs.slice();
      const runVariant = (): void => this.#runShapeFunction(node, inputs, variantOutputs);
      const error = when === true ? void runVariant() : runUnderGuard(this, when, runVariant);
      lastError = error ?? lastError;
      return error ? undefined : variantOutputs;
    });
    if (outputs) return outputs.forEach((info, i) => c.outputs[i] = info);
    if (this.scopes.current.isRoot) c.outputs.fill(TensorInfo.FAILED);
    // The constraints that exclude the variants may contradict each other without the prover detecting it.
    if (lastError && !events.slice(eventCount).some(({ kind }) => kind === "diagnostic")) {
      this.constraints.reportError(lastError);
    }
  }

  /** Makes the outputs of `merge`, which has run on its entry inputs, hold at every iteration of its loop. */
  #widenLoopVariable(merge: Node, c: InferenceContext): void {
    const frame = this.#frame, { graph } = frame;
    if (!this.#widenings.has(frame)) {
      const nodes = graph.nodes.slice(graph.nodes.indexOf(merge), graph.loopNodeCount);
      const dryRun = (widenings: Widenings): LoopDryRun => this.#dryRunLoop(nodes, widenings);
      this.#widenings.set(frame, findWidenings(graph, nodes, c.facts, dryRun));
    }
    const widening = this.#widenings.get(frame)!.get(merge);
    if (widening || c.outputs[0]?.hasValues) {
      this.constraints.log("unchecked", { node: merge, cause: "loop" });
    }
    this.isExact = false;
    widenOutputs(c, widening);
  }

  #dryRunLoop(nodes: readonly Node[], widenings: Widenings): LoopDryRun {
    const copy = { ...this.#frame, infos: this.#frame.infos.slice() }, failedNodes = new Set<Node>();
    this.#widenings.set(copy, widenings);
    runBody(this, [], { dryRun: true }, () => {
      this.#runInFrame(copy, () => {
        for (const node of nodes) {
          this.#lastFailedNode = undefined;
          this.#runNode(node);
          // A node that fails for only some variants of its inputs still has an element type.
          const hasOutput = node.outputs.some((output) => output && lookUpTensor(copy, output).dtype);
          if (this.#lastFailedNode === node && !hasOutput) failedNodes.add(node);
        }
      });
      return [];
    });
    return { getInfo: (tensor) => lookUpTensor(copy, tensor), failedNodes };
  }

  inferSubgraph(subgraph: Subgraph, inputs: SubgraphInputs, options: SubgraphOptions): SubgraphResult {
    this.state.accessCount++;
    // The rank search runs single nodes, outside any frame.
    if (!this.#frame) throw new LimitError("subgraphs run only within a graph");
    const graph = this.#frame.graph.subgraphs?.get(subgraph as Graph) ?? (subgraph as Graph).snapshot();
    if (this.scopes.depth >= MAX_NESTING) {
      throw new LimitError(`subgraphs nest more than ${MAX_NESTING} deep`);
    }
    if ((this.#nestedNodeCount += graph.nodes.length + 1) > MAX_NESTED_NODES) {
      throw new LimitError(`subgraphs run more than ${MAX_NESTED_NODES} nodes`);
    }
    const [error] = graph.validationErrors;
    const detail = error ? `${error.context}: ${error.detail}` : (inputs.length > graph.inputs.length &&
      `its subgraph takes ${graph.inputs.length} inputs, but gets ${inputs.length}`);
    if (detail) throw new ShapeError(detail, { code: "invalid-graph" });

    const { keepsVariants, unreported: isPartial = false, when = true, repeats } = options;
    if (keepsVariants) inputs = inputs.map((info) => info && (this.#inputsWithVariants.get(info) ?? info));
    const result = runBody(this, inputs, options, (bodyInputs, isInline, iteration) => {
      this.isExact &&= isInline;
      const parent = this.#frame, { node } = this.constraints;
      const outputs = this.#runFrame({
        graph,
        infos: this.#createSourceInfos(graph, bodyInputs),
        parent,
        caller: isInline ? node : undefined,
        path: parent.path + getSubgraphPath(node, graph.graph),
        execution: { node, when, count: repeats?.count ?? Dim.of(1), iteration, isPartial },
      });
      return keepsVariants ? outputs : outputs.map(removeVariants);
    });
    return { ...result, isOverBudget: this.#nestedNodeCount > NESTED_NODE_BUDGET };
  }

  /** The infos of a subgraph's `inputs` and constants, with their symbols declared. */
  #createSourceInfos(graph: Snapshot, inputs: SubgraphInputs): Frame["infos"] {
    const infos = graph.sourceInfos.map((info) =>
      info?.hasSymbols ? info.map((dim) => this.symbols.declareAttribute(dim, -Infinity)) : info
    );
    graph.inputs.forEach((tensor, i) => infos[tensor.id] = inputs[i] ?? TensorInfo.UNKNOWN);
    for (const id of graph.sourceTensorIds) infos[id]!.internShape(this.state.shapes);
    return infos;
  }

  /** Runs every node of a subgraph's `frame`, and returns its outputs. */
  #runFrame(frame: Frame): TensorInfo[] {
    this.#runInFrame(frame, () => frame.graph.nodes.forEach((node) => this.#runNode(node)));
    narrowFrame(this, frame);
    this.constraints.log(isInPartialExecution(frame) ? "unreportedFrame" : "frame", frame);
    const c = this.createContext(this.constraints.node, [], []),
      isFeasible = createFeasibilityTest(this.scopes.current);
    return frame.graph.outputs.map((tensor) => narrowVariants(c, lookUpTensor(frame, tensor), isFeasible));
  }

  /** Runs `callback` with `frame` as the current frame, then restores the current frame and node. */
  #runInFrame(frame: Frame, callback: () => void): void {
    const previousFrame = this.#frame, { node } = this.constraints;
    this.#frame = frame;
    try {
      callback();
    } finally {
      this.#frame = previousFrame;
      this.constraints.node = node;
    }
  }
}

const isInPartialExecution = ({ execution, parent }: Frame): boolean =>
  !!parent && (execution!.isPartial || isInPartialExecution(parent));

/** The node's name, followed by the attribute that holds `graph` if the node has several subgraphs. */
function getSubgraphPath({ name, attrs }: Node, graph: Graph): string {
  if (getSubgraphs(attrs).length < 2) return `${name}/`;
  for (const [key, value] of Object.entries(attrs)) {
    if (value === graph) return `${name}/${key}/`;
    if (Array.isArray(value) && value.includes(graph)) return `${name}/${key}_${value.indexOf(graph)}/`;
  }
  return `${name}/`;
}

/** The conjunction of `a` and `b`, without duplicate conjuncts. */
function combineGuards(a: Condition, b: Condition): Condition {
  const conjunction = and(a, b);
  if (typeof conjunction === "boolean" || conjunction.op !== "and") return conjunction;
  return and(...new Map(conjunction.parts.map((part) => [printCondition(part), part])).values());
}
