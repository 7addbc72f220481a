/** Lookup tables: https://www.tensorflow.org/api_docs/python/tf/raw_ops. */

import {
  defineOp,
  Dim,
  type DType,
  dtype,
  type Op,
  partialShape,
  Shape,
  TensorInfo,
} from "../../../lib/rule/mod.ts";
import { createDeclaredShape } from "../../common/builders/standard_rules.ts";
import { defineEffectOp, defineScalarOp } from "../shared/builders.ts";

const ENTRY = { key_dtype: dtype(), value_dtype: dtype(), value_shape: partialShape([]) };

/** The handle describes one key and one value. Input 0 of a dense table is a key; other tables have scalar keys. */
function defineTableOp(name: string, handle: DType = "resource"): Op<typeof ENTRY> {
  return defineOp({
    name,
    attrs: ENTRY,
    infer(c, { key_dtype, value_dtype, value_shape }) {
      const items = [
        new TensorInfo(key_dtype, c.inputs[0]?.shape ?? Shape.SCALAR),
        new TensorInfo(value_dtype, createDeclaredShape(c, value_shape)),
      ];
      const contents = { length: Dim.of(2), common: TensorInfo.UNKNOWN, items };
      const shape = Shape.of(handle === "resource" ? [] : [2]);
      c.setInfo(0, new TensorInfo(handle, shape, undefined, { contents }));
    },
  });
}

/** A table that is filled once. */
export const HashTableV2 = defineTableOp("HashTableV2");
/** `HashTableV2`, with a handle of two strings. */
export const HashTable = defineTableOp("HashTable", "string");
export const MutableHashTableV2 = defineTableOp("MutableHashTableV2");
export const MutableHashTableOfTensorsV2 = defineTableOp("MutableHashTableOfTensorsV2");
/** A table with open addressing, whose keys and values may be vectors. */
export const MutableDenseHashTableV2 = defineTableOp("MutableDenseHashTableV2");

/** The value of each key. Keys may be vectors, so the output rank is unknown for an unknown table. */
export const LookupTableFindV2 = defineOp({
  name: "LookupTableFindV2",
  infer(c) {
    const entry = c.info(0).details.contents?.items ?? [];
    const [key = Shape.UNKNOWN, value = Shape.UNKNOWN] = entry.map((item) => item.shape);
    const keys = c.withRankAtLeast(c.input(1), key.rank ?? 0);
    if (!keys.dims || !key.dims) return c.setOutput(0, Shape.UNKNOWN, c.dtype(2) ?? null);
    const batchRank = keys.dims.length - key.dims.length;
    c.merge(c.subshape(keys, batchRank), key, "the last axes of keys must match the table's key shape");
    c.setOutput(0, c.concatenate(c.subshape(keys, 0, batchRank), value), c.dtype(2) ?? null);
  },
});

/** `LookupTableFindV2`, for a handle of two strings. */
export const LookupTableFind = { ...LookupTableFindV2, name: "LookupTableFind" };

export const LookupTableExportV2 = defineOp({
  name: "LookupTableExportV2",
  attrs: { Tkeys: dtype(), Tvalues: dtype() },
  outputs: () => 2,
  infer(c, { Tkeys, Tvalues }) {
    // A dense table exports matrices, and its handle does not distinguish it from other tables.
    c.setOutput(0, Shape.UNKNOWN, Tkeys);
    c.setOutput(1, Shape.UNKNOWN, Tvalues);
  },
});

// The ops without `V2` take a handle of two strings.
export const LookupTableSizeV2 = defineScalarOp("LookupTableSizeV2", "int64");
export const LookupTableSize = defineScalarOp("LookupTableSize", "int64");
export const InitializeTableV2 = defineEffectOp("InitializeTableV2");
export const InitializeTable = defineEffectOp("InitializeTable");
export const InitializeTableFromTextFileV2 = defineEffectOp("InitializeTableFromTextFileV2");
export const InitializeTableFromTextFile = defineEffectOp("InitializeTableFromTextFile");
export const LookupTableImportV2 = defineEffectOp("LookupTableImportV2");
export const LookupTableImport = defineEffectOp("LookupTableImport");
export const LookupTableInsertV2 = defineEffectOp("LookupTableInsertV2");
export const LookupTableRemoveV2 = defineEffectOp("LookupTableRemoveV2");
