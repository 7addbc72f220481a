/**
 * Rewrites v1 loops into `While` nodes. Each variable of such a loop is a cycle,
 *
 *     Enter -> Merge -> Switch -> (the body) -> NextIteration -> Merge
 *
 * with an Exit on its Switch's other side, and all of a loop's Switches read one LoopCond.
 */

import { checkNesting } from "../shared/limits.ts";
import { createNode, FunctionAttribute, getNodeName, type NodeDef } from "./definitions.ts";

interface Variable {
  readonly enter: NodeDef;
  readonly merge: NodeDef;
  readonly branch: NodeDef;
  readonly next: NodeDef;
}

interface Loop {
  readonly condition: NodeDef;
  readonly variables: Variable[];
  readonly exits: NodeDef[];
  /** Its `While`, once that is made. */
  lifted?: NodeDef;
}

const hasOp = (node: NodeDef | undefined, op: string): boolean => node?.op === op || node?.op === `Ref${op}`;

/** `nodes` with a `While` instead of each loop's frame, and an `Identity` instead of each Exit. */
export function liftLoops(nodes: readonly NodeDef[]): readonly NodeDef[] {
  return nodes.some((node) => node.op === "LoopCond") ? new Frames(nodes).getOutermostNodes() : nodes;
}

class Frames {
  readonly #nodes: readonly NodeDef[];
  readonly #byName: Map<string, NodeDef>;
  /** The loop of each LoopCond, and the loop and the variable index of each Enter, Switch and Exit. */
  readonly #loops = new Map<NodeDef, Loop>();
  readonly #variableByNode = new Map<NodeDef, readonly [Loop, number]>();

  constructor(nodes: readonly NodeDef[]) {
    this.#nodes = nodes;
    this.#byName = new Map(nodes.map((node) => [node.name, node]));
    for (const node of nodes) if (hasOp(node, "Switch")) this.#addVariable(node);
    for (const node of nodes) {
      const entry = hasOp(node, "Exit")
        ? this.#variableByNode.get(this.#findProducer(node.inputs[0])!)
        : undefined;
      if (!entry) continue;
      this.#variableByNode.set(node, entry);
      entry[0].exits.push(node);
    }
  }

  getOutermostNodes(): NodeDef[] {
    const inside = this.#findNodesInFrames();
    const outside = this.#nodes.filter((node) => !inside.has(node));
    return [...new Set(outside.flatMap((node) => this.#replace(node, 1)))];
  }

  #findProducer(reference: string | undefined): NodeDef | undefined {
    return reference === undefined ? undefined : this.#byName.get(getNodeName(reference));
  }

  #addVariable(branch: NodeDef): void {
    const [merge, condition] = branch.inputs.map((input) => this.#findProducer(input));
    if (!condition || !merge || !hasOp(condition, "LoopCond") || !hasOp(merge, "Merge")) return;
    const sources = merge.inputs.map((input) => this.#findProducer(input));
    const enter = sources.find((node) => hasOp(node, "Enter"));
    const next = sources.find((node) => hasOp(node, "NextIteration"));
    if (!enter || !next) return;
    const loop = this.#loops.getOrInsert(condition, { condition, variables: [], exits: [] });
    const entry = [loop, loop.variables.push({ enter, merge, branch, next }) - 1] as const;
    this.#variableByNode.set(enter, entry).set(branch, entry);
  }

  /** The nodes downstream of an Enter and upstream of the Exit of an outermost loop. */
  #findNodesInFrames(): Set<NodeDef> {
    const consumers = new Map<NodeDef | undefined, NodeDef[]>();
    for (const node of this.#nodes) {
      for (const source of [...node.inputs, ...node.controls].map((name) => this.#findProducer(name))) {
        consumers.getOrInsert(source, []).push(node);
      }
    }
    const inside = new Set(this.#nodes.filter((node) => hasOp(node, "Enter"))), nested = new Set<Loop>();
    for (const node of inside) {
      for (const consumer of consumers.get(node) ?? []) {
        const [loop] = this.#variableByNode.get(consumer) ?? [];
        if (!hasOp(consumer, "Exit")) inside.add(consumer);
        if (!loop || !hasOp(consumer, "Enter") || nested.has(loop)) continue;
        nested.add(loop);
        for (const exit of loop.exits) inside.add(exit);
      }
    }
    return inside;
  }

  /** The replacement of `node` in the frame that consumes it. */
  #replace(node: NodeDef, depth: number): NodeDef[] {
    const { name } = node, entry = this.#variableByNode.get(node);
    // The rest of a loop without its Switch or Merge becomes an unsupported op, with unknown outputs.
    if (!entry && (hasOp(node, "Exit") || hasOp(node, "NextIteration"))) {
      return [createNode(name, "PartOfALoop", [])];
    }
    if (!entry || !hasOp(node, "Exit")) return [node];
    const [loop, index] = entry, lifted = loop.lifted ??= this.#lift(loop, depth);
    return [lifted, createNode(name, "Identity", [`${lifted.name}:${index}`])];
  }

  #lift({ condition, variables }: Loop, depth: number): NodeDef {
    checkNesting(depth, "loops");
    const constants = new Set<NodeDef>();
    const test = condition.inputs.slice(0, 1), steps = variables.map(({ next }) => next.inputs[0] ?? "");
    const [condNodes, bodyNodes] = [test, steps].map((roots) =>
      this.#collect(roots, variables, constants, depth)
    );

    // Loop invariants become unchanged loop variables, as in the loops that TensorFlow 2 writes.
    const carried = [...constants].map(({ name }) => name);
    const parameters = [...variables.map(({ merge }) => merge.name), ...carried];
    const enters = [...variables.map(({ enter }) => enter), ...constants];
    const createFunction = (nodes: NodeDef[], results: string[]): FunctionAttribute =>
      new FunctionAttribute({ parameters, nodes, results, effects: [] });
    return createNode(condition.name, "While", enters.map((enter) => enter.inputs[0] ?? ""), {
      cond: createFunction(condNodes!, test),
      body: createFunction(bodyNodes!, [...steps, ...carried]),
      T: enters.map((enter) => enter.attribute("T")),
    });
  }

  /** The nodes of one frame that `roots` need. The Enters that it meets are added to `constants`. */
  #collect(roots: string[], variables: Variable[], constants: Set<NodeDef>, depth: number): NodeDef[] {
    const merges = new Set(variables.map(({ merge }) => merge));
    const branches = new Map(variables.map(({ branch, merge }) => [branch, merge.name]));
    const needed = new Set(roots.map((root) => this.#findProducer(root))), nodes = new Set<NodeDef>();
    for (const node of needed) {
      if (!node || merges.has(node)) continue;
      const merge = branches.get(node);
      // The body reads a Switch's second output, so its replacement has two.
      if (merge) {
        nodes.add(
          createNode(node.name, "IdentityN", [merge, merge], { T: Array(2).fill(node.attribute("T")) }),
        );
      } else if (hasOp(node, "Enter")) constants.add(node);
      else {
        const replaced = this.#replace(node, depth + 1), first = replaced[0]!;
        if (!nodes.has(first)) {
          for (const name of [...first.inputs, ...first.controls]) needed.add(this.#findProducer(name));
        }
        for (const part of replaced) nodes.add(part);
      }
    }
    return [...nodes];
  }
}
