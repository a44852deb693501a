// What a few bytes of a file may make the compiler allocate, over all of its constants.

#pragma once

#include "compiler/frontends/Errors.h"

namespace tfaot::importer {

class ImpliedBytes {
public:
  /// Counts bytes that a constant has and the file does not hold. Fails past the limit.
  llvm::Error add(int64_t bytes) {
    total += std::max<int64_t>(bytes, 0);
    if (total <= kLimit)
      return llvm::Error::success();
    return refuse("the constants declare {0} bytes more than the file holds, and the limit is {1}",
                  total, kLimit);
  }

private:
  static constexpr int64_t kLimit = int64_t{1} << 29;

  int64_t total = 0;
};

} // namespace tfaot::importer
