// A session of the C API, as the executable holds one.

#pragma once

#include "runtime/abi/Program.h"
#include "runtime/main/formats/OwnedTensor.h"

namespace tfaot::runtime {

class OwnedSession {
public:
  OwnedSession() = default;
  OwnedSession(const OwnedSession &) = delete;
  /// Prints the session's warnings on standard error, and closes it.
  ~OwnedSession();

  /// Only a tuner has another `program` than the linked one.
  tfaot_status open(const tfaot_options &options, Error &error,
                    const tfaot_program *program = nullptr);
  /// These two do nothing if `path` is null.
  bool loadState(const char *path, Error &error) const;
  bool saveState(const char *path, Error &error) const;

  tfaot_session *get() const { return session; }
  tfaot_session_info describe() const;
  /// Of the last run, which succeeded.
  tfaot_tensor getOutput(size_t index) const;
  /// Returns false if memory ran out.
  bool copyOutputs(size_t count, Array<OwnedTensor> &copies) const;

private:
  bool succeeds(tfaot_status status, Error &error) const;

  tfaot_session *session = nullptr;
};

} // namespace tfaot::runtime
