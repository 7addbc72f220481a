/** An op's general formula, or those of a whole framework. */

import { DOMAINS, lazyRegistry as registry } from "../../ops/domains.ts";
import { InputError, mapValues, quote, suggestName } from "../base/mod.ts";
import { parseShape } from "../formula/mod.ts";
import { describeOp } from "../report/op/description.ts";
import { renderOp, renderOps } from "../report/op/render_op.ts";
import type { TableFormat } from "../report/shared/options.ts";
import { type Op, registerSchemas } from "../rule/mod.ts";
import { type Command, formatResult } from "./command.ts";
import { parseAttribute, parseBindings, parsePairs } from "./parse_values.ts";

/** Domains by the names that `mod.ts` exports their ops under. A domain's own name is accepted too. */
const EXPORTED_DOMAINS = new Map(
  Object.entries(DOMAINS).flatMap(([domain, { exportName }]) => exportName ? [[exportName, domain]] : []),
);

const resolveDomain = (name: string): string => EXPORTED_DOMAINS.get(name) ?? name;

/** The ops of the domain `name`, or none if there is no such domain. No other domain is loaded. */
async function loadOps(name: string): Promise<Op[]> {
  await registry.load([resolveDomain(name)]);
  return registry.opsOf(resolveDomain(name));
}

/**
 * The op of a PyTorch module or a Keras layer. Keras has the first choice of its own spelling, as in `Conv2D` and
 * `layers.Dense`.
 */
async function findLayerOp(name: string): Promise<Op | undefined> {
  const layerName = name.replace(/^((tf\.)?keras\.)?(layers\.)?/, "");
  const findKerasLayer = async (): Promise<Op | undefined> =>
    (await loadOps("keras")).find((op) => op.name === layerName);
  const layer = layerName !== name || /\dD/.test(name) ? await findKerasLayer() : undefined;
  return layer ??
    (await import("../../ops/aten/shared/module_names.ts")).findTorchOp(await loadOps("aten"), name) ??
    await findKerasLayer();
}

export const runOpCommand: Command = async (request) => {
  const { options, operands: [name = ""] } = request, format = request.format as TableFormat;
  const whole = await loadOps(name);
  if (whole.length > 0) {
    const descriptions = whole.map((op) => describeOp(op));
    return {
      output: formatResult(request, descriptions, (all) => renderOps(all, format, { rules: options.rule })),
    };
  }

  const dot = name.lastIndexOf("."), prefix = dot < 0 ? "onnx" : name.slice(0, dot);
  await registry.load([resolveDomain(prefix)]);
  const op = registry.find(resolveDomain(prefix), name.slice(dot + 1)) ?? await findLayerOp(name);
  if (!op) {
    await registry.load(EXPORTED_DOMAINS.values());
    const names = [...EXPORTED_DOMAINS].flatMap(([short, domain]) =>
      registry.opsOf(domain).map((op) => `${short}.${op.name}`)
    );
    const nearest = suggestName(dot < 0 ? `onnx.${name}` : name, names);
    const advice = nearest.endsWith("?")
      ? nearest
      : `; to list them, name one of ${[...EXPORTED_DOMAINS.keys()].join(", ")}`;
    throw new InputError(`Cannot find the op ${quote(name)}${advice}`);
  }
  registerSchemas(registry, (await import("../../ops/schemas.ts")).getSchemaTables);
  const description = describeOp(op, {
    inputs: mapValues(parsePairs("input", options.input), parseShape),
    attrs: mapValues(parsePairs("attr", options.attr), (text, name) => parseAttribute(text, op.attrs[name])),
    assume: options.assume,
    bindings: parseBindings("bind", options.bind),
  });
  return {
    output: formatResult(request, description, (one) => renderOp(one, format, { rules: options.rule })),
  };
};
