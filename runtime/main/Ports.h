// A signature's inputs or outputs, with what the manifest knows of them beyond the C API.

#pragma once

#include "runtime/main/formats/Pixels.h"
#include "runtime/os/Array.h"

namespace tfaot::runtime {

/// What a tensor's numbers mean, such as a picture or a sound, as far as the artifact knows.
struct Media {
  PixelFormat pixels;
  /// Whether the user stated the scale when compiling. Otherwise the graph shows it.
  bool isScaleStated = false;
  uint32_t sampleRate = 0;
  bool isRateStated = false;
  /// Whether the tensor is the scalar that tells the model the rate.
  bool isSampleRate = false;
  tfaot_quantization quantization{};
  /// The text of the model's own file of labels.
  std::string_view labels;
};

struct Ports {
  enum class Side : uint8_t { Input, Output };

  /// Returns false if memory ran out.
  [[nodiscard]] bool load(size_t signature, Side side);

  size_t size() const { return tensors.size(); }
  const tfaot_tensor &operator[](size_t index) const { return tensors[index]; }
  /// `x` and `x:0` are the same.
  std::optional<size_t> find(std::string_view name) const;

  /// Lists in quotes the names of the indices that `isListed` holds for.
  template <typename Filter>
  Text<2048> listNames(Filter isListed) const {
    Text<2048> list;
    for (size_t index : order)
      if (isListed(index))
        list.append("%s'%s'", list.empty() ? "" : ", ", tensors[index].name);
    return list;
  }

  /// "input" or "output".
  const char *role = "";
  Array<tfaot_tensor> tensors;
  Array<Media> media;
  /// Every index. The first `positioned` are in the user's or the model's order, and the order of
  /// the others means nothing.
  Array<size_t> order;
  size_t positioned = 0;
};

} // namespace tfaot::runtime
