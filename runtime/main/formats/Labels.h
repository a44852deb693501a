// The names of a classifier's classes.

#pragma once

#include "runtime/main/formats/FileFormat.h"
#include "runtime/os/Array.h"
#include "runtime/support/Text.h"

#include <string_view>

namespace tfaot::runtime {

struct Labels {
  size_t size() const { return starts.size(); }
  bool empty() const { return starts.empty(); }
  const char *operator[](size_t index) const { return &characters[starts[index]]; }

  /// UTF-8, with a NUL after each label.
  Array<char> characters;
  Array<size_t> starts;
};

/// Takes a label on each line, a table, or JSON. It must name exactly that many classes, since one
/// too many or too few could shift all the others.
bool readLabels(std::string_view bytes, FileFormat format, size_t classes, Labels &labels,
                Error &error);

} // namespace tfaot::runtime
