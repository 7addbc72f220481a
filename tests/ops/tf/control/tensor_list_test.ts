import { tf } from "../../../../mod.ts";
import { inferError, inferOk } from "../../variants.ts";
import { inferOutputs } from "../../control_support.ts";

const ANY = "int32[] = -1", floats = { element_dtype: "float32" };
const [rows] = inferOutputs(tf.TensorListFromTensor, ["[T, N, 8]", ANY]);
const [reserved] = inferOutputs(tf.TensorListReserve, ["[2] = -1, 8", "[] = 3"], floats);
const set = (list, index, item) => inferOutputs(tf.TensorListSetItem, [list, `[] = ${index}`, item])[0];

Deno.test("a list gives back the slices that it was made of", () => {
  inferOk(tf.TensorListGetItem, [rows, "int32[]", ANY], floats, "float32[N, 8]");
  inferOk(tf.TensorListStack, [rows, ANY], floats, "[T, N, 8]");
  inferOk(tf.TensorListGather, [rows, "int32[K]", ANY], floats, "[K, N, 8]");
  inferOk(tf.TensorListConcatV2, [rows, ANY, "int64[0]"], floats, ["[T*N, 8]", "int64[T]"]);
  inferOk(tf.TensorListLength, [rows], {}, "int32[] = T");
  inferError(
    tf.TensorListGetItem,
    [set(reserved, 0, "[N, 8]"), "[] = 0", "[2] = -1, 9"],
    floats,
    /item axis \d must match element_shape/,
  );
});

Deno.test("items that are not set take the shape of those that are", () => {
  inferOk(tf.TensorListStack, [reserved, ANY], floats, "[3, ?, 8]");
  inferOk(tf.TensorListStack, [set(reserved, 1, "[N, 8]"), ANY], floats, "[3, N, 8]");
  inferError(tf.TensorListSetItem, [reserved, "[] = 3", "[N, 8]"], {}, /index/);
  inferError(tf.TensorListStack, [reserved, ANY], { num_elements: 2 }, /num_elements items: expected 2/);
});

Deno.test("each item keeps its own dimensions", () => {
  const list = set(set(set(reserved, 2, "[5, 8]"), 0, "[1, 8]"), 1, "[2, 8]");
  inferOk(tf.TensorListGetItem, [list, "[] = 2", ANY], floats, "[5, 8]");
  inferOk(tf.TensorListConcat, [list], floats, ["[8, 8]", "[3]"]);
  inferOk(
    tf.TensorListGetItem,
    [...inferOutputs(tf.TensorListSplit, ["[5, C]", ANY, "[2] = 1, 4"]), "[] = 1", ANY],
    floats,
    "[4, C]",
  );
});

Deno.test("a list grows and shrinks", () => {
  const [one] = inferOutputs(tf.TensorListPushBack, [
    ...inferOutputs(tf.EmptyTensorList, [ANY, ANY], floats),
    "[N]",
  ]);
  inferOk(tf.TensorListPopBack, [one, ANY], floats, ["variant[]", "[N]"]);
  inferOk(tf.TensorListStack, [...inferOutputs(tf.TensorListResize, [one, "[] = K"]), ANY], floats, "[K, N]");
  inferOk(
    tf.TensorListStack,
    [...inferOutputs(tf.TensorListScatterV2, ["[2, C]", "[2] = 4, 0", ANY, ANY]), ANY],
    floats,
    "[5, C]",
  );
});

Deno.test("the items of an unknown list have the shape that the reading node declares", () => {
  inferOk(tf.TensorListStack, ["variant[]", "[2] = -1, 8"], floats, "float32[?, ?, 8]");
  inferOk(tf.TensorListGetItem, ["variant[]", "int32[]", ANY], floats, "float32 ?");
});

Deno.test("a tensor array grows only if it may", () => {
  const [handle, flow] = inferOutputs(tf.TensorArrayV3, ["[] = 2"], { dtype: "float32" });
  const [growing, start] = inferOutputs(tf.TensorArrayV3, ["[] = 2"], {
    dtype: "float32",
    dynamic_size: true,
  });
  const [written] = inferOutputs(tf.TensorArrayWriteV3, [growing, "[] = 4", "[N, 3]", start]);
  inferOk(tf.TensorArraySizeV3, [growing, written], {}, "int32[] = 5");
  inferOk(tf.TensorArrayReadV3, [growing, "[] = 4", written], {}, "[N, 3]");
  inferOk(tf.TensorArrayGatherV3, [growing, "int32[K]", written], {}, "[K, N, 3]");
  inferError(tf.TensorArrayWriteV3, [handle, "[] = 4", "[N, 3]", flow], {}, /index/);
});

Deno.test("a tensor array is filled from a tensor's slices or parts, and joined again", () => {
  const [handle, flow] = inferOutputs(tf.TensorArrayV3, ["[] = 2"], { dtype: "float32" });
  const [sliced] = inferOutputs(tf.TensorArrayScatterV3, [handle, "[2] = 1, 0", "[2, N, 3]", flow]);
  const [split] = inferOutputs(tf.TensorArraySplitV3, [handle, "[5, C]", "[2] = 1, 4", flow]);
  inferOk(tf.TensorArrayConcatV3, [handle, sliced], {}, ["[2N, 3]", "int64[2]"]);
  inferOk(tf.TensorArrayReadV3, [handle, "[] = 1", split], {}, "[4, C]");
  inferError(tf.TensorArrayReadV3, [handle, "[] = 2", split], {}, /index/);
  inferError(tf.TensorArrayScatterV3, [handle, "[1] = 0", "[2, N]", flow], {}, /expected 2, got 1/);
  inferError(tf.TensorArraySplitV3, [handle, "[5, C]", "[2] = 1, 3", flow], {}, /expected 4, got 5/);
});

Deno.test("each way to write a list takes symbols, numbers and unknown ranks", () => {
  const [handle, flow] = inferOutputs(tf.TensorArrayV3, ["[] = 2"]),
    [empty] = inferOutputs(tf.EmptyTensorList, [ANY, ANY]);
  for (
    const [op, inputs] of [
      [tf.EmptyTensorList, ["[1] = N", ANY]],
      [tf.TensorListReserve, [ANY, "[] = T"]],
      [tf.TensorListFromTensor, ["[T, N]", ANY]],
      [tf.TensorListSplit, ["[5, C]", ANY, "[2] = 1, 4"]],
      [tf.TensorListScatter, ["[2, C]", "[2] = 1, 0", ANY]],
      [tf.TensorListScatterIntoExistingList, [rows, "[1, N, 8]", "[1] = 0"]],
      [tf.TensorListSetItem, [reserved, "[] = 0", "[N, 8]"]],
      [tf.TensorListPushBack, [rows, "[N, 8]"]],
      [tf.TensorListResize, [rows, "[] = K"]],
    ]
  ) inferOk(op, inputs, {}, "variant[]");
  inferOk(tf.TensorArrayV3, ["[] = T"], {}, ["resource[2]", "float32[]"]);
  inferOk(tf.TensorArrayWriteV3, [handle, "[] = 0", "[N]", flow], {}, "float32[]");
  inferOk(tf.TensorArrayScatterV3, [handle, "[2] = 1, 0", "[2, N]", flow], {}, "float32[]");
  inferOk(tf.TensorArraySplitV3, [handle, "[5, C]", "[2] = 1, 4", flow], {}, "float32[]");
  inferError(tf.TensorListPopBack, [empty, ANY], {}, /index|position/);
  inferError(tf.TensorListResize, [rows, "[] = -1"], {}, /cannot be negative/);
  inferError(tf.TensorListGather, [reserved, "[1] = 3", ANY], {}, /index/);
});

Deno.test("scalars cannot be joined, nor items read or written outside a list", () => {
  const [scalars] = inferOutputs(tf.TensorListFromTensor, ["[3]", ANY]);
  for (const op of [tf.TensorListConcat, tf.TensorListConcatV2]) inferError(op, [scalars], floats, /rank/);
  inferError(tf.TensorListScatterIntoExistingList, [rows, "[2, N, 8]", "[1] = 0"], {}, /expected 2, got 1/);
  const [handle, flow] = inferOutputs(tf.TensorArrayV3, ["[] = 2"], { dtype: "float32" });
  const [filled] = inferOutputs(tf.TensorArrayScatterV3, [handle, "[2] = 1, 0", "[2]", flow]);
  inferError(tf.TensorArrayConcatV3, [handle, filled], {}, /rank/);
  inferError(tf.TensorArrayGatherV3, [handle, "[1] = 2", filled], {}, /index/);
});
