import { tf } from "../../../../ops/mod.ts";
import { testRules } from "../../layout_table.ts";

const FILE = "string[]";

testRules("TensorFlow", tf, {
  "DecodeJpeg DecodePng DecodeBmp": [
    [[FILE], {}, "uint8[?, ?, ?]"],
    [["?"], { channels: 3 }, "uint8[?, ?, 3]"],
    [["string[2]"], {}, /wrong rank.*: expected 0/],
  ],
  DecodeImage: [[[FILE], {}, "uint8?"], [[FILE], { expand_animations: false, channels: 1 }, "[?, ?, 1]"]],
  DecodeGif: [[[FILE], {}, "uint8[?, ?, ?, 3]"]],
  DecodeAndCropJpeg: [
    [[FILE, "[4] = 0, 0, H, W"], { channels: 3 }, "uint8[H, W, 3]"],
    [[FILE, "[3]"], {}, /axis \d must be 4/],
  ],
  ExtractJpegShape: [[[FILE], {}, "int32[3]"]],
  "EncodeJpeg EncodeJpegVariableQuality": [[["[H, W, 3]", "[]"], {}, FILE], [
    ["[H, W]", "[]"],
    {},
    /wrong rank.*: expected 3/,
  ]],
  EncodePng: [[["[N, H, W, 3]"], {}, "string[N]"]],
  "RGBToHSV HSVToRGB AdjustHue AdjustSaturation": [
    [["[N, H, W, C]"], {}, "[N, H, W, 3]"],
    [["?"], {}, "?"],
    [["[8, 8, 4]"], {}, /last axis of images must be 3: expected 3, got 4/],
  ],
  AdjustContrastv2: [[["[H, W, C]", "[]"], {}, "[H, W, C]"], [
    ["[8, 8]", "[]"],
    {},
    /wrong rank.*: expected at least 3/,
  ]],
  "DrawBoundingBoxes DrawBoundingBoxesV2": [
    [["[N, H, W, 3]", "[N, B, 4]"], {}, "[N, H, W, 3]"],
    [["?", "[N, B, 5]"], {}, /axis \d must be 4/],
  ],
  "ExtractGlimpse ExtractGlimpseV2": [
    [["[N, H, W, C]", "[2] = h, w", "[N, 2]"], {}, "[N, h, w, C]"],
    [["?", "?", "?"], {}, "[?, ?, ?, ?]"],
    [["[2, 8, 8, 3]", "[2] = 4, 4", "[3, 2]"], {}, /offsets must have the shape/],
  ],
  "SampleDistortedBoundingBox SampleDistortedBoundingBoxV2 StatelessSampleDistortedBoundingBox": [[
    ["int32[3]"],
    {},
    ["int32[3] = ?, ?, 0", "int32[3] = ?, ?, -1", "float32[1, 1, 4]"],
  ]],
  DecodeWav: [
    [[FILE], {}, ["float32[?, ?]", "int32[]"]],
    [[FILE], { desired_samples: 16000, desired_channels: 1 }, "[16000, 1]"],
  ],
  EncodeWav: [[["[T, C]", "[]"], {}, FILE], [["[T]", "[]"], {}, /wrong rank.*: expected 2/]],
  Prelu: [[["[N, H, W, C]", "[1, 1, C]"], {}, "[N, H, W, C]"], [["[2, 3]", "[4]"], {}, /broadcast/]],
  Zeros: [[["[2] = N, 3"], {}, "float32[N, 3]"]],
  Ones: [[["[1] = 2"], { dtype: "int32" }, "int32[2] = 1, 1"]],
  Conv1D: [
    [["[N, W, C]", "[3, C, K]"], { stride: 2, padding: "SAME" }, "[N, ceil(W/2), K]"],
    [["[1, 9, 2]", "[3, 2, 4]"], { stride: 1, dilation: 2 }, "[1, 5, 4]"],
    [["?", "[3, 2, 4]"], { stride: 1 }, "[?, ?, 4]"],
    [["[1, 9, 4]", "[3, 2, 4]"], { stride: 1 }, /channels/],
  ],
  "BesselJ0 BesselJ1 BesselY0 BesselY1 BesselK0 BesselK1 BesselK0e BesselK1e": [[["[N, 2]"], {}, "[N, 2]"]],
  "Dawsn Expint FresnelCos FresnelSin Spence": [[["float64[N]"], {}, "float64[N]"]],
});
