/** Parameters, buffers and constants. Only small constants are read, since they may hold sizes or indices. */

import { type Elements, MAX_FOLDED } from "../../shape/mod.ts";
import { decodeElements, getByteWidth } from "../shared/decode_elements.ts";
import { asList, asObject, asString, type Json, readJsonObject } from "../shared/json.ts";
import type { ModelFiles } from "../shared/model_files.ts";
import { decodeTensorMeta, decodeUnion } from "./schema.ts";

/** Whether `strides` are those of a row-major tensor of `sizes`. */
function isContiguous(sizes: readonly number[], strides: unknown): boolean {
  let count = 1;
  return sizes.toReversed().every((size, i) => {
    const isExpected = size === 1 || decodeUnion(asList(strides).at(-1 - i))[1] === count;
    count *= size;
    return isExpected;
  });
}

/** Returns the elements of the tensor with the qualified `name`, if it is small and stored as plain bytes. */
type PayloadReader = (name: string) => Promise<Elements | undefined>;

/** Reads the index of the payloads of the program `programName`, in the archive directory `root`. */
export async function openPayloads(
  files: ModelFiles,
  root: string,
  programName: string,
): Promise<PayloadReader> {
  const configs: { directory: string; config: Json }[] = [];
  for (const kind of ["constants", "weights"]) {
    const directory = `${root}data/${kind}/`;
    const content = await files.open(`${directory}${programName}_${kind}_config.json`);
    if (content) configs.push({ directory, config: asObject(readJsonObject(content).config) });
  }
  return async (name) => {
    const found = configs.find(({ config }) => Object.hasOwn(config, name));
    const { path_name: fileName, use_pickle: isPickled, tensor_meta: meta } = asObject(found?.config[name]);
    const { dtype, sizes } = decodeTensorMeta(meta), width = getByteWidth(dtype);
    if (!found || isPickled || !width || !sizes?.every((size) => typeof size === "number")) return undefined;
    const count = sizes.reduce((a, b) => a * b, 1), path = found.directory + asString(fileName);
    if (count > MAX_FOLDED || files.entrySizes!.get(path) !== count * width) return undefined;
    if (!isContiguous(sizes, asObject(meta).strides)) return undefined;
    const content = (await files.open(path))!;
    return decodeElements(dtype, content.read(0, content.size), count);
  };
}
