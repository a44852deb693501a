#include "compiler/frontends/tflite/format/Metadata.h"

#include "compiler/frontends/Errors.h"
#include "compiler/frontends/ZipArchive.h"
#include "compiler/frontends/tflite/format/MetadataSchema_generated.h"

using namespace llvm;
using tfaot::importer::quote;
using tfaot::importer::refuse;

namespace tfaot::tflite {

constexpr size_t kMaxPictureChannels = 4;
constexpr size_t kMaxLabelBytes = 64 << 20;

static Error readNormalization(const metadata::TensorMetadata &described, TensorInfo &tensor) {
  if (!described.content() || !described.content()->content_properties_as_ImageProperties())
    return Error::success();
  for (const metadata::ProcessUnit *unit : itemsOf(described.process_units())) {
    const metadata::NormalizationOptions *options = unit->options_as_NormalizationOptions();
    if (!options)
      continue;
    tensor.pixelMean = to_vector_of<double>(itemsOf(options->mean()));
    tensor.pixelDeviation = to_vector_of<double>(itemsOf(options->std()));
    auto isUsable = [](ArrayRef<double> values) {
      return !values.empty() && values.size() <= kMaxPictureChannels &&
             all_of(values, [](double value) { return std::isfinite(value); });
    };
    if (!isUsable(tensor.pixelMean) || !isUsable(tensor.pixelDeviation) ||
        is_contained(tensor.pixelDeviation, 0.0))
      return refuse("its metadata gives input {0} an impossible normalization", quote(tensor.name));
  }
  return Error::success();
}

/// Of several languages, the first is the default. Tools that rewrite a model often drop the
/// archive but keep the metadata, so a missing file is no error.
static Error readLabels(const metadata::TensorMetadata &described, const Model &model,
                        TensorInfo &tensor) {
  for (const metadata::AssociatedFile *file : itemsOf(described.associated_files()))
    if (file->type() == metadata::AssociatedFileType::TENSOR_AXIS_LABELS)
      return importer::readZipMember(model.file->getBufferIdentifier(), textOf(file->name()),
                                     kMaxLabelBytes)
          .moveInto(tensor.labels);
  return Error::success();
}

Error applyMetadata(StringRef bytes, Model &model) {
  std::vector<uint8_t> aligned(bytes.begin(), bytes.end());
  flatbuffers::Verifier verifier(aligned.data(), aligned.size());
  if (!metadata::VerifyModelMetadataBuffer(verifier))
    return refuse("its metadata is damaged; download or convert it again");
  auto subgraphs = itemsOf(metadata::GetModelMetadata(aligned.data())->subgraph_metadata());
  for (auto [described, subgraph] : zip(subgraphs, model.subgraphs)) {
    for (auto [input, id] : zip(itemsOf(described->input_tensor_metadata()), subgraph.inputs))
      if (Error error = readNormalization(*input, subgraph.tensors[id]))
        return error;
    for (auto [output, id] : zip(itemsOf(described->output_tensor_metadata()), subgraph.outputs))
      if (Error error = readLabels(*output, model, subgraph.tensors[id]))
        return error;
  }
  return Error::success();
}

} // namespace tfaot::tflite
