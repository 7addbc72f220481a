import { onnx } from "../../../../mod.ts";
import { inferError, inferOk } from "../../../support.ts";
import { createSubgraph, inferOutputs } from "../../control_support.ts";

const [three] = inferOutputs(onnx.SequenceConstruct, ["[A, 2]", "[B, 2]", "[5, 2]"]);
const [chunks] = inferOutputs(onnx.SplitToSequence, ["[N, L]", "[] = 4"], { axis: 1 });
const [empty] = inferOutputs(onnx.SequenceEmpty, [], { dtype: "int32" });

Deno.test("SequenceAt gives the item at an index", () => {
  inferOk(onnx.SequenceAt, [three, "[] = -2"], {}, "float32[B, 2]");
  inferOk(onnx.SequenceAt, [three, "int64[]"], {}, "[?, 2]");
  inferOk(onnx.SequenceAt, [chunks, "[] = -1"], {}, "[N, L - 4*ceil(L/4) + 4]");
  inferOk(onnx.SequenceAt, ["sequence ?", "[] = 0"], {}, "?");
  inferError(onnx.SequenceAt, [three, "[] = 3"], {}, /index must be in the list's range/);
});

Deno.test("SequenceLength counts the items", () => {
  inferOk(onnx.SequenceLength, [chunks], {}, "int64[] = ceil(L/4)");
  inferOk(onnx.SequenceLength, [empty], {}, "int64[] = 0");
  inferOk(onnx.SequenceLength, ["sequence ?"], {}, "int64[] = ?");
});

Deno.test("SequenceInsert and SequenceErase shift the later items", () => {
  inferOk(
    onnx.SequenceAt,
    [...inferOutputs(onnx.SequenceInsert, [three, "[7]", "[] = 1"]), "[] = 2"],
    {},
    "[B, 2]",
  );
  inferOk(onnx.SequenceAt, [...inferOutputs(onnx.SequenceErase, [three, "[] = 0"]), "[] = 1"], {}, "[5, 2]");
  inferError(onnx.SequenceInsert, [three, "[7]", "[] = 4"], {}, /index must be in the list's range/);
  inferError(onnx.SequenceErase, [empty], {}, /index must be in the list's range/);
});

Deno.test("ConcatFromSequence joins or stacks the items", () => {
  inferOk(onnx.ConcatFromSequence, [three], { axis: 0 }, "float32[A + B + 5, 2]");
  inferOk(onnx.ConcatFromSequence, [three], { axis: -1, new_axis: 1 }, "[5, 2, 3]");
  inferOk(onnx.ConcatFromSequence, [chunks], { axis: 1 }, "[N, L]");
  inferOk(
    onnx.ConcatFromSequence,
    inferOutputs(onnx.SequenceConstruct, ["[1] = N", "[2] = 3, 4"]),
    { axis: 0 },
    "[3] = N, 3, 4",
  );
  inferOk(onnx.ConcatFromSequence, ["sequence ?"], { axis: 0 }, "?");
  inferError(onnx.ConcatFromSequence, [empty], { axis: 0 }, /must not be empty/);
});

Deno.test("SplitToSequence takes a size for each part", () => {
  inferOk(
    onnx.SequenceAt,
    [...inferOutputs(onnx.SplitToSequence, ["[6, C]", "[2] = 2, 4"]), "[] = 1"],
    {},
    "[4, C]",
  );
  inferOk(onnx.SequenceAt, [...inferOutputs(onnx.SplitToSequence, ["?"]), "[] = 1"], {}, "float32 ?");
  inferError(onnx.SplitToSequence, ["[7, C]", "[2] = 2, 4"], {}, /add up/);
  inferError(onnx.SplitToSequence, ["[7, C]", "[] = 2"], { keepdims: 0 }, /split must be 1/);
});

Deno.test("SequenceMap runs its body on each item", () => {
  const body = createSubgraph(undefined, 2, (g, a, b) => g.add(onnx.Concat, [a, b], { axis: 0 }));
  inferOk(
    onnx.ConcatFromSequence,
    inferOutputs(onnx.SequenceMap, [three, "[1, 2]"], { body }),
    { axis: 0 },
    "[A + B + 8, 2]",
  );
  inferError(onnx.SequenceMap, [three, empty], { body }, /length of input 0/);
});

Deno.test("an optional tracks whether it has a value", () => {
  const [full] = inferOutputs(onnx.Optional, ["[N, 3]"]), [none] = inferOutputs(onnx.Optional, []);
  inferOk(onnx.OptionalHasElement, [full], {}, "bool[] = 1");
  inferOk(onnx.OptionalHasElement, [none], {}, "bool[] = 0");
  inferOk(onnx.OptionalHasElement, ["optional ?"], {}, "bool[] = ?");
  inferOk(onnx.OptionalGetElement, [full], {}, "float32[N, 3]");
  inferOk(onnx.OptionalGetElement, ["[4]"], {}, "[4]");
  inferError(onnx.OptionalGetElement, [none], {}, /must not be empty/);
});
