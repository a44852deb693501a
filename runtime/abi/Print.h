// The arguments of the library function `print`.

#pragma once

#include <cstdint>

namespace tfaot {

struct PrintArgument {
  /// The options are int64. The texts lie around the tensors, and each ends in a NUL.
  enum : uint8_t { Options, Texts, FirstTensor };
};

struct PrintOption {
  /// `Summarize` and `MaxTimes` are negative for no limit. `Node` tells one print from another.
  enum : uint8_t { Style, Summarize, MaxTimes, Node, Count };
};

/// Which `Summarize` elements of a tensor are shown.
enum class PrintStyle : uint8_t {
  /// Those at both ends of each axis, as by `tf.print`.
  Edges,
  /// The first of all, as by TensorFlow 1's `tf.Print`.
  Leading
};

} // namespace tfaot
