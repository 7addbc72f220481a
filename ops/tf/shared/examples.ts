/** Adapts an op's example, whose axes are already permuted to the layout, to an attribute's value. */

import { type DimLike, mapExampleShapes, type OpExample } from "../../../lib/rule/mod.ts";

type Dims = readonly (DimLike | null)[];
type Adaptation = Partial<OpExample> | false;

const VECTOR_WIDTH = 4;

const isImage = (shape: Dims): boolean => shape[0] === "N";
const scaleSymbols = (shape: Dims, symbols: readonly string[]): Dims =>
  shape.map((dim) => symbols.includes(dim as string) ? `${VECTOR_WIDTH}*${dim}` : dim);

/** For a `VECT` data format: appends the vector axis to each image, and to each constant shape of one. */
export function vectorizeData(format: unknown, example: OpExample): Adaptation {
  if (!String(format).includes("_VECT_")) return false;
  const vectorize = (shape: Dims): Dims =>
    isImage(shape)
      ? [...shape, VECTOR_WIDTH]
      : scaleSymbols(shape, format === "NCHW_VECT_C" ? ["C", "K"] : []);
  const inputs = { ...mapExampleShapes(example, vectorize).inputs };
  for (const [name, input] of Object.entries(inputs)) {
    const values = input && "values" in input && input.values;
    if (Array.isArray(values) && values.length >= 4) {
      inputs[name] = { values: vectorize(values) as DimLike[] };
    }
  }
  return { inputs };
}

/** For `OIHW_VECT_I`: appends the vector axis to the filter. */
export const vectorizeFilter = (format: unknown, example: OpExample): Adaptation =>
  format === "OIHW_VECT_I" &&
  mapExampleShapes(
    example,
    (shape) =>
      isImage(shape) ? scaleSymbols(shape, ["C"]) : shape.length === 4 ? [...shape, VECTOR_WIDTH] : shape,
  );

/** For `EXPLICIT` padding: pads each spatial axis by `p`. */
export function addExplicitPaddings(padding: unknown, { attrs }: OpExample): Adaptation {
  if (padding !== "EXPLICIT") return false;
  const rank = Array.isArray(attrs.strides) ? attrs.strides.length : 4;
  const channelAxis = /^NC|FIRST/.test(String(attrs.data_format)) ? 1 : rank - 1;
  const pads = Array.from(
    { length: rank },
    (_, axis) => axis === 0 || axis === channelAxis ? [0, 0] : ["p", "p"],
  );
  return { attrs: { explicit_paddings: pads.flat() } };
}
