import type { Op } from "./op.ts";

/** By domain, the ops that any registry has, and the deferred ones that are not evaluated yet. */
const registeredOps = new Map<string, WeakSet<Op>>(), deferredOps = new Map<string, () => readonly Op[]>();

function recordOps(domain: string, ops: readonly Op[]): void {
  const recorded = registeredOps.getOrInsertComputed(domain, () => new WeakSet());
  for (const op of ops) recorded.add(op);
}

/** Whether a registry has `op` in `domain`. Ops of different domains share names, and a node records no domain. */
export function isInDomain(op: Op, domain: string): boolean {
  const getOps = deferredOps.get(domain);
  if (getOps && deferredOps.delete(domain)) recordOps(domain, getOps());
  return registeredOps.get(domain)?.has(op) ?? false;
}

/** Ops by domain and name, for readers to look up. Domains are ONNX's, and `tf`, `openvino` and so on. */
export class Registry {
  /** By domain and name, the versions of an op, newest first. */
  readonly #ops = new Map<string, Map<string, readonly Op[]>>();
  readonly #deferred = new Map<string, () => readonly Op[]>();
  readonly #loaders = new Map<string, () => Promise<readonly Op[]>>();

  /**
   * Adds ops, replacing earlier ops of the same names.
   * @param domain The domain of the ops.
   * @param ops The ops. Those that share a name are the versions of one op, and differ in `sinceVersion`.
   */
  register(domain: string, ...ops: Op[]): this {
    const byName = this.#getDomain(domain) ?? new Map<string, readonly Op[]>();
    for (const [name, versions] of Map.groupBy(ops, (op) => op.name)) {
      byName.set(name, versions.reverse().sort((a, b) => (b.sinceVersion ?? 0) - (a.sinceVersion ?? 0)));
    }
    this.#ops.set(domain, byName);
    recordOps(domain, ops);
    return this;
  }

  /**
   * Adds a domain whose ops are computed on its first use.
   * @param domain The domain.
   * @param getOps Returns its ops.
   */
  registerDeferred(domain: string, getOps: () => readonly Op[]): this {
    this.register(domain).#deferred.set(domain, getOps);
    deferredOps.set(domain, getOps);
    return this;
  }

  /**
   * Adds a domain that has no ops until `load` is called for it, as `readModel` does.
   * @param domain The domain.
   * @param loadOps Imports its ops.
   */
  registerLoader(domain: string, loadOps: () => Promise<readonly Op[]>): this {
    this.register(domain).#loaders.set(domain, loadOps);
    return this;
  }

  /**
   * Runs pending loaders, and returns whether there were any.
   * @param domains The domains to load.
   */
  async load(domains: Iterable<string>): Promise<boolean> {
    if (this.#loaders.size === 0) return false;
    const pending = [...new Set(domains)].filter((domain) => this.#loaders.has(domain));
    await Promise.all(pending.map(async (domain) => {
      const ops = await this.#loaders.get(domain)!();
      if (this.#loaders.delete(domain)) this.register(domain, ...ops);
    }));
    return pending.length > 0;
  }

  /**
   * Returns an op, or undefined if there is none.
   * @param domain The op's domain.
   * @param name The op's name.
   * @param version Selects the newest op whose `sinceVersion` is at most this.
   */
  find(domain: string, name: string, version: number = Infinity): Op | undefined {
    return this.#getDomain(domain)?.get(name)?.find((op) => (op.sinceVersion ?? 0) <= version);
  }

  /**
   * Like `find`, but an unsupported op gives a placeholder whose outputs are unknown.
   * @param domain The op's domain.
   * @param name The op's name.
   * @param version Selects the newest op whose `sinceVersion` is at most this.
   */
  resolve(domain: string, name: string, version?: number): Op {
    return this.find(domain, name, version) ?? { name: `${domain}.${name}`, attrs: {} };
  }

  /** The registered domains. */
  get domains(): string[] {
    return [...this.#ops.keys()];
  }

  /**
   * Returns the newest version of each op.
   * @param domain The domain to list.
   */
  opsOf(domain: string): Op[] {
    return [...this.#getDomain(domain)?.values() ?? []].map(([newest]) => newest!);
  }

  #getDomain(domain: string): Map<string, readonly Op[]> | undefined {
    const getOps = this.#deferred.get(domain);
    if (getOps && this.#deferred.delete(domain)) this.register(domain, ...getOps());
    return this.#ops.get(domain);
  }
}
