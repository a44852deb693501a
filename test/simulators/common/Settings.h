// What the environment asks the simulators to play.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tfaot::simulator {

/// The chips in `TFAOT_SIMULATE` that start with `prefix`, which is how a vendor knows its own.
std::vector<std::string> simulatedChips(std::string_view prefix);

enum class Fault {
  NoDevice,
  OldDriver,
  RejectedBinary,
  OutOfMemory,
  FailedLaunch,
  RejectedGraph,
  NoPinnedMemory,
  CrashedLoad,
  PageFault,
  ForeignPageFault,
  GpuReset,
  Watchdog
};

/// Whether `fault` is in the list `TFAOT_SIMULATE_FAULT`. An unknown name there is a violation.
bool playing(Fault fault);

/// `TFAOT_SIMULATE_COUNTS`, or null.
const char *countsPath();
/// Whether `kernel` is in the list `TFAOT_SIMULATE_LISTING`.
bool isListed(std::string_view kernel);

/// Whether `TFAOT_SIMULATE_SAMPLE` bounds the groups that a launch executes.
bool isSampling();
/// How many of a launch's `groups` are executed.
uint64_t sampleOf(uint64_t groups);

} // namespace tfaot::simulator
