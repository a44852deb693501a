// Finds an input among the named arrays of a .npz file or a JSON object.

#pragma once

#include "runtime/support/Tensors.h"

#include <string_view>

namespace tfaot::runtime {

/// A node's name stands for its first output.
std::string_view withoutFirstOutput(std::string_view name);

/// One of the inputs that a file is to fill.
struct Request {
  const tfaot_tensor &input;
  /// All of the signature's.
  std::span<const tfaot_tensor> inputs;
  /// How many the file fills, and which of them this is, if they have an order.
  size_t count = 1;
  std::optional<size_t> place = 0;
};

/// Goes by name. Failing that, a lone array fills a lone input, and NumPy's arr_0, arr_1 and so on
/// fill as many inputs in order.
std::optional<size_t> chooseMember(std::span<const std::string_view> names, const Request &request,
                                   Error &error);

} // namespace tfaot::runtime
