// Programs that a driver has built, kept on disk. Whatever goes wrong here is only a miss.

#pragma once

#include "runtime/os/Array.h"
#include "runtime/os/Files.h"

namespace tfaot::runtime {

struct BuiltProgram {
  /// Which of the ranked binaries it was built from.
  uint64_t choice = 0;
  /// In the driver's own form.
  Array<uint8_t> code;
};

class ProgramCache {
public:
  /// `kind` names the folder, as in "opencl".
  void open(const char *kind);
  /// The key must cover all that the built program depends on.
  void addToKey(const void *data, uint64_t bytes);

  bool read(BuiltProgram &built) const;
  /// Whether `write` can succeed. Some drivers take long to hand a program over.
  bool prepareToWrite() const;
  void write(const BuiltProgram &built) const;

private:
  os::Path entryPath() const;

  /// Empty if there is no cache.
  os::Path folder;
  uint64_t key = 0;
};

} // namespace tfaot::runtime
