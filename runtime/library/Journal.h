// An undo log, for the variables that a run updates in place.

#pragma once

#include "runtime/session/State.h"

#include <span>

namespace tfaot::runtime {

class Journal {
public:
  /// Copies these slices of a variable in the host's memory. Returns false if memory ran out.
  bool preserve(const State &state, size_t variable, std::span<const int64_t> slices,
                size_t sliceBytes);
  /// Puts back what was copied of the variables that are not staged, and forgets all.
  void end(const State &state);

private:
  struct Record {
    size_t variable, offset, bytes;
  };

  Array<Record> records;
  /// It never shrinks. The records' bytes lie end to end in the first `used`.
  Array<char> copies;
  size_t used = 0;
};

} // namespace tfaot::runtime
