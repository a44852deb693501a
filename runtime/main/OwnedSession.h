// A session of the C API, as the executable holds one.

#pragma once

#include "runtime/include/tfaot.h"
#include "runtime/support/Text.h"

namespace tfaot::runtime {

class OwnedSession {
public:
  OwnedSession() = default;
  OwnedSession(const OwnedSession &) = delete;
  /// Prints the session's warnings on standard error, and closes it.
  ~OwnedSession();

  tfaot_status open(const tfaot_options &options, Error &error);
  /// These two do nothing if `path` is null.
  bool loadState(const char *path, Error &error) const;
  bool saveState(const char *path, Error &error) const;

  tfaot_session *get() const { return session; }
  tfaot_session_info describe() const;
  /// Of the last run, which succeeded.
  tfaot_tensor getOutput(size_t index) const;

private:
  bool succeeds(tfaot_status status, Error &error) const;

  tfaot_session *session = nullptr;
};

} // namespace tfaot::runtime
