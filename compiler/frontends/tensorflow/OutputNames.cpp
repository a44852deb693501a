#include "compiler/frontends/tensorflow/OutputNames.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;

namespace tfaot::importer {

/// The ops that have several outputs, and their names. A GraphDef does not hold these. Every such
/// op that tfaot supports must be here, which test_formats.py checks against TensorFlow.
constexpr std::pair<StringLiteral, StringLiteral> kOutputNames[] = {
    {"ApproxTopK TopK TopKV2", "values indices"},
    {"BatchNormWithGlobalNormalizationGrad", "dx dm dv db dg"},
    {"BlockLSTMGradV2 BlockLSTMGrad",
     "x_grad cs_prev_grad h_prev_grad w_grad wci_grad wcf_grad wco_grad b_grad"},
    {"BlockLSTMV2 LSTMBlockCell BlockLSTM", "i cs f o ci co h"},
    {"BroadcastGradientArgs", "r0 r1"},
    {"CTCGreedyDecoder", "decoded_indices decoded_values decoded_shape log_probability"},
    {"CTCLoss CTCLossV2", "loss gradient"},
    {"CombinedNonMaxSuppression", "nmsed_boxes nmsed_scores nmsed_classes valid_detections"},
    {"ComputeAccidentalHits", "indices ids weights"},
    {"CudnnRNN", "output output_h output_c reserve_space"},
    {"CudnnRNNBackpropV3 CudnnRNNBackpropV2 CudnnRNNBackprop",
     "input_backprop input_h_backprop input_c_backprop params_backprop"},
    {"CudnnRNNParamsToCanonical CudnnRNNParamsToCanonicalV2", "weights biases"},
    {"CudnnRNNV3 CudnnRNNV2", "output output_h output_c reserve_space host_reserved"},
    {"DecodeWav", "audio sample_rate"},
    {"DenseToSparseSetOperation SparseToSparseSetOperation DenseToDenseSetOperation",
     "result_indices result_values result_shape"},
    {"FakeQuantWithMinMaxVarsGradient FakeQuantWithMinMaxVarsPerChannelGradient",
     "backprops_wrt_input backprop_wrt_min backprop_wrt_max"},
    {"FractionalAvgPool FractionalMaxPool", "output row_pooling_sequence col_pooling_sequence"},
    {"FusedBatchNorm FusedBatchNormV2",
     "y batch_mean batch_variance reserve_space_1 reserve_space_2"},
    {"FusedBatchNormGradV2 FusedBatchNormGrad",
     "x_backprop scale_backprop offset_backprop reserve_space_3 reserve_space_4"},
    {"FusedBatchNormGradV3",
     "x_backprop scale_backprop offset_backprop reserve_space_4 reserve_space_5"},
    {"FusedBatchNormV3 _FusedBatchNormEx",
     "y batch_mean batch_variance reserve_space_1 reserve_space_2 reserve_space_3"},
    {"GRUBlockCell", "r u c h"},
    {"GRUBlockCellGrad", "d_x d_h_prev d_c_bar d_r_bar_u_bar"},
    {"IsotonicRegression", "output segments"},
    {"LSTMBlockCellGrad", "cs_prev_grad dicfo wci_grad wcf_grad wco_grad"},
    {"ListDiff", "out idx"},
    {"LogMatrixDeterminant", "sign log_abs_determinant"},
    {"Lu", "lu p"},
    {"MaxPoolWithArgmax", "output argmax"},
    {"Merge RefMerge", "output value_index"},
    {"NonMaxSuppressionV4", "selected_indices valid_outputs"},
    {"NonMaxSuppressionV5", "selected_indices selected_scores valid_outputs"},
    {"Qr", "q r"},
    {"QuantizeAndDequantizeV4Grad", "input_backprop input_min_backprop input_max_backprop"},
    {"QuantizeDownAndShrinkRange QuantizeV2", "output output_min output_max"},
    {"RaggedGather", "output_nested_splits output_dense_values"},
    {"RaggedRange", "rt_nested_splits rt_dense_values"},
    {"RaggedTensorToSparse", "sparse_indices sparse_values sparse_dense_shape"},
    {"SampleDistortedBoundingBox SampleDistortedBoundingBoxV2 StatelessSampleDistortedBoundingBox",
     "begin size bboxes"},
    {"SelfAdjointEigV2 Eig BatchSelfAdjointEigV2", "e v"},
    {"SoftmaxCrossEntropyWithLogits SparseSoftmaxCrossEntropyWithLogits", "loss backprop"},
    {"SparseAdd", "sum_indices sum_values sum_shape"},
    {"SparseAddGrad", "a_val_grad b_val_grad"},
    {"SparseFillEmptyRows", "output_indices output_values empty_row_indicator reverse_index_map"},
    {"SparseFillEmptyRowsGrad", "d_values d_default_value"},
    {"SparseReduceMaxSparse SparseSlice SparseReduceSumSparse SparseConcat",
     "output_indices output_values output_shape"},
    {"SparseReshape", "output_indices output_shape"},
    {"SparseSegmentSumGradV2 SparseSegmentSqrtNGradV2 SparseSegmentMeanGradV2",
     "output sorted_unique_indices"},
    {"SparseSparseMinimum SparseReorder SparseSparseMaximum", "output_indices output_values"},
    {"StatelessRandomGetKeyCounter", "key counter"},
    {"StatelessRandomGetKeyCounterAlg", "key counter alg"},
    {"Svd BatchSvd", "s u v"},
    {"Switch RefSwitch", "output_false output_true"},
    {"TensorArrayConcatV2 TensorArrayConcatV3 TensorArrayConcat", "value lengths"},
    {"TensorArrayGradV3 TensorArrayGradWithShape", "grad_handle flow_out"},
    {"TensorArrayV3", "handle flow"},
    {"TensorListConcat TensorListConcatV2", "tensor lengths"},
    {"TensorListPopBack", "output_handle tensor"},
    {"Unique UniqueV2", "y idx"},
    {"UniqueWithCountsV2 UniqueWithCounts", "y idx count"},
};

/// Words in the names of TensorFlow's other ops with several outputs. None of those is supported.
constexpr StringLiteral kUnlistedOps =
    "BoostedTrees BoundingBoxProposals CSRSparseMatrix CTCBeamSearch CandidateSampler "
    "CountSparseOutput DecodeProto Deserialize Example LookupTableExport NearestNeighbors "
    "Quantized RaggedCross RaggedFillEmptyRows RaggedTensorFromVariant ReaderRead Requantiz Sdca "
    "SparseCross SparseSplit StringNGrams StringSplit TakeMany UnicodeDecode VocabRemapping";

bool hasUnlistedOutputs(StringRef op) {
  return any_of(split(kUnlistedOps, ' '), [&](StringRef word) { return op.contains(word); });
}

static StringRef outputNamesOf(StringRef op) {
  static const StringMap<StringRef> namesOf = [] {
    StringMap<StringRef> table;
    for (auto [ops, names] : kOutputNames)
      for (StringRef kind : split(ops, ' '))
        table[kind] = names;
    return table;
  }();
  return namesOf.lookup(op);
}

unsigned countOutputNames(StringRef op) { return outputNamesOf(op).count(' ') + 1; }

std::optional<unsigned> findOutput(StringRef op, StringRef name) {
  StringRef names = outputNamesOf(op);
  if (names.empty())
    return 0;
  unsigned position = 0;
  for (StringRef known : split(names, ' ')) {
    if (known == name)
      return position;
    ++position;
  }
  return std::nullopt;
}

} // namespace tfaot::importer
