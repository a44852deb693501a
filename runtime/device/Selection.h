// Which devices to try, and in what order.

#pragma once

#include "runtime/device/Device.h"

namespace tfaot::runtime {

/// A program and the drivers that were linked for it.
struct Artifact {
  const tfaot_program &program;
  /// Ends with a null.
  const Driver *const *drivers;
};

/// Whether --device could mean something by `name`, on some machine.
bool isDeviceName(const char *name);

/// Lists every device in the order that auto considers them, and each kind that has none with the
/// reason. Returns false if memory ran out.
bool listDevices(const Artifact &artifact, Array<Candidate> &candidates);

/// Lists the devices that `name` allows, best first; some may have a problem. It loads no driver
/// whose devices could not be chosen, and fails rather than list nothing.
bool selectDevices(const Artifact &artifact, const char *name, Array<Candidate> &candidates,
                   Error &error);

} // namespace tfaot::runtime
