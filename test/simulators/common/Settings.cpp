#include "test/simulators/common/Settings.h"

#include "test/simulators/common/Violation.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <sstream>

namespace tfaot::simulator {

/// In the order of `Fault`.
static constexpr std::array<std::string_view, 12> faultNames = {
    "no-device",     "old-driver",         "rejected-binary",  "out-of-memory",
    "failed-launch", "rejected-graph",     "no-pinned-memory", "crashed-load",
    "page-fault",    "foreign-page-fault", "gpu-reset",        "watchdog"};

/// The first group, the last, and one for those between.
static constexpr uint64_t smallestSample = 3;

/// Null if it is unset or empty.
static const char *valueOf(const char *variable) {
  const char *value = std::getenv(variable);
  return value && *value ? value : nullptr;
}

static std::vector<std::string> listIn(const char *variable) {
  const char *value = std::getenv(variable);
  std::istringstream stream(value ? value : "");
  std::vector<std::string> items;
  for (std::string item; std::getline(stream, item, ',');)
    items.push_back(item);
  return items;
}

std::vector<std::string> simulatedChips(std::string_view prefix) {
  std::vector<std::string> chips = listIn("TFAOT_SIMULATE");
  std::erase_if(chips, [&](const std::string &chip) { return !chip.starts_with(prefix); });
  return chips;
}

bool playing(Fault fault) {
  bool found = false;
  for (const std::string &name : listIn("TFAOT_SIMULATE_FAULT")) {
    if (std::ranges::find(faultNames, name) == faultNames.end())
      violation("TFAOT_SIMULATE_FAULT names the unknown fault '%s'", name.c_str());
    found |= name == faultNames[static_cast<size_t>(fault)];
  }
  return found;
}

const char *countsPath() { return valueOf("TFAOT_SIMULATE_COUNTS"); }

bool isListed(std::string_view kernel) {
  return std::ranges::count(listIn("TFAOT_SIMULATE_LISTING"), kernel) != 0;
}

bool isSampling() { return valueOf("TFAOT_SIMULATE_SAMPLE") != nullptr; }

uint64_t sampleOf(uint64_t groups) {
  const char *text = valueOf("TFAOT_SIMULATE_SAMPLE");
  if (!text)
    return groups;
  uint64_t sample = 0;
  if (*std::from_chars(text, text + std::strlen(text), sample).ptr || sample < smallestSample)
    violation("TFAOT_SIMULATE_SAMPLE is '%s', not a number of at least %lu", text, smallestSample);
  return std::min(sample, groups);
}

} // namespace tfaot::simulator
