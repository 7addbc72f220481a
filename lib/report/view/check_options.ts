/** Validates the options of `render`. */

import {
  checkOptions,
  checkRecord,
  createArgumentError,
  createNameError,
  InputError,
  quote,
} from "../../base/mod.ts";
import { toStringList } from "../shared/names.ts";
import type { RenderOptions } from "../shared/options.ts";

const OPTION_NAMES = [
  "format",
  "all",
  "filter",
  "depth",
  "columns",
  "drop",
  "omit",
  "rename",
  "rules",
  "example",
  "title",
  "math",
  "standalone",
  "caption",
  "label",
] as const;

const CHOICES = {
  columns: ["type", "config", "shape", "dtype", "parameters", "macs"],
  omit: ["io", "layers", "total", "sizes"],
  math: ["github", "dollars", "unicode"],
};

export function checkDepth(caller: string, depth = 1): void {
  if (!Number.isInteger(depth) || depth < 1) {
    throw createArgumentError(caller, "depth", "an integer from 1 up", depth);
  }
}

export function checkRenderOptions(options: RenderOptions): void {
  checkOptions("render", options, OPTION_NAMES);
  const { depth, example = {}, caption, label } = options;
  checkRecord("render", "example", example, "{ H: 224 }");
  checkDepth("render", depth);
  for (const name of ["columns", "omit", "math"] as const) {
    for (const value of toStringList("render", name, options[name])) {
      if (CHOICES[name].includes(value)) continue;
      throw createNameError(`Cannot use ${quote(value)} for ${name}`, "it is unknown", value, CHOICES[name]);
    }
  }
  for (const name of ["title", "caption", "label"] as const) {
    if (typeof (options[name] ?? "") !== "string") {
      throw createArgumentError("render", name, "a string", options[name]);
    }
  }
  const isListing = options.all || toStringList("render", "filter", options.filter).length > 0;
  const layerOption = (["depth", "columns", "drop"] as const).find((name) =>
    [options[name] ?? []].flat().length > 0
  );
  if (isListing && layerOption && options.format !== "html") {
    throw new InputError(
      "it applies to the layer table, which all and filter replace with a list of tensors",
      { context: `Cannot use ${layerOption}` },
    );
  }
  if (label === undefined) return;
  const context = `Cannot use the label ${quote(label)}`;
  if (!caption) throw new InputError("it requires a caption, which gives the table its number", { context });
  if (!/^[\w:./+-]+$/.test(label)) {
    throw new InputError("it may contain only ASCII letters, digits and _:./+-", { context });
  }
}
