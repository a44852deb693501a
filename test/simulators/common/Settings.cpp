#include "test/simulators/common/Settings.h"

#include "test/simulators/common/Violation.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <sstream>

namespace tfaot::simulator {

/// In the order of `Fault`.
static constexpr std::array<std::string_view, 7> faultNames = {
    "no-device",     "old-driver",     "rejected-binary", "out-of-memory",
    "failed-launch", "rejected-graph", "no-pinned-memory"};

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

} // namespace tfaot::simulator
