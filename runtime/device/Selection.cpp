#include "runtime/device/Selection.h"

#include "runtime/abi/Manifest_generated.h"
#include "runtime/device/Starting.h"
#include "runtime/support/Scanner.h"

#include <cstring>
#include <ranges>

namespace tfaot::runtime {
namespace {

using manifest::Manifest;

/// A vendor's own interface comes before the others, which may reach the same card.
constexpr DeviceKind deviceKinds[] = {
    {"cuda", "an NVIDIA card's target, such as sm_86,", true},
    {"amd", "an AMD card's target, such as gfx803,", true},
    {"vulkan", "vulkan", true},
    {"opencl", "opencl", true},
    {"cpu", "x86-64", false},
};

/// The multiply-adds that a CPU does while a GPU copies in and out (about 200 microseconds), and
/// while it starts one kernel (about 10).
constexpr int64_t workOfCopies = 4'000'000;
constexpr int64_t workOfLaunch = 200'000;

const Manifest &manifestOf(const Artifact &artifact) {
  return *manifest::GetManifest(artifact.program.manifest);
}

const DeviceKind *findKind(std::string_view deviceName) {
  std::string_view name = Scanner(deviceName).takeField(':');
  for (const DeviceKind &kind : deviceKinds)
    if (kind.name == name)
      return &kind;
  return nullptr;
}

/// A model with dynamic shapes may be given any amount of work, so it is never too small.
bool isTooSmallForGpu(const Manifest &manifest) {
  const manifest::Plan *plan = manifest.gpu_plan();
  if (!plan || !manifest.cpu_plan())
    return false;
  int64_t overhead = workOfCopies + workOfLaunch * plan->kernels()->size();
  return std::ranges::all_of(std::views::iota(0U, plan->entries()->size()), [&](uint32_t number) {
    int64_t work = plan->entries()->Get(number)->work();
    return work >= 0 && work < overhead;
  });
}

/// ROCr is for x86-64 Linux alone, and CUDA for 64 bits.
bool isReachable(const DeviceKind &kind) {
#if defined(__x86_64__) && defined(__linux__)
  return true;
#else
  std::string_view name = kind.name;
  return name != "amd" && (name != "cuda" || sizeof(void *) == sizeof(uint64_t));
#endif
}

bool findDevices(const Artifact &artifact, const DeviceKind &kind, Array<Candidate> &candidates) {
  Candidate none;
  none.name.assign("%s", kind.name);
  for (const Driver *const *driver = artifact.drivers; *driver; ++driver) {
    if (strcmp((*driver)->kind, kind.name) != 0)
      continue;
    Starting starting(kind.name);
    if (!starting.problem)
      return (*driver)->find(artifact.program, candidates);
    none.problem.assign("%s", starting.problem);
    return candidates.push(none);
  }
  none.isAbsent = true;
  if (!isReachable(kind))
    none.problem.assign(
        "this platform reaches such a card only through Vulkan or OpenCL; use --device=vulkan");
  else
    none.problem.assign("this artifact has no code for the device %s; compile it again with %s in "
                        "--targets",
                        kind.name, kind.targets);
  return candidates.push(none);
}

bool selectKind(const Artifact &artifact, const char *name, Array<Candidate> &candidates,
                Error &error) {
  const DeviceKind &kind = *findKind(name);
  if (!findDevices(artifact, kind, candidates))
    return error.outOfMemory();
  // A driver that found no device says why under its bare name.
  if (strcmp(name, kind.name) == 0 || strcmp(candidates[0].name.data(), kind.name) == 0)
    return true;

  Text<512> found;
  for (const Candidate &candidate : candidates)
    if (strcmp(candidate.name.data(), kind.name) != 0)
      found.append("%s%s", found.empty() ? "" : ", ", candidate.name.data());
  auto isOther = [&](const Candidate &other) { return strcmp(name, other.name.data()) != 0; };
  candidates.truncate(std::ranges::remove_if(candidates, isOther).begin());
  return !candidates.empty() ||
         error.fail(TFAOT_ERROR_DEVICE, "there is no device %s; the choices are %s", name,
                    found.data());
}

} // namespace

const char *reasonToPassOver(const manifest::Manifest &manifest, bool isProcessor) {
  if (!manifest.cpu_plan())
    return isProcessor ? "it is a software device, which is taken only if no GPU works" : nullptr;
  if (isProcessor)
    return "it is the CPU, for which the artifact has faster code of its own";
  if (isTooSmallForGpu(manifest))
    return "the model is too small to repay a GPU's launches and copies";
  return nullptr;
}

bool isDeviceName(const char *name) {
  const DeviceKind *kind = findKind(name);
  if (!kind)
    return std::string_view(name) == "auto";
  Scanner suffix(name + strlen(kind->name));
  if (!suffix.take(":"))
    return true;
  return kind->isGpu ? parseNumber(suffix.rest()).has_value() : !suffix.atEnd();
}

bool listDevices(const Artifact &artifact, Array<Candidate> &candidates) {
  return std::ranges::all_of(
      deviceKinds, [&](const DeviceKind &kind) { return findDevices(artifact, kind, candidates); });
}

bool Selection::choose(const char *name, Error &error) {
  isNamed = std::string_view(name) != "auto";
  if (isNamed)
    return selectKind(artifact, name, candidates, error);
  // Loading a GPU's driver takes longer than running such a model.
  if (isTooSmallForGpu(manifestOf(artifact)))
    return selectKind(artifact, "cpu", candidates, error);
  kindsLeft = deviceKinds;
  return true;
}

/// The last driver's come first, since OpenCL's are made for computing and Vulkan's for drawing.
const Candidate *Selection::takeLastResort() {
  Candidate *best = nullptr;
  for (Candidate &candidate : candidates)
    if (candidate.passedOver && (!best || candidate.driver != best->driver))
      best = &candidate;
  if (!best || manifestOf(artifact).cpu_plan())
    return nullptr;
  best->passedOver = nullptr;
  return best;
}

const Candidate *Selection::next() {
  while (true) {
    while (taken < candidates.size())
      if (const Candidate &candidate = candidates[taken++]; isNamed || !candidate.passedOver)
        return &candidate;
    if (kindsLeft.empty())
      return isNamed ? nullptr : takeLastResort();
    if (!findDevices(artifact, kindsLeft.front(), candidates))
      return nullptr;
    kindsLeft = kindsLeft.subspan(1);
  }
}

} // namespace tfaot::runtime
