#include "targets/TargetList.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;
using namespace tfaot;

namespace {
struct Alias {
  StringRef name, standsFor;
};
} // namespace

constexpr Alias kAliases[] = {
    {"x86-64", "x86-64-avx512,x86-64-avx2,x86-64-avx,x86-64-sse2"},
    {"x86-64-v4", "x86-64-avx512"},
    {"x86-64-v3", "x86-64-avx2"},
    {"x86-64-v1", "x86-64-sse2"},
    {"x86-64-noavx", "x86-64-sse2"},
    {"opencl", "spirv,spir,opencl-c"},
};

std::vector<TargetName> tfaot::targetNames() {
  std::vector<TargetName> names;
  for (const CpuTarget &cpu : cpuTargets())
    names.push_back({cpu.name.str(), cpu.products.str()});
  for (const Alias &alias : kAliases)
    names.push_back({alias.name.str(), "stands for " + alias.standsFor.str()});
  for (const GpuTarget &gpu : gpuTargets())
    if (gpu.variant.empty())
      names.push_back({gpu.name.str(), gpu.products.str()});
  return names;
}

static Error checkName(StringRef name) {
  std::vector<TargetName> known = targetNames();
  auto nearest = std::ranges::min_element(known, {}, [&](const TargetName &other) {
    return name.edit_distance_insensitive(other.name);
  });
  if (nearest->name == name)
    return Error::success();
  bool isNear = 2 * size_t{name.edit_distance_insensitive(nearest->name)} < nearest->name.size();
  return createStringError("unknown target '" + name + "'; " +
                           (isNear ? "the nearest is " + nearest->name + ", and " : "") +
                           "'tfaot targets' lists those that are supported");
}

Expected<TargetList> TargetList::parse(StringRef list) {
  TargetList targets;
  StringSet<> wanted;
  for (StringRef word : split(list, ',')) {
    StringRef name = word.trim();
    if (Error error = checkName(name))
      return error;
    if (wanted.insert(name).second)
      targets.names.push_back(name.str());
  }
  for (const Alias &alias : kAliases)
    if (wanted.contains(alias.name))
      for (StringRef name : split(alias.standsFor, ','))
        wanted.insert(name);
  for (const GpuTarget &gpu : gpuTargets())
    if (wanted.contains(gpu.name))
      wanted.insert(gpu.fallback);

  for (const CpuTarget &cpu : cpuTargets())
    if (wanted.contains(cpu.name))
      targets.cpus.push_back(&cpu);
  for (const GpuTarget &gpu : gpuTargets())
    if (wanted.contains(gpu.name))
      targets.gpus.push_back(&gpu);
  return targets;
}

const GpuTarget &TargetList::largestGpu() const {
  return **llvm::max_element(gpus, [](const GpuTarget *a, const GpuTarget *b) {
    return a->computeUnits < b->computeUnits;
  });
}
