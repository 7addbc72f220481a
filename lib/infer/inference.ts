import { createArgumentError, removeDuplicates } from "../base/mod.ts";
import {
  type AssumptionSet,
  type Bindings,
  type Condition,
  decide,
  Dim,
  ge,
  printCondition,
} from "../dim/mod.ts";
import { failUnknownTensor, type Node, type Snapshot, type Tensor, type TensorRef } from "../graph/mod.ts";
import { type Attributes, type AttributeValues, type InferenceContext, readAttributes } from "../rule/mod.ts";
import { type ActualShapes, readActualShapes } from "../shape/match_shapes.ts";
import { type Shape, TensorInfo } from "../shape/mod.ts";
import { BindingError, checkBindings, createViolationError, describeBindings, Substitution } from "./bind.ts";
import { resolveInputRanks, solveBindings } from "./bind_shapes.ts";
import { displayInference } from "./display.ts";
import { Driver, lookUpTensor } from "./engine/driver.ts";
import type { Run } from "./engine/initialize.ts";
import type { Settings } from "./engine/options.ts";
import type {
  Assumption,
  Constraint,
  Diagnostic,
  EventPayload,
  Frame,
  InferenceEvent,
  InputLimit,
  SymbolInfo,
  Unchecked,
} from "./engine/results.ts";
import { getGeneratedSymbols, runGraph } from "./engine/run.ts";
import { Scope } from "./engine/scope_stack.ts";
import { mergeUpperBounds } from "./engine/upper_bounds.ts";
import { getFrameEntries, getNestedEntries, type TensorEntry } from "./entries.ts";
import { omitSolvedBindings, updateRun } from "./incremental.ts";
import { type Report, toReport } from "./json_report.ts";

/** Supplies the notes of errors, which take an analysis to compute. A note may be empty. */
export interface DiagnosticNoteProvider {
  /** The note for `error`, such as the origins of its dimensions. */
  onError(inference: Inference, error: Diagnostic): string;
  /** The note for invalid `bindings`, such as the nearest valid ones. */
  onBindingError(inference: Inference, bindings: Bindings, error: BindingError): string;
}

/** The result of inferring a graph. It is immutable: later edits of the graph do not affect it. */
export class Inference {
  /** The values of its bound symbols. */
  readonly bindings: Bindings;
  readonly #run: Run;
  readonly #notes: DiagnosticNoteProvider | undefined;
  /** Set if `bindings` were substituted into the run's formulas, rather than given to a new run. */
  readonly #substitution: Substitution | undefined;
  readonly #payloads = new Map<InferenceEvent["kind"], unknown[]>();
  #constraints: readonly Constraint[] | undefined;
  #diagnostics: readonly Diagnostic[] | undefined;
  #recomputed: readonly Node[] | undefined;
  #nested: ReadonlyMap<string, TensorEntry> | undefined;

  /**
   * Use `infer`.
   * @internal
   */
  constructor(run: Run, notes?: DiagnosticNoteProvider, substitution?: Substitution) {
    this.#run = run;
    this.#notes = notes;
    this.bindings = (substitution ?? run.settings).bindings;
    this.#substitution = substitution;
  }

  /** The graph as it was when it was inferred. */
  get graph(): Snapshot {
    return this.#run.frame.graph;
  }

  /** The shape of `tensor`, which may be given by name. */
  of(tensor: TensorRef): Shape {
    const { shape } = this.#findInfo(tensor);
    return this.#substitution?.bindShape(shape) ?? shape;
  }

  /**
   * All that is known of a tensor: its element type, its shape and, if it is small, its elements.
   * @param tensor The tensor, or its name.
   * @param frame For a tensor of a subgraph, the run of that subgraph to read; the analyses pass it.
   */
  info(tensor: TensorRef, frame?: Frame): TensorInfo {
    const info = frame && typeof tensor !== "string" ? lookUpTensor(frame, tensor) : this.#findInfo(tensor);
    return this.#substitution?.bindInfo(info) ?? info;
  }

  /** Calls `visit` for each tensor, those of subgraphs last, with its name, element type and shape. */
  forEachShape(visit: (name: string, shape: Shape, unbound: TensorInfo) => void): void {
    const { graph, infos } = this.#run.frame, substitution = this.#substitution;
    for (let id = 0; id < infos.length; id++) {
      const info = infos[id];
      if (info) visit(graph.tensors[id]!.name, substitution?.bindShape(info.shape) ?? info.shape, info);
    }
    for (const { name, info } of this.#getNestedEntries().values()) {
      visit(name, substitution?.bindShape(info.shape) ?? info.shape, info);
    }
  }

  /** Every tensor, those of subgraphs last. */
  tensors(): TensorEntry[] {
    const { frame } = this.#run, substitution = this.#substitution;
    const entries = [...getFrameEntries(frame), ...this.#getNestedEntries().values()];
    return substitution
      ? entries.map((entry) => ({ ...entry, info: substitution.bindInfo(entry.info) }))
      : entries;
  }

  /** The graph's own run, then each run of a subgraph or function. Their infos hold no bindings. */
  get frames(): readonly Frame[] {
    return [this.#run.frame, ...this.#getPayloads("frame")];
  }

  /** The runs that `frames` leaves out, such as the single iterations of an unrolled loop. */
  get unreportedFrames(): readonly Frame[] {
    return this.#getPayloads("unreportedFrame");
  }

  /** The symbols that are not bound, each after those that its definition uses. */
  get symbols(): readonly SymbolInfo[] {
    return this.#substitution
      ? []
      : this.#getPayloads("symbol").filter(({ name }) => !Object.hasOwn(this.bindings, name));
  }

  /** The symbols that `bindings` gives a value. */
  get boundSymbols(): readonly SymbolInfo[] {
    return [...this.#run.driver.symbols.all.values()].filter(({ name }) =>
      Object.hasOwn(this.bindings, name)
    );
  }

  /** What the dimensions must satisfy, each condition once, with the first node that requires it. */
  get constraints(): readonly Constraint[] {
    return this.#constraints ??= removeDuplicates(
      this.allConstraints.filter(({ implied }) => !implied),
      ({ condition }) => printCondition(condition),
    );
  }

  /** The constraints of every node, in order, including duplicates and implied ones. */
  get allConstraints(): readonly Constraint[] {
    return this.#substitution ? [] : this.#getPayloads("constraint");
  }

  /** What the formulas depend on, though the model may not require it. */
  get assumptions(): readonly Assumption[] {
    if (this.#substitution) return [];
    // Merging comes first, since it removes most of them and printing is slow.
    const merged = mergeUpperBounds(this.#getPayloads("assumption"), this.assumed);
    return removeDuplicates(merged, ({ condition }) => printCondition(condition));
  }

  /** The conditions of the `assume` option, without the default assumptions. */
  get givenAssumptions(): readonly Condition[] {
    return this.#run.settings.assume;
  }

  /** The nodes whose constraints are missing from `constraints`, without those that only inherit an unknown rank. */
  get unchecked(): readonly Unchecked[] {
    const found = this.#getPayloads("unchecked"), { facts } = this;
    const explained = new Set(
      found.flatMap(({ node, condition }) => condition === undefined ? node.outputs : []),
    );
    return found.filter(({ condition, input }) =>
      condition === undefined
        ? !input || !explained.has(input)
        : !(this.#substitution ? this.#substitution.decideCondition(condition) : decide(condition, facts))
    );
  }

  /** The ranges that inputs' elements must lie in. */
  get limits(): readonly InputLimit[] {
    const bound = this.#substitution?.bindDim ?? ((size) => size);
    const limits = this.#getPayloads("limit").map((limit) => ({
      ...limit,
      min: bound(limit.min),
      max: bound(limit.max),
    }));
    return removeDuplicates(limits, ({ input, min, max }) => `${min} ${max} ${input}`);
  }

  /** Errors and warnings. */
  get diagnostics(): readonly Diagnostic[] {
    const addNote = (error: Diagnostic): Diagnostic =>
      error.severity === "error" && this.#notes
        ? { ...error, message: error.message + this.#notes.onError(this, error) }
        : error;
    return this.#diagnostics ??= [
      ...removeDuplicates(this.#getPayloads("diagnostic"), ({ message }) => message).map(addNote),
      ...this.#getPayloads("shapeChange"),
    ];
  }

  /** The errors among the diagnostics, without notes: nodes that can never run, and shape changes from `update`. */
  get errors(): readonly Diagnostic[] {
    return [
      ...this.#getPayloads("diagnostic").filter(({ severity }) => severity === "error"),
      ...this.#getPayloads("shapeChange"),
    ];
  }

  /** The assumptions as facts to decide under. */
  get assumed(): AssumptionSet {
    return this.#run.driver.scopes.current.assumed.createChild();
  }

  /** The assumptions and the constraints as facts to decide under. */
  get facts(): AssumptionSet {
    return this.#run.driver.scopes.current.facts.createChild();
  }

  /**
   * A node's context, with its inputs and outputs, and its attributes: for an op's `cost` or `window`.
   * @internal
   */
  createContext(node: Node, frame: Frame = this.#run.frame): [InferenceContext, AttributeValues<Attributes>] {
    const driver = new Driver(new Scope(this.assumed, this.facts), this.bindings);
    const getInfo = (tensor: Tensor | undefined): TensorInfo =>
      tensor ? this.info(tensor, frame) : TensorInfo.UNKNOWN;
    const c = driver.createContext(
      node,
      node.inputs.map((tensor) => tensor && getInfo(tensor)),
      node.outputs.map(getInfo),
    );
    return [c, readAttributes(node.op.attrs, node.attrs, driver.symbols.declareAttribute)];
  }

  /**
   * A new inference with some or all symbols bound. It is right for all `bindings` that the graph
   * accepts, even those outside the assumptions. Throws a `BindingError` for any other.
   */
  bind(bindings: Bindings): Inference {
    try {
      return this.tryBind(bindings);
    } catch (error) {
      if (error instanceof BindingError) {
        error.message += this.#notes?.onBindingError(this, bindings, error) ?? "";
      }
      throw error;
    }
  }

  /**
   * `bind`, with the values solved from the actual `shapes` of some tensors. They also fix the rank of an input
   * that has `*batch` or no shape. Throws a `ShapeError` that names the tensor and the axis if they do not match.
   */
  bindShapes(shapes: ActualShapes): Inference {
    const actualShapes = readActualShapes("bindShapes", shapes),
      resolved = resolveInputRanks(this, actualShapes);
    if (resolved.size > 0) {
      const inputShapes = new Map([...this.#run.settings.inputShapes, ...resolved]);
      return this.#rerunWithoutNewErrors({ inputShapes }, "the shapes").bindShapes(shapes);
    }
    const bound = this.bind(solveBindings(this, actualShapes));
    // Outside the assumptions, a computed tensor may have another shape than its formula gave.
    solveBindings(bound, actualShapes);
    return bound;
  }

  /**
   * `bind` for searches: a `BindingError` comes without notes, which are slow to compute.
   * @internal
   */
  tryBind(bindings: Bindings): Inference {
    const { driver: { symbols }, settings } = this.#run;
    const all = {
      ...this.bindings,
      ...checkBindings(bindings, symbols.all, this.graph.graph.symbols),
    };
    const unbound = this.#substitution ? new Inference(this.#run) : this;
    const substitution = new Substitution(all, symbols.all.values());
    const rebinds = Object.keys(settings.bindings).some((name) => all[name] !== settings.bindings[name]);
    const assumed = unbound.#getPayloads("assumption").map(({ condition }) =>
      substitution.decideCondition(condition)
    );
    if (!rebinds && !assumed.includes(false)) {
      let isDecided = !assumed.includes(undefined);
      for (const constraint of unbound.constraints) {
        const holds = substitution.decideCondition(constraint.condition);
        if (holds === false) throw createViolationError(constraint, all);
        isDecided &&= holds === true;
      }
      for (const size of this.#run.weightDims) {
        isDecided &&= substitution.decideCondition(ge(size, 0)) === true;
      }
      if (isDecided && unbound.#isClosedUnder(all)) {
        return new Inference(this.#run, this.#notes, substitution);
      }
    }

    return this.#rerunWithoutNewErrors({ bindings: all }, describeBindings(all));
  }

  /** `#rerun`, but throws a `BindingError` about `subject` if a node fails that did not before. */
  #rerunWithoutNewErrors(changes: Partial<Settings>, subject: string): Inference {
    const bound = this.#rerun(changes), failedNodes = new Set(this.errors.map(({ node }) => node));
    const error = bound.errors.find(({ node }) => !failedNodes.has(node));
    if (!error) return bound;
    const context = `Cannot bind ${subject}`;
    throw new BindingError(error.message, undefined, { context, fields: error.fields }, error);
  }

  /** A new inference without the default assumption that the axes named in `symbols` are at least 1. */
  allowZero(symbols: readonly string[]): Inference {
    const assume = [...this.#run.settings.assume, ...symbols.map((name) => ge(Dim.symbol(name), 0))];
    return this.#rerun({ assume });
  }

  /** The inference of a new run with `changes` to the settings. Generated symbols keep their names. */
  #rerun(changes: Partial<Settings>): Inference {
    const settings = { ...this.#run.settings, bindings: this.bindings, ...changes };
    return new Inference(runGraph(this.graph, settings, getGeneratedSymbols(this.#run)), this.#notes);
  }

  /**
   * The inference of the graph as it is now. Only what the edits since affect runs again.
   * @param options A shape that is incompatible with its earlier one is an error that shows both, unless `override`
   *   is true or lists the tensor.
   */
  update({ override = false }: { override?: boolean | readonly TensorRef[] } = {}): Inference {
    const { graph } = this.graph;
    const overridden = new Set(typeof override === "boolean" ? [] : override.map((ref) => graph.tensor(ref)));
    const mayChange = (tensor: Tensor): boolean => override === true || overridden.has(tensor);
    const { run, recomputed } = updateRun(this.#run, graph.snapshot(), mayChange);
    const unbound = new Inference(run, this.#notes),
      updated = this.#substitution
        ? unbound.bind(omitSolvedBindings(this.bindings, this.#run.settings))
        : unbound;
    // Binding drops the shape changes. Only a run with the bindings can tell which of them remain.
    if (this.#substitution && unbound.#getPayloads("shapeChange").length > 0) {
      return this.#rerun({}).update({ override });
    }
    updated.#recomputed = recomputed;
    return updated;
  }

  /** The nodes whose shape functions ran to make this inference: all of them, unless it comes from `update`. */
  get recomputed(): readonly Node[] {
    return this.#recomputed ?? this.graph.nodes;
  }

  /**
   * The report that the command line prints as JSON. The caller may mutate it.
   * @param key Only `JSON.stringify` passes it. Tensors of one type then share an entry, which is faster.
   */
  toJSON(key?: string): Report {
    return toReport(this, key !== undefined);
  }

  /** Typesets the shapes of the inputs and outputs in a Jupyter cell. */
  [Symbol.for("Jupyter.display")](): Record<string, string> {
    return displayInference(this);
  }

  /** Whether substituting `bindings` gives all that a new run with them would. */
  #isClosedUnder(bindings: Bindings): boolean {
    return this.#run.driver.isExact && this.errors.length === 0 &&
      this.symbols.every(({ name, kind }) =>
        kind === "defined" || kind !== "unknown" && Object.hasOwn(bindings, name)
      );
  }

  #getPayloads<Kind extends InferenceEvent["kind"]>(kind: Kind): readonly EventPayload<Kind>[] {
    const { constraints } = this.#run.driver;
    return this.#payloads.getOrInsertComputed(kind, () => constraints.getPayloads(kind)) as EventPayload<
      Kind
    >[];
  }

  #getNestedEntries(): ReadonlyMap<string, TensorEntry> {
    return this.#nested ??= getNestedEntries(this.graph.graph, this.#getPayloads("frame"));
  }

  #findInfo(tensor: TensorRef): TensorInfo {
    const { graph, infos } = this.#run.frame, isName = typeof tensor === "string";
    const own = isName ? graph.graph.find(tensor) : tensor;
    if (own?.graph === graph.graph && own.id < infos.length) return infos[own.id] ?? TensorInfo.UNKNOWN;
    if (!isName && !tensor?.graph) {
      throw createArgumentError("Inference", "tensor", "a tensor or its name", tensor);
    }
    const nested = this.#getNestedEntries();
    const entry = isName
      ? nested.get(tensor)
      : [...nested.values()].findLast((entry) => entry.tensor === tensor);
    return entry?.info ??
      failUnknownTensor(isName ? tensor : tensor.name, this.tensors().map(({ name }) => name));
  }
}

/** Throws unless `value` is an inference. A common mistake is to pass the graph. */
export function checkInference(caller: string, value: unknown): void {
  if (!(value instanceof Inference)) {
    throw createArgumentError(caller, "inference", "an Inference (the result of infer)", value);
  }
}
