/** Attributes that an op's framework defines, whether or not its shape function reads them. */

import type { Attribute } from "./attributes.ts";
import type { Op } from "./op.ts";
import type { Registry } from "./registry.ts";

/**
 * An attribute that the framework defines, and that does not affect shapes. Its value is not validated.
 * @internal
 */
export type IgnoredAttribute = Attribute<unknown, unknown, true>;

/** By domain and op name, the attribute names of the framework's schema, separated by spaces. */
export type SchemaTable = Readonly<Record<string, Readonly<Record<string, string>>>>;

/** An op does not know its domain, so each table comes with the registry that does. */
const sources: { readonly registry: Registry; readonly getTables: () => readonly SchemaTable[] }[] = [];

/** Gives the ops of `registry` the schemas of `getTables`, which runs only once a node has an undeclared attribute. */
export function registerSchemas(registry: Registry, getTables: () => readonly SchemaTable[]): void {
  sources.push({ registry, getTables });
}

/**
 * The attribute names in the schemas of `op`, of which an op that frameworks share has several. It is lazy, since
 * checking a domain evaluates its ops.
 */
export function* generateSchemaAttributes(op: Op): Generator<string> {
  for (const { registry, getTables } of sources) {
    for (const [domain, schemas] of getTables().flatMap((table) => Object.entries(table))) {
      if (Object.hasOwn(schemas, op.name) && registry.find(domain, op.name, op.sinceVersion) === op) {
        yield* schemas[op.name]!.split(" ");
      }
    }
  }
}
