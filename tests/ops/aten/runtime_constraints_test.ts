/** Operands that PyTorch's CPU kernels accept or reject. */

import { aten } from "../../../ops/aten/mod.ts";
import { testRules } from "../layout_table.ts";

const WINDOW = { kernel_size: 2 }, FRACTIONAL = { kernel_size: 2, output_size: 2 };

testRules("ATen", aten, {
  fractional_max_pool2d: [
    [["[2, 3, 9, 9]", "[3, 3, 2]"], FRACTIONAL, "[2, 3, 2, 2]"],
    [["[3, 9, 9]", "[1, 3, 2]"], FRACTIONAL, "[3, 2, 2]"],
    [["[2, 3, 9, 9]", "[1, 3, 2]"], FRACTIONAL, /random_samples.*axis 0.*at least 2, got 1/],
    [["[2, 3, 9, 9]", "[2, 4, 2]"], FRACTIONAL, /random_samples, axis 1.: expected 3, got 4/],
    [["[2, 3, 9, 9]", "[2, 3, 3]"], FRACTIONAL, /random_samples, axis 2.: expected 2, got 3/],
  ],
  avg_pool2d_backward: [
    [["[N, 3, 2, 2]", "[N, 3, 4, 5]"], WINDOW, "[N, 3, 4, 5]"],
    [["[N, 3, 3, 2]", "[N, 3, 4, 5]"], WINDOW, /grad_output, axis 2.: expected 2, got 3/],
  ],
  max_pool2d_with_indices_backward: [
    [["[3, 2, 2]", "[3, 4, 5]", "int64[3, 2, 2]"], WINDOW, "[3, 4, 5]"],
    [["[3, 2, 2]", "[3, 4, 5]", "int64[3, 2, 3]"], WINDOW, /indices, axis 2/],
  ],
  _adaptive_avg_pool2d_backward: [[["[2, 4, 1, 1]", "[2, 3, 4, 5]"], {}, /grad_output, axis 1/]],
  "silu_backward tanh_backward": [[["[N, 3]", "[3]"], {}, "[N, 3]"], [["[2]", "[3]"], {}, /broadcast/]],
  native_group_norm: [[["[0, 4]", "[4]"], { N: 0, C: 2, HxW: 1, group: 1 }, /must equal C/]],
  cross: [
    [["[5, 3]", "[1, 3]"], {}, "[5, 3]"],
    [["[5, 2]", "[5, 2]"], {}, /dimension is 3/],
    [["[3, 3]", "[1, 3]"], {}, /dimension is 3/],
  ],
  cov: [
    [["[3, T]"], {}, "[3, 3]"],
    [["int32[T]"], {}, "float32[]"],
    [["[3, 4]", "int64[5]"], {}, /fweights.: expected 4, got 5/],
  ],
  histogram: [
    [["[N]", "[4]"], {}, ["[3]", "[4]"]],
    [["[N]", "[] = 4"], {}, ["[4]", "[5]"]],
    [["[N]", "[1]"], {}, /number of bins/],
  ],
  geqrf: [[["[B, 3, 4]"], {}, ["[B, 3, 4]", "[B, 3]"]]],
  triangular_solve: [[["[1, 3, 3]", "[B, 3, 4]"], {}, ["[B, 3, 4]", "[B, 3, 3]"]]],
  linalg_polar: [[["[5, 3]"], {}, ["[5, 3]", "[3, 3]"]], [["[3, 5]"], {}, /as many rows/]],
  linalg_householder_product: [
    [["[B, 5, 3]", "[B, 2]"], {}, "[B, 5, 3]"],
    [["[5, 3]", "[4]"], {}, /length of tau/],
    [["[2, 5, 3]", "[1, 3]"], {}, /tau, axis 0/],
  ],
  linalg_tensorinv: [[["[4, 6, 8, 3]"], {}, "[8, 3, 4, 6]"], [["[4, 6, 8]"], {}, /equal products/]],
  linalg_tensorsolve: [
    [["[6, 2, 3]", "[3, 2]"], { dims: [0] }, "[6]"],
    [["[2, 3, 6]", "[2, 2]"], {}, /other.: expected 6, got 4/],
  ],
});
