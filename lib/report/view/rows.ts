/** Tensors as table rows, under their display names. */

import { simplifiedSizes } from "../../analysis/sizes/simplified.ts";
import type { Value } from "../../analysis/shared/inlined_graph.ts";
import { createNameError, memoizeByKey, memoizeUnbounded, quote } from "../../base/mod.ts";
import { abbreviate, Dim } from "../../dim/mod.ts";
import { getModulePath, type ModulePath, type Tensor } from "../../graph/mod.ts";
import type { Frame, Inference, TensorEntry } from "../../infer/mod.ts";
import type { Shape } from "../../shape/mod.ts";
import { compressNames } from "../modules/compress_names.ts";
import { findLayers } from "../modules/layers.ts";
import { createNameFilter, expandPortPattern, type Renaming } from "../shared/names.ts";

export interface Row {
  readonly name: string;
  /** `input`, `output`, `constant`, or the op that computes it. */
  readonly kind: string;
  readonly dtype: string;
  readonly shape: Shape;
  /** Its shape at the example's sizes; undefined if there are none, or it is in a branch that they skip. */
  readonly example: Shape | undefined;
  /** Whether `shape` depends on a declared shape. */
  readonly isDeclared: boolean;
  /** The tensor that has `shape`. */
  readonly location: TensorLocation;
}

export interface TensorRow extends Row {
  /** The other names that it can be found by: its own in the file, its node's and its module's. */
  readonly getAliases: () => string[];
}

type TensorLocation = { readonly tensor: Tensor; readonly frame: Frame };

/** A key that is stable across `bind`, which creates new frames. */
const getLocationKey = ({ tensor, frame }: TensorLocation): string => `${frame.path}\n${tensor.name}`;

/** The first axis of `shape` whose simplified dimension has `formula` as a part, or -1. */
export const findAxisUsing = (inference: Inference, { dims = [] }: Shape, formula: Dim): number =>
  dims.findIndex((size) => {
    const marker = Dim.symbol("marker");
    return size.complexity > 1 &&
      abbreviate(simplifiedSizes(inference).dim(size), formula, marker).symbols.includes("marker");
  });

export class Rows {
  readonly #inference: Inference;
  readonly #renaming: Renaming;
  readonly #examples: ReadonlyMap<string, Shape> | undefined;
  readonly #replacements: Readonly<Record<string, Dim>>;

  /** `replacements` has the symbols that are shown as another one. */
  constructor(
    inference: Inference,
    renaming: Renaming,
    bound?: Inference,
    replacements = {},
  ) {
    [this.#inference, this.#renaming, this.#replacements] = [inference, renaming, replacements];
    this.#examples = bound &&
      new Map(bound.tensors().map((entry) => [getLocationKey(entry), entry.info.shape]));
  }

  /** The inputs, then the outputs. Those that differ only by a number in their names share a row. */
  createPortRows(): Row[] {
    const { graph: { inputs, outputs }, frames: [frame] } = this.#inference;
    const createRows = (tensors: readonly Tensor[], kind: string): Row[] =>
      tensors.map((tensor) => this.#createRow({ tensor, frame: frame! }, tensor.name, kind));
    const rows = [...createRows(inputs, "input"), ...createRows(outputs, "output")];
    const getKey = ({ kind, dtype, shape, example, isDeclared }: Row): string =>
      [kind, dtype, this.getShapeKey(shape), example && this.getShapeKey(example), isDeclared].join("\n");
    const groups = Map.groupBy(rows, getKey);
    const patterns = new Map([...groups.values()].flatMap((group) => {
      const byName = new Map(group.map((row) => [row.name, row]));
      return [...compressNames([...byName.keys()])].map(([name, [first]]) =>
        [byName.get(first!)!, name] as const
      );
    }));
    return rows.flatMap((row) =>
      patterns.has(row) ? { ...row, name: this.renamePattern(patterns.get(row)!) } : []
    );
  }

  /** A key that is equal for shapes that differ only in symbols that are shown as one. */
  readonly getShapeKey: (shape: Shape) => string = memoizeUnbounded((shape) =>
    shape.toString((dim) => String(dim.substitute(this.#replacements)))
  );

  /** Every tensor, or those that match `filter`. `findFormula` resolves an abbreviation. Throws if none matches. */
  createTensorRows(filter: readonly string[], findFormula: (name: string) => Dim | undefined): TensorRow[] {
    const { inputs, outputs } = this.#inference.graph,
      [inputSet, outputSet] = [new Set(inputs), new Set(outputs)];
    const joinPath = memoizeByKey(({ path = [], separator }: ModulePath) =>
      path.map((segment) => segment.name).join(separator)
    );
    const all = this.#inference.tensors().map((entry: TensorEntry): TensorRow => {
      const { name, tensor, frame } = entry, node = frame.graph.getProducer(tensor);
      const isConstant = frame.graph.sourceInfos[tensor.id] && !frame.graph.inputs.includes(tensor);
      const source = node?.op.name ?? (inputSet.has(tensor) ? "input" : isConstant ? "constant" : "argument");
      const getAliases = (): string[] =>
        node ? [name, node.name, joinPath(getModulePath(node))] : [name, "", ""];
      const kind = outputSet.has(tensor) ? `${source}, output` : source;
      return Object.assign(this.#createRow(entry, name, kind), { getAliases });
    });
    if (filter.length === 0) return all;
    const selected = new Set(filter.flatMap((pattern) => {
      const matches = createNameFilter([pattern]), names = new Set(this.#findTensorNames(pattern));
      const rows = all.filter((row) => {
        const aliases = row.getAliases();
        return names.has(aliases[0]!) || matches(row.name) || aliases.some(matches);
      });
      const formula = rows.length > 0 ? undefined : findFormula(pattern);
      return formula ? all.filter(({ shape }) => findAxisUsing(this.#inference, shape, formula) >= 0) : rows;
    }));
    const found = all.filter((row) => selected.has(row));
    if (found.length > 0) return found;
    const segments = new Set(all.flatMap(({ name }) => name.split("/")).filter(Boolean));
    const detail = `no tensor matches ${filter.map(quote).join(" or ")}`;
    throw createNameError("Cannot filter", detail, filter[0]!, segments);
  }

  /** The names of the tensors that a displayed name stands for: those of a layer, or of a folded row of ports. */
  #findTensorNames(name: string): readonly string[] {
    const original = [...this.#renaming.layers].find(([, to]) => to === name)?.[0] ?? name;
    const steps = findLayers(this.#inference, original).flatMap(({ steps }) => steps);
    return [
      ...steps.flatMap(({ writes }) => writes.map((value) => value.name)),
      ...expandPortPattern(this.#inference, original),
    ];
  }

  /** The display name of a folded row of inputs or outputs. */
  renamePattern(pattern: string): string {
    return this.#renaming.layers.get(pattern) ?? pattern;
  }

  createValueRow(value: Value): Row {
    return this.#createRow(value, value.name, "");
  }

  #createRow(location: TensorLocation, tensorName: string, kind: string): Row {
    const { dtype = "?", shape, details } = this.#inference.info(location.tensor, location.frame);
    const example = this.#examples?.get(getLocationKey(location)),
      name = this.#renaming.renameTensor(tensorName);
    return { name, kind, dtype, shape, example, isDeclared: !!details.declared, location };
  }
}
