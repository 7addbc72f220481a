import { quote } from "../../base/mod.ts";
import { type Condition, type Dim, not, or, simplifyCondition } from "../../dim/mod.ts";
import type { Node } from "../../graph/mod.ts";
import type {
  Constraint,
  Diagnostic,
  DiagnosticCode,
  DiagnosticContent,
  EventPayload,
  InferenceEvent,
  UncheckedCause,
} from "./results.ts";
import type { ScopeStack } from "./scope_stack.ts";

/** Records constraints, assumptions and diagnostics: in the current scope, or in the run's event log. */
export class ConstraintStore {
  readonly events: InferenceEvent[] = [];
  /** The node whose shape function is running. */
  node!: Node;
  /** The top-level node that is `node` or contains it, and its index. */
  topNode!: Node;
  topIndex = -1;
  /** Whether the log has a symbol of kind `unknown`. */
  hasUnknownSymbols = false;
  readonly #scopes: ScopeStack;

  constructor(scopes: ScopeStack) {
    this.#scopes = scopes;
  }

  /** Appends an event. A muted scope logs only symbols. */
  log<Kind extends InferenceEvent["kind"]>(kind: Kind, value: EventPayload<Kind>): void {
    if (this.#scopes.current.isMuted && kind !== "symbol") return;
    this.append({ nodeIndex: this.topIndex, kind, value } as InferenceEvent);
  }

  append(event: InferenceEvent): void {
    this.hasUnknownSymbols ||= event.kind === "symbol" && event.value.kind === "unknown";
    this.events.push(event);
  }

  /** The payloads of the events of one `kind`, in order. */
  getPayloads<Kind extends InferenceEvent["kind"]>(kind: Kind): EventPayload<Kind>[] {
    const payloads: EventPayload<Kind>[] = [];
    for (const event of this.events) {
      if (event.kind === kind) payloads.push(event.value as EventPayload<Kind>);
    }
    return payloads;
  }

  require(condition: Condition, reason: string): boolean {
    return this.addConstraint({ condition, reason, node: this.node });
  }

  /** False if it can never hold. An implied constraint is recorded too: an edit may remove those that imply it. */
  addConstraint({ condition, node, reason }: Constraint): boolean {
    const scope = this.#scopes.current, undecided = simplifyCondition(condition, scope.assumed);
    if (typeof undecided === "boolean") return undecided;
    const residual = simplifyCondition(undecided, scope.facts), isImplied = residual === true;
    if (!isImplied && !this.addFact(residual)) return false;
    // A constraint that may follow only from constraints on unknown dimensions is still reported.
    const implied = isImplied && !(scope.isRoot && this.hasUnknownSymbols);
    const constraint = { condition: isImplied ? undecided : residual, node, reason, implied };
    if (scope.isRoot) this.log("constraint", constraint);
    else scope.constraints.push(constraint);
    return true;
  }

  /** Adds `condition` to the current scope's facts; false if it contradicts them. */
  addFact(condition: Condition): boolean {
    const { facts, isRoot } = this.#scopes.current;
    if (!facts.tryAssume(condition)) return false;
    if (isRoot) this.log("fact", condition);
    return true;
  }

  presume(condition: Condition, reason: string): void {
    this.log("assumption", { condition: this.#toRootCondition(condition), reason, node: this.node });
  }

  /** Records that a constraint is missing from the log, unless others imply it. */
  markUnchecked({ node, condition, implied }: Constraint, cause: UncheckedCause): void {
    if (!implied) this.log("unchecked", { node, cause, condition: this.#toRootCondition(condition) });
  }

  /** Records that an index of the current node may be out of range, unless `condition` is given and holds. */
  markIndexUnchecked(condition?: Condition): void {
    const rootCondition = condition === undefined ? undefined : this.#toRootCondition(condition);
    this.log("unchecked", { node: this.node, cause: "index", condition: rootCondition });
  }

  limitInput(input: string, min: Dim, max: Dim): void {
    if (this.#scopes.current.isRoot) this.log("limit", { input, min, max, node: this.node });
  }

  addDiagnostic(severity: Diagnostic["severity"], node: Node | undefined, content: DiagnosticContent): void {
    this.log("diagnostic", createDiagnostic(severity, node, content));
  }

  warn(detail: string, code: DiagnosticCode = "op-warning"): void {
    this.addDiagnostic("warning", this.node, { code, detail });
  }

  reportUnsupportedOp(): void {
    const { node } = this, { name } = node.op;
    const detail = `There is no shape function for ${quote(name)}, so its outputs are unknown`;
    this.log("unchecked", { node, cause: "unsupported-op" });
    this.addDiagnostic("warning", node, { code: "unsupported-op", detail, fields: { op: name } });
  }

  /** Reports that `node` cannot run. Inside a scope, that is the constraint `false`. */
  reportError(error: DiagnosticContent): void {
    const scope = this.#scopes.current, { node } = this, diagnostic = createDiagnostic("error", node, error);
    scope.errors.push(diagnostic.message);
    if (scope.isRoot) this.log("diagnostic", diagnostic);
    else scope.constraints.push({ condition: false, node, reason: diagnostic.message, error });
  }

  #toRootCondition(condition: Condition): Condition {
    return or(not(this.#scopes.current.pathCondition), condition);
  }
}

export function createDiagnostic(
  severity: Diagnostic["severity"],
  node: Node | undefined,
  { code, context, detail, fields = {}, condition, sizes }: DiagnosticContent,
): Diagnostic {
  const message = context ? `${context}: ${detail}` : detail;
  return { severity, node, code, message, detail, fields, ...sizes && { condition, sizes } };
}
