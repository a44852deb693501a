#include "compiler/frontends/tensorflow/schema/Traits.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace tfaot;

/// The names of the ops that have a trait. A `*` at either end of a name matches any text.
static StringLiteral patternsOf(Trait trait) {
  switch (trait) {
  case Trait::Placeholder:
    return "Placeholder PlaceholderV2";
  case Trait::Enter:
    return "Enter RefEnter";
  case Trait::Merge:
    return "Merge RefMerge";
  case Trait::Switch:
    return "Switch RefSwitch";
  case Trait::NextIteration:
    return "NextIteration RefNextIteration";
  case Trait::Exit:
    return "Exit RefExit";
  case Trait::Call:
    return "PartitionedCall StatefulPartitionedCall";
  case Trait::If:
    return "If StatelessIf";
  case Trait::Case:
    return "Case StatelessCase";
  case Trait::While:
    return "While StatelessWhile";
  case Trait::Feedable:
    return "Placeholder*";
  case Trait::ForwardsInput:
    return "Enter Identity RefEnter RefIdentity RefSwitch Switch";
  case Trait::ComputesNothing:
    return "Const Identity NoOp Placeholder";

  case Trait::Variable:
    return "VarHandleOp Variable VariableV2";
  case Trait::WritesVariable:
    return "Apply* Assign* CountUpTo DestroyResourceOp ResourceApply* ResourceCountUpTo "
           "ResourceScatter* ResourceSparseApply* ResourceStridedSliceAssign RngReadAndSkip "
           "RngSkip ScatterAdd ScatterDiv ScatterMax ScatterMin ScatterMul ScatterNdAdd "
           "ScatterNdMax ScatterNdMin ScatterNdSub ScatterNdUpdate ScatterSub ScatterUpdate "
           "SparseApply* StridedSliceAssign";
  case Trait::AssignsVariable:
    return "Assign AssignVariableOp";
  case Trait::RestoresTensors:
    return "RestoreSlice RestoreV2";
  case Trait::ReadsTable:
    return "LookupTableFind* LookupTableSize*";
  case Trait::Bookkeeping:
    return "Apply* Assign* HashTable* IsVariableInitialized Iterator* Print Queue* Restore* "
           "ScatterAdd ScatterSub ScatterUpdate ShardedFilename SparseApply* VarHandleOp "
           "VarIsInitializedOp Variable*";
  case Trait::Summary:
    return "*Summary*";
  case Trait::Prints:
    return "Print PrintV2";
  case Trait::Asserts:
    return "Assert";

  case Trait::ParsesExamples:
    return "ParseExample ParseExampleV2";
  case Trait::RankIsLastDimension:
    return "Shape ShapeN Where";
  case Trait::ReadsOnlyShape:
    return "OnesLike Rank Shape ShapeN Size ZerosLike";

  case Trait::DecodesImage:
    return "DecodeAndCropJpeg DecodeBmp DecodeGif DecodeImage DecodeJpeg DecodePng";
  case Trait::CopiesElements:
    return "Cast ExpandDims Identity Reshape Squeeze";
  case Trait::KeepsPixels:
    return "Cast CheckNumerics CropAndResize EnsureShape ExpandDims Identity "
           "ImageProjectiveTransform* MirrorPad Pad PadV2 Reshape Resize* ScaleAndTranslate Slice "
           "Squeeze StopGradient Switch Tile Transpose";
  case Trait::KeepsRange:
    return "DepthToSpace StridedSlice";
  case Trait::MayReorderChannels:
    return "ConcatV2 GatherV2 Merge Pack ReverseV2 SelectV2 Split SplitV StridedSlice Unpack";
  case Trait::PassesThroughArray:
    return "TensorArrayGatherV3 TensorArrayWriteV3";
  case Trait::KeepsSampleRate:
    return "Add AddV2 Cast ConcatV2 ExpandDims GatherV2 Identity MirrorPad Mul Pad PadV2 RealDiv "
           "Reshape Slice Squeeze Sub Transpose";
  case Trait::ComputesSpectrum:
    return "AudioSpectrogram RFFT";
  case Trait::MultipliesMatrices:
    return "*MatMul* Einsum";
  case Trait::Adds:
    return "Add AddV2 BiasAdd";
  case Trait::Divides:
    return "Div DivNoNan RealDiv";
  case Trait::HasUnitRange:
    return "Sigmoid Softmax";
  }
  llvm_unreachable("every trait has a case");
}

static bool matchesPattern(StringRef op, StringRef pattern) {
  bool anyStart = pattern.consume_front("*");
  if (pattern.consume_back("*"))
    return anyStart ? op.contains(pattern) : op.starts_with(pattern);
  return anyStart ? op.ends_with(pattern) : op == pattern;
}

bool tfaot::hasTrait(StringRef op, Trait trait) {
  return any_of(split(patternsOf(trait), ' '),
                [&](StringRef pattern) { return matchesPattern(op, pattern); });
}
