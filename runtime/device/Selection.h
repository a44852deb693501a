// Which devices to try, and in what order.

#pragma once

#include "runtime/device/Device.h"

#include <span>

namespace tfaot::runtime {

/// A program and the drivers that were linked for it.
struct Artifact {
  const tfaot_program &program;
  /// Ends with a null.
  const Driver *const *drivers;
};

struct DeviceKind {
  const char *name;
  /// The --targets that give an artifact code for it.
  const char *targets;
  bool isGpu;
};

/// For a GPU's driver to set `Candidate::passedOver` to. Its device may be the machine's processor.
const char *reasonToPassOver(const manifest::Manifest &manifest, bool isProcessor);

/// Whether --device could mean something by `name`, on some machine.
bool isDeviceName(const char *name);

/// Lists every device in the order that auto considers them, and each kind that has none with the
/// reason. Returns false if memory ran out.
bool listDevices(const Artifact &artifact, Array<Candidate> &candidates);

/// The devices that a name allows, best first; some may have a problem.
class Selection {
public:
  explicit Selection(Artifact artifact) : artifact(artifact) {}

  /// Fails rather than allow nothing.
  bool choose(const char *name, Error &error);
  /// Returns null if none is left, or memory ran out. It loads a driver only when its turn comes,
  /// since that is slow, and a broken one could spoil a run that has no use for it.
  const Candidate *next();

private:
  /// Without code for the CPU, a software device is better than none.
  const Candidate *takeLastResort();

  Artifact artifact;
  Array<Candidate> candidates;
  size_t taken = 0;
  bool isNamed = false;
  std::span<const DeviceKind> kindsLeft;
};

} // namespace tfaot::runtime
