#include "test/simulators/cuda/ptx/Facts.h"

#include <algorithm>
#include <sstream>
#include <utility>

namespace tfaot::simulator::ptx {

/// With its modifiers, as in `ld.global.f32`.
static std::string opcodeOf(const Step &step) {
  std::istringstream words{std::string(step.text)};
  std::string word;
  while (words >> word && word.starts_with('@'))
    continue;
  return word;
}

static bool isOneOf(std::string_view opcode, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, opcode.substr(0, opcode.find('.'))) != 0;
}

static InstructionClass classOf(std::string_view opcode) {
  using enum InstructionClass;
  auto has = [&](std::string_view modifier) {
    return opcode.find(modifier) != std::string_view::npos;
  };
  if (isOneOf(opcode, {"bar", "barrier"}))
    return Wait;
  if (isOneOf(opcode, {"bra", "brx", "ret", "exit", "trap"}) || has(".param"))
    return Scalar;
  if (isOneOf(opcode, {"ld"}))
    return has(".shared") ? LocalLoad : GlobalLoad;
  if (isOneOf(opcode, {"st"}))
    return has(".shared") ? LocalStore : GlobalStore;
  if (!(has(".f16") || has(".f32") || has(".f64")) || isOneOf(opcode, {"mov", "selp"}))
    return Integer;
  return isOneOf(opcode, {"fma", "mad"}) ? MultiplyAdd : Float;
}

LaunchFacts factsOf(const Launch &launch) {
  LaunchFacts facts = {.kernel = launch.kernel->name,
                       .groups = volume(launch.grid),
                       .groupSize = volume(launch.block),
                       .waveSize = warpSize,
                       .localBytes = launch.kernel->sharedBytes};
  const char *previous = nullptr;
  for (const Step &step : launch.kernel->steps) {
    std::string opcode = opcodeOf(step);
    bool continues = std::exchange(previous, step.text.data()) == step.text.data();
    facts.instructions.push_back(
        {.text = step.text,
         .kind = continues ? std::nullopt : std::optional(classOf(opcode)),
         .fallsThrough = step.guard != sinkRow || !isOneOf(opcode, {"bra", "ret", "exit"})});
  }
  return facts;
}

} // namespace tfaot::simulator::ptx
