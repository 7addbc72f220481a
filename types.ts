import type { Accuracy, Bytes, LayerCost, ReceptiveField } from "./lib/analysis/cost/mod.ts";
import type {
  ConstantEdit,
  HardcodedConstant,
  HardcodedOutput,
  NodeReference,
  Obstacle,
  OverriddenAxes,
  SizeConstraint,
  SizeRange,
  Step,
  TargetShape,
  UncheckedNode,
} from "./lib/analysis/mod.ts";
import type { Violation } from "./lib/analysis/contracts/check.ts";
import type { Difference, TensorPair, Witness } from "./lib/analysis/contracts/diff.ts";
import type { Refusal, ReportedDims } from "./lib/analysis/contracts/model_view.ts";
import type { CoveredSizes, RangeLike } from "./lib/analysis/contracts/size_domain.ts";
import type { ProofGap } from "./lib/analysis/contracts/verify.ts";
import type { ErrorDetails } from "./lib/base/mod.ts";
import type { Comparison, LogicalExpression, Relation, SymbolRange } from "./lib/dim/mod.ts";
import type { DownloadOptions, InputShape, InputShapes } from "./lib/formats/mod.ts";
import type { Definition, DimOptions, MathjsNode, NamedRepeats } from "./lib/formula/mod.ts";
import type {
  ConnectionAttributes,
  DirectedGraph,
  ModuleAttributes,
  ModuleGraph,
  ModuleGraphOptions,
  NodeMetadata,
} from "./lib/graph/mod.ts";
import type {
  Assumption,
  DiagnosticCode,
  RuleInputs,
  SymbolReport,
  TensorEntry,
  TensorReport,
  TextInput,
  UncheckedCause,
} from "./lib/infer/mod.ts";
import type { OpAttribute, OpTensor, Size } from "./lib/report/mod.ts";
import type {
  Attribute,
  AttributeKind,
  Attributes,
  AttributeValues,
  DimLocation,
  FreshSize,
  GivenAttributes,
  Mismatch,
  NoAttributes,
  OpExample,
  RankedShape,
  RuleInput,
  Subgraph,
  SubgraphInputs,
  SubgraphOptions,
  SubgraphResult,
  WindowAxis,
} from "./lib/rule/mod.ts";
import type { ActualShapes, ShapeMatch } from "./lib/shape/match_shapes.ts";
import type { Element, Elements, ShapePattern, ValuesLike } from "./lib/shape/mod.ts";
import type { AtenOps } from "./ops/aten/types.generated.ts";
import type { CaffeOps } from "./ops/caffe/types.generated.ts";
import type { DeclaredShape } from "./ops/common/builders/standard_rules.ts";
import type { Padding, Pads, WindowedSize } from "./ops/common/nn/window.ts";
import type { SparseTensor } from "./ops/common/shape/sparse.ts";
import type { KerasOps } from "./ops/keras/layers/types.generated.ts";
import type { SerializedLayer } from "./ops/keras/shared/cells.ts";
import type { MxnetOps } from "./ops/mxnet/types.generated.ts";
import type { MicrosoftOps } from "./ops/onnx/microsoft/types.generated.ts";
import type { OnnxMlOps } from "./ops/onnx/ml/types.generated.ts";
import type { OnnxOps } from "./ops/onnx/standard/types.generated.ts";
import type { OpenvinoOps } from "./ops/openvino/types.generated.ts";
import type { TfOps } from "./ops/tf/types.generated.ts";
import type { TfliteOps } from "./ops/tflite/types.generated.ts";

/** The component types of the public signatures, such as `types.SizeConstraint` in `ValidSizes`. */
// `deno doc` treats a type as public through a declared namespace, but not through `export * as`.
export declare namespace types {
  export type { Accuracy, Bytes, LayerCost, ReceptiveField };
  export type {
    ConnectionAttributes,
    ConstantEdit,
    DirectedGraph,
    HardcodedConstant,
    HardcodedOutput,
    ModuleAttributes,
    ModuleGraph,
    ModuleGraphOptions,
    NodeReference,
    Obstacle,
    OverriddenAxes,
    SizeConstraint,
    SizeRange,
    Step,
    TargetShape,
    UncheckedNode,
  };
  export type {
    CoveredSizes,
    Difference,
    ProofGap,
    RangeLike,
    Refusal,
    ReportedDims,
    TensorPair,
    Violation,
    Witness,
  };
  export type { ErrorDetails };
  export type { Comparison, LogicalExpression, Relation, SymbolRange };
  export type { DownloadOptions, InputShape, InputShapes };
  export type { Definition, DimOptions, MathjsNode, NamedRepeats };
  export type { NodeMetadata };
  export type {
    Assumption,
    DiagnosticCode,
    RuleInputs,
    SymbolReport,
    TensorEntry,
    TensorReport,
    TextInput,
    UncheckedCause,
  };
  export type { OpAttribute, OpTensor, Size };
  export type {
    Attribute,
    AttributeKind,
    Attributes,
    AttributeValues,
    DimLocation,
    FreshSize,
    GivenAttributes,
    Mismatch,
    NoAttributes,
    OpExample,
    RankedShape,
    RuleInput,
    Subgraph,
    SubgraphInputs,
    SubgraphOptions,
    SubgraphResult,
    WindowAxis,
  };
  export type { ActualShapes, Element, Elements, ShapeMatch, ShapePattern, ValuesLike };
  export type { AtenOps };
  export type { CaffeOps };
  export type { DeclaredShape };
  export type { Padding, Pads, WindowedSize };
  export type { SparseTensor };
  export type { KerasOps, SerializedLayer };
  export type { MxnetOps };
  export type { MicrosoftOps };
  export type { OnnxMlOps };
  export type { OnnxOps };
  export type { OpenvinoOps };
  export type { TfliteOps };
  export type { TfOps };
}
