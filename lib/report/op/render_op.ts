/** Renders the general formulas of ops. */

import { checkResult, createArgumentError } from "../../base/mod.ts";
import { dim, type FormatOptions, parseCondition } from "../../formula/mod.ts";
import { Shape } from "../../shape/mod.ts";
import {
  type Block,
  type Cell,
  createCode,
  createList,
  createParagraph,
  createSection,
  createTable,
  type Formula,
  joinCells,
} from "../shared/blocks.ts";
import { createFormula, createRelation, createWhereClause, Notation } from "../shared/notation.ts";
import type { TableFormat } from "../shared/options.ts";
import { writeBlocks } from "../writers/write_blocks.ts";
import type { OpAttribute, OpDescription, OpTensor } from "./description.ts";

const SAME = "The first output has the shape of the first input";
const OPEN = "No general formula is listed";

/** A single formula if all `items` are mathematical, so that it is typeset and wrapped as a unit. */
function formatTuple(items: readonly Cell[]): Cell {
  const isFormula = (item: Cell): item is Formula => typeof item === "object" && "latex" in item;
  if (!items.some(isFormula) || !items.every((item) => isFormula(item) || /^[-\d.]+$/.test(String(item)))) {
    return ["(", joinCells(items, ", "), ")"];
  }
  return createFormula(
    () => `(${items.map((item) => isFormula(item) ? item.text() : item).join(", ")})`,
    (unicode) => `(${items.map((item) => isFormula(item) ? item.latex(unicode) : item).join(",\\ ")})`,
  );
}

function formatValue(value: unknown, notation: Notation): Cell {
  if (Array.isArray(value)) return formatTuple(value.map((x) => formatValue(x, notation)));
  if (typeof value === "object" && value && "formula" in value) {
    return notation.formatDim(dim(String(value.formula)));
  }
  return value === undefined ? "?" : value === "" ? '""' : String(value);
}

function formatTensor({ shape, values }: OpTensor, notation: Notation): Cell {
  const sizes = shape ? notation.formatShape(Shape.of(shape)) : "any shape";
  if (!values || !shape) return sizes;
  const elements = values.map((x) => typeof x === "string" ? { formula: x } : x);
  const contents = formatValue(shape.length === 0 ? elements[0] : elements, notation);
  return shape.length > 1 ? [sizes, " holding ", contents] : ["= ", contents];
}

/** The definition of each symbol that the shape function created. */
const formatSymbols = ({ symbols }: OpDescription, notation: Notation): Cell[] =>
  symbols.map(({ name, formula, reason = "it is not known", atMost }) => {
    const symbol = notation.formatSymbol(name);
    if (formula !== undefined) return createRelation(symbol, notation.formatDim(dim(formula)));
    const bounded = atMost === undefined
      ? symbol
      : createRelation(symbol, notation.formatDim(dim(atMost)), "<=", "\\le");
    return [bounded, `: ${reason}`];
  });

function createAttributeTable(attributes: readonly OpAttribute[], notation: Notation): Block {
  const formatOptional = (value: unknown): Cell => value !== undefined && formatValue(value, notation);
  const rows = attributes.map((attribute) => [
    createCode(attribute.name),
    formatOptional(attribute.value),
    attribute.required ? "required" : formatOptional(attribute.default),
    attribute.expects,
  ]);
  return createTable(["Attribute", "Here", "Default", "Takes"], rows);
}

/**
 * Renders one op's inputs, outputs, attributes and constraints.
 * @param description The result of `describeOp`.
 * @param format The output format.
 * @param options Rewrite rules for the formulas.
 */
export function renderOp(
  description: OpDescription,
  format: TableFormat = "text",
  options: Pick<FormatOptions, "rules"> = {},
): string {
  checkResult("renderOp", "description", description, "kind", "describeOp");
  const { name, kind, inputs, outputs, attributes, constraints, assumptions, macs, macsPerElement } =
    description;
  const notation = new Notation({ rules: options.rules });
  const createConditionList = (items: OpDescription["constraints"]): Block =>
    createList(
      items.map(({ formula, reason }) => [notation.formatCondition(parseCondition(formula)), `: ${reason}`]),
    );
  const getOutputLabel = (index: number): string => outputs.length > 1 ? `output ${index}` : "output";
  const tensors = createTable([{ title: createCode(name) }, "Shape"], [
    ...inputs.map((input) => [createCode(input.name), formatTensor(input, notation)]),
    ...outputs.map((output, i) => [getOutputLabel(i), formatTensor(output, notation)]),
  ]);
  const summary = kind === "same"
    ? `${SAME}.`
    : `${OPEN}. Give its inputs' shapes to run its shape function.`;
  return writeBlocks([
    kind === "formula" ? tensors : createParagraph(createCode(name), `: ${summary}`),
    ...createWhereClause(formatSymbols(description, notation)),
    ...createSection("Constraints", createConditionList(constraints)),
    ...createSection("The formulas assume", createConditionList(assumptions)),
    ...macs === undefined ? [] : [
      createParagraph(
        "Multiply-accumulates: ",
        notation.formatDim(dim(macsPerElement ?? macs)),
        macsPerElement !== undefined && " for each element of the output",
      ),
    ],
    createAttributeTable(attributes, notation),
  ], format);
}

/**
 * Renders a table of ops, in which those with the same formula share a row.
 * @param descriptions Results of `describeOp`.
 * @param format The output format.
 * @param options Rewrite rules for the formulas.
 */
export function renderOps(
  descriptions: readonly OpDescription[],
  format: TableFormat = "text",
  options: Pick<FormatOptions, "rules"> = {},
): string {
  if (!Array.isArray(descriptions) || !descriptions.every((description) => description?.kind)) {
    const expected = "an array, each element the result of describeOp";
    throw createArgumentError("renderOps", "descriptions", expected, descriptions);
  }
  const notation = new Notation({ rules: options.rules });
  const formatNames = (ops: readonly OpDescription[]): Cell =>
    joinCells(ops.map(({ name }) => createCode(name)), ", ");
  const getExplicitAttributes = ({ attributes }: OpDescription): [string, unknown][] =>
    attributes.flatMap(({ name, value }) => value === undefined ? [] : [[name, value]]);
  const filterByKind = (kind: OpDescription["kind"]): OpDescription[] =>
    descriptions.filter((op) => op.kind === kind);
  const opGroups = Map.groupBy(
    filterByKind("formula"),
    (op) =>
      JSON.stringify([
        op.inputs,
        getExplicitAttributes(op),
        op.outputs,
        op.constraints.map((x) => x.formula),
        op.symbols,
      ]),
  );
  const rows = [...opGroups.values()].map((ops) => {
    const op = ops[0]!;
    const given = [
      ...op.inputs.map((input) => [createCode(input.name), " ", formatTensor(input, notation)]),
      ...getExplicitAttributes(op).map((
        [name, value],
      ) => [createCode(name), " = ", formatValue(value, notation)]),
    ];
    const conditionCells = [
      ...op.constraints.map(({ formula }) => notation.formatCondition(parseCondition(formula))),
      ...formatSymbols(op, notation),
    ];
    return [
      formatNames(ops),
      joinCells(given, ", "),
      joinCells(op.outputs.map((output) => formatTensor(output, notation)), ", "),
      joinCells(conditionCells, "; "),
    ];
  });
  const createNameSection = (title: string, ops: readonly OpDescription[]): Block[] =>
    ops.length === 0 ? [] : createSection(title, createParagraph(formatNames(ops)));
  return writeBlocks([
    createTable(["Op", "Given", "Outputs", "Where"], rows),
    ...createNameSection(SAME, filterByKind("same")),
    ...createNameSection(OPEN, filterByKind("open")),
  ], format);
}
