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
    // ROCr reports these chips under another name, and loads only code of that name.
    {"gfx805", "gfx802"},
    {"gfx909", "gfx902"},
};

/// These name a whole architecture, and so bring the variants with dot products along.
constexpr StringLiteral kArchitectures[] = {"x86-64", "aarch64"};

constexpr StringLiteral kNative = "native";

std::vector<TargetName> tfaot::targetNames() {
  std::vector<TargetName> names;
  for (const CpuTarget &cpu : cpuTargets())
    names.push_back({cpu.name.str(), cpu.products.str()});
  for (const Alias &alias : kAliases)
    names.push_back({alias.name.str(), "stands for " + alias.standsFor.str()});
  names.push_back({kNative.str(), "the best of those that this machine runs"});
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

/// Whether the targets can be in one artifact.
static Error checkPlatform(const TargetList &targets) {
  const Architecture &architecture = *targets.platform.architecture;
  Os os = targets.platform.os;
  for (const CpuTarget *cpu : targets.cpus)
    if (cpu->architecture != &architecture)
      return createStringError("an artifact has one host architecture, and " + architecture.name +
                               " and " + cpu->architecture->name + " differ; compile for each");
  if (os != Os::None && architecture.loader.empty())
    return createStringError(architecture.name + " runs no OS; add --os=none --emit=static");
  if (os == Os::Windows && architecture.windowsMachine.empty())
    return createStringError("--os=windows is for x86-64 and i686, not " + architecture.name);
  if (os == Os::None && (targets.cpus.size() != 1 || !targets.gpus.empty()))
    return createStringError("--os=none takes one CPU target with one variant, such as cortex-m4 "
                             "or x86-64-sse2, and no GPU");
  for (const GpuTarget *gpu : targets.gpus)
    if (gpu->lowering == GpuLowering::Nvptx && architecture.addressBits < 64)
      return createStringError(gpu->name + " needs a 64-bit host, and " + architecture.name +
                               " is not; the targets vulkan and opencl reach the same card");
  return Error::success();
}

/// Adds the targets that a name stands for or brings along.
static void addImplied(StringSet<> &wanted, Os os) {
  if (wanted.contains(kNative))
    wanted.insert(nativeCpu().name);
  for (const Alias &alias : kAliases)
    if (wanted.contains(alias.name))
      for (StringRef name : split(alias.standsFor, ','))
        wanted.insert(name);
  for (const GpuTarget &gpu : gpuTargets())
    if (wanted.contains(gpu.name))
      wanted.insert_range(split(gpu.fallbacks, ','));
  if (os == Os::None ||
      none_of(kArchitectures, [&](StringRef name) { return wanted.contains(name); }))
    return;
  for (const CpuTarget &cpu : cpuTargets())
    if (!cpu.withoutDot.empty() && wanted.contains(cpu.withoutDot))
      wanted.insert(cpu.name);
}

Expected<TargetList> TargetList::parse(StringRef list, Os os) {
  TargetList targets;
  StringSet<> wanted;
  for (StringRef word : split(list, ',')) {
    StringRef name = word.trim();
    if (Error error = checkName(name))
      return error;
    if (wanted.insert(name).second)
      targets.names.push_back(name.str());
  }
  addImplied(wanted, os);

  for (const CpuTarget &cpu : cpuTargets())
    if (wanted.contains(cpu.name))
      targets.cpus.push_back(&cpu);
  targets.platform = {targets.cpus.empty() ? &kAmd64 : targets.cpus.front()->architecture, os};
  // Elsewhere there is no ROCr, and AMD's cards take their fallbacks.
  bool hasRocr = targets.platform.architecture == &kAmd64 && os == Os::Linux;
  for (const GpuTarget &gpu : gpuTargets())
    if (wanted.contains(gpu.name) && (hasRocr || gpu.lowering != GpuLowering::Amdgpu))
      targets.gpus.push_back(&gpu);
  if (Error error = checkPlatform(targets))
    return error;
  return targets;
}

std::vector<const CpuTarget *> TargetList::cpusWithoutDot() const {
  std::vector<const CpuTarget *> plain;
  for (const CpuTarget &cpu : cpuTargets())
    if (cpu.withoutDot.empty() && llvm::any_of(cpus, [&](const CpuTarget *wanted) {
          return wanted == &cpu || wanted->withoutDot == cpu.name;
        }))
      plain.push_back(&cpu);
  return plain;
}
