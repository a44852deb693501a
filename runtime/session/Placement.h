// Keeps a program on the best device that works.

#pragma once

#include "runtime/device/Selection.h"
#include "runtime/session/Executor.h"

namespace tfaot::runtime {

class Placement {
public:
  Placement(Artifact artifact, Error &error)
      : program(artifact.program), selection(artifact), error(error) {}

  /// Takes the first device that `name` allows and that can hold the model. If none can, gives each
  /// one's reason.
  bool open(const char *name, const tfaot_options &chosen, const Allocator &allocator = {});
  /// Under auto, a run that fails through a GPU's fault starts again on the next device. It
  /// fails if the state cannot be brought along.
  bool run(const Call &call);

  /// Null unless it is open.
  Executor *getExecutor() const { return executor.get(); }
  const Candidate &getDevice() const { return current; }
  /// A line for each thing that went wrong and was worked around.
  const char *getWarnings() const { return warnings.data(); }

private:
  /// The devices that have failed in one call.
  struct Failures {
    void add(const Candidate &candidate, const Error &reason);
    /// Returns false.
    bool report(Error &error) const;

    size_t count = 0;
    /// The code of the first device that is present.
    tfaot_error_code code = TFAOT_ERROR_DEVICE;
    /// The error, if no device is left.
    Text<errorCapacity> all;
    /// The warnings, if a device is left.
    Text<errorCapacity> warnings;
  };

  /// Moves to the next candidate that opens. If none does, it stays where it is. Without an
  /// `image`, the new device gets the initial state.
  bool moveOn(Failures failures, const Array<char> *image = nullptr);
  std::unique_ptr<Executor> load(const Candidate &candidate);

  const tfaot_program &program;
  Selection selection;
  Error &error;
  HostResources resources;
  bool isProfiling = false;
  bool isAuto = false;

  Candidate current;
  std::unique_ptr<Executor> executor;
  Text<errorCapacity> warnings;
};

} // namespace tfaot::runtime
