import { Convert } from "../../../ops/openvino/math/convert.ts";
import * as openvino from "../../../ops/openvino/math/elementwise.ts";
import { inferError, inferOk } from "../variants.ts";

const { Add, Divide, FakeConvert, FakeQuantize, Select } = openvino;
const none = { auto_broadcast: "none" }, pdpd = { auto_broadcast: "pdpd" };
const [binary, unary] = [true, false].map((broadcasts) =>
  Object.values(openvino).filter((op) =>
    ![Select, FakeConvert, FakeQuantize].includes(op) && "auto_broadcast" in op.attrs === broadcasts
  )
);

Deno.test("functions of one element keep the shape", () => {
  for (const op of unary) for (const shape of ["[N, 3]", "?"]) inferOk(op, [shape], {}, shape);
  inferOk(Convert, ["[1] = H"], { destination_type: "int32" }, "int32[1] = H");
});

Deno.test("elementwise ops broadcast as NumPy does by default", () => {
  for (const op of binary) {
    inferOk(op, ["[N, 1]", "[C]"], {}, "[N, C]");
    inferOk(op, ["?", "[3]"], {}, "?");
    inferError(op, ["[2]", "[3]"], {}, /must match or be 1/);
  }
});

Deno.test("without broadcasting, shapes merge", () => {
  inferOk(Add, ["[4, ?]", "[?, 13]"], none, "[4, 13]");
  inferOk(Add, ["?", "[N]"], none, "[N]");
  inferError(Add, ["[2, 3]", "[1, 3]"], none, /must match/);
});

Deno.test("pdpd broadcasts the second input into the first, from an axis", () => {
  inferOk(Add, ["[N, C, H, W]", "[H, 1]"], pdpd, "[N, C, H, W]");
  inferOk(Add, ["[2, 3, 4, 5]", "[3, 4]"], { ...pdpd, auto_broadcast_axis: 1 }, "[2, 3, 4, 5]");
  inferOk(
    Add,
    ["[2, 2] = 1, 2, 3, 4", "[2] = 10, 20"],
    { ...pdpd, auto_broadcast_axis: 0 },
    "[2, 2] = 11, 12, 23, 24",
  );
  inferOk(Add, ["[N, 3]", "?"], pdpd, "[N, 3]");
  inferError(Add, ["[1, 3]", "[2, 3]"], pdpd, /must match its target/);
  inferError(Add, ["[2, 5]", "[5, 1]"], { ...pdpd, auto_broadcast_axis: 1 }, /does not fit/);
});

Deno.test("Divide rounds integers down unless told otherwise", () => {
  inferOk(Divide, ["[] = -7", "[] = 2"], {}, "[] = -4");
  inferOk(Divide, ["[] = -7", "[] = 2"], { m_pythondiv: false }, "[] = -3");
  inferOk(Divide, ["float32[] = -7", "float32[] = 2"], {}, "[] = -3.5");
});

Deno.test("Select follows each rule of broadcasting", () => {
  inferOk(Select, ["bool[N, 1, 1]", "[H, 1]", "[W]"], {}, "float32[N, H, W]");
  inferOk(Select, ["bool?", "[2]", "[2]"], {}, "?");
  inferOk(Select, ["bool?", "[N, ?]", "[?, 3]"], none, "[N, 3]");
  inferError(Select, ["bool[]", "[2]", "[2]"], none, /same rank/);
  inferOk(Select, ["bool[4]", "[2, 4]", "[1, 4]"], pdpd, "[2, 4]");
  inferError(Select, ["bool[2, 4]", "[1, 4]", "[2, 4]"], pdpd, /must match its target/);
});

Deno.test("a Select from TensorFlow picks rows by a vector", () => {
  const tf = { format: "tf" };
  inferOk(Select, ["bool[N]", "[N, H, W]", "[]"], tf, "[N, H, W]");
  inferOk(Select, ["bool[2] = 0, 1", "[2, 2] = 1, 2, 3, 4", "[] = 0"], tf, "[2, 2] = 0, 0, 3, 4");
  inferOk(Select, ["bool[3]", "[]", "[]"], tf, "[3]");
  inferError(Select, ["bool[3]", "[2, 3]", "[2, 3]"], tf, /for each row/);
});

Deno.test("Select folds a constant condition even if the other branch is unknown", () => {
  inferOk(Select, ["bool[] = 1", "[] = 7", "int64[3]"], {}, "[3] = 7, 7, 7");
});
