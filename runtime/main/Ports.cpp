#include "runtime/main/Ports.h"

#include "runtime/main/formats/Members.h"
#include "runtime/session/Linked.h"

namespace tfaot::runtime {
namespace {

ChannelValues readChannelValues(const flatbuffers::Vector<double> &numbers) {
  ChannelValues list{std::min<size_t>(numbers.size(), std::size(list.values))};
  for (size_t channel = 0; channel < list.count; ++channel)
    list.values[channel] = numbers.Get(channel);
  return list;
}

Media readMedia(const manifest::Tensor &tensor) {
  Media media{.sampleRate = tensor.sample_rate(),
              .isRateStated = tensor.is_rate_stated(),
              .isSampleRate = tensor.is_sample_rate(),
              .quantization = {tensor.scale(), tensor.zero_point()}};
  if (const flatbuffers::String *labels = tensor.labels())
    media.labels = {labels->data(), labels->size()};
  const manifest::Pixels *pixels = tensor.pixels();
  if (!pixels)
    return media;
  media.pixels.isBgr = pixels->bgr();
  media.isScaleStated = pixels->is_stated();
  if (pixels->mean() && pixels->deviation())
    media.pixels.scale = {readChannelValues(*pixels->mean()),
                          readChannelValues(*pixels->deviation())};
  return media;
}

} // namespace

bool Ports::load(size_t signature, Side side) {
  bool isInput = side == Side::Input;
  role = isInput ? "input" : "output";
  const manifest::Signature &found = *linkedManifest().signatures()->Get(signature);
  for (const manifest::Tensor *described : *(isInput ? found.inputs() : found.outputs())) {
    tfaot_tensor tensor;
    (isInput ? tfaot_describe_input : tfaot_describe_output)(signature, size(), &tensor);
    if (!tensors.push(tensor) || !media.push(readMedia(*described)))
      return false;
  }
  if (const auto *given = isInput ? found.input_order() : found.output_order())
    for (uint32_t index : *given)
      if (!order.push(index))
        return false;
  positioned = order.size();
  for (size_t index = 0; order.size() < size(); ++index)
    if (std::count(order.begin(), order.begin() + positioned, index) == 0 && !order.push(index))
      return false;
  // If all but one have a position, the remaining position is that one's.
  positioned += positioned + 1 == size() ? 1 : 0;
  return true;
}

std::optional<size_t> Ports::find(std::string_view name) const {
  std::optional<size_t> found;
  for (size_t index = 0; index < size(); ++index) {
    if (tensors[index].name == name)
      return index;
    if (withoutFirstOutput(tensors[index].name) == withoutFirstOutput(name))
      found = index;
  }
  return found;
}

} // namespace tfaot::runtime
