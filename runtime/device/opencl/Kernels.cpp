#include "runtime/device/opencl/Kernels.h"

#include "runtime/device/gpu/Binaries.h"
#include "runtime/device/opencl/Choice.h"

#include <cinttypes>
#include <functional>

namespace tfaot::runtime::opencl {

using manifest::BinaryFormat;

/// The first errors of a build log say enough, and other devices need room in the message too.
constexpr int quotedLogBytes = 600;

bool Kernels::load(Context context, Text<1024> &warning) {
  Array<const manifest::GpuBinary *> binaries;
  Reasons reasons;
  if (!rankBinaries(manifest, device, binaries, reasons, error))
    return false;
  // A model that only reshapes has no kernel, and some drivers refuse an empty program.
  binary = binaries[0];
  if (binary->launches()->size() == 0)
    return true;

  openCache(binaries);
  if (loadCached(context, binaries))
    return true;
  for (size_t choice = 0; choice < binaries.size(); ++choice) {
    unload();
    binary = binaries[choice];
    if (createProgram(context) && build(binary->format()) && createKernels()) {
      unsavedChoice = choice;
      return true;
    }
    reasons.set(binary->format(), error);
    if (choice + 1 < binaries.size() && binaries[choice + 1]->format() != binary->format())
      warning.assign("%s; went on to %s", error.data(), nameFormat(binaries[choice + 1]->format()));
  }
  return reasons.report(error);
}

void Kernels::unload() {
  for (Kernel kernel : kernels)
    api.clReleaseKernel(kernel);
  kernels.clear();
  if (program)
    api.clReleaseProgram(std::exchange(program, nullptr));
}

/// One entry stands for a whole ranking, so a warm start skips the binaries that failed, too.
void Kernels::openCache(const Array<const manifest::GpuBinary *> &binaries) {
  cache.open("opencl");
  auto add = [&](const auto &part) { cache.addToKey(part.data(), part.size()); };
  add(device.description);
  add(device.driver);
  for (const manifest::GpuBinary *ranked : binaries) {
    add(buildOptions(ranked->format(), device));
    add(*ranked->code());
  }
}

bool Kernels::loadCached(Context context, const Array<const manifest::GpuBinary *> &binaries) {
  BuiltProgram built;
  if (!cache.read(built) || built.choice >= binaries.size())
    return false;
  binary = binaries[built.choice];
  return createFromBytes(context, built.code) && build(std::nullopt) && createKernels();
}

void Kernels::saveToCache() {
  std::optional<uint64_t> choice = std::exchange(unsavedChoice, std::nullopt);
  if (!choice || !cache.prepareToWrite())
    return;
  auto ask = [&](Query query, auto answer) {
    return api.clGetProgramInfo(program, query, sizeof(*answer), static_cast<void *>(answer),
                                nullptr) == success;
  };
  BuiltProgram built{.choice = *choice};
  size_t bytes = 0;
  if (!ask(Query::ProgramBinaryBytes, &bytes) || bytes == 0 || !built.code.resize(bytes))
    return;
  if (uint8_t *code = built.code.data(); ask(Query::ProgramBinaries, &code))
    cache.write(built);
}

bool Kernels::createProgram(Context context) {
  Array<uint8_t> code;
  if (!unpackCode(*binary, code, error))
    return false;
  if (binary->format() == BinaryFormat::Spir)
    return createFromBytes(context, code);
  Status status = success;
  const char *source = reinterpret_cast<const char *>(code.data());
  program = binary->format() == BinaryFormat::SpirV
                ? device.createWithIl(context, code.data(), code.size(), &status)
                : api.clCreateProgramWithSource(context, 1, &source, nullptr, &status);
  return checkTaken(status);
}

bool Kernels::createFromBytes(Context context, std::span<const uint8_t> code) {
  const uint8_t *start = code.data();
  size_t bytes = code.size();
  Status status = success;
  program = api.clCreateProgramWithBinary(context, 1, &device.id, &bytes, &start, nullptr, &status);
  return checkTaken(status);
}

bool Kernels::checkTaken(Status status) {
  return status == success ||
         error.fail(TFAOT_ERROR_DEVICE, "this driver does not take the %s (status %d)",
                    nameFormat(binary->format()), status);
}

bool Kernels::build(std::optional<BinaryFormat> format) {
  Text<96> options = buildOptions(format, device);
  Status status = api.clBuildProgram(program, 1, &device.id, options.data(), nullptr, nullptr);
  if (status == success)
    return true;
  Array<char> log;
  bool hasLog = queryArray(
      log, std::bind_front(api.clGetProgramBuildInfo, program, device.id, Query::ProgramBuildLog));
  return error.fail(TFAOT_ERROR_DEVICE, "the %s does not build on this driver (status %d): %.*s",
                    nameFormat(binary->format()), status, quotedLogBytes,
                    hasLog ? log.data() : "it gives no log");
}

/// A driver may report that a program has built, and then lack its kernels.
bool Kernels::createKernels() {
  const manifest::Plan &plan = planOf(manifest, *binary);
  if (!kernels.reserve(plan.kernels()->size()))
    return error.outOfMemory();
  for (uint32_t index = 0; index < plan.kernels()->size(); ++index) {
    const char *name = plan.kernels()->Get(index)->name()->c_str();
    Status status = success;
    Kernel kernel = api.clCreateKernel(program, name, &status);
    if (status != success)
      return error.fail(TFAOT_ERROR_DEVICE,
                        "this driver could not create the kernel %s from the %s (status %d)", name,
                        nameFormat(binary->format()), status);
    if (!kernels.push(kernel) ||
        !checkLimits(kernel, name, binary->launches()->Get(index)->group_size()))
      return false;
  }
  return true;
}

/// A kernel that uses many registers gets smaller groups than the device allows.
bool Kernels::checkLimits(Kernel kernel, const char *name, size_t groupSize) {
  auto ask = [&](Query query, auto &answer) {
    return check(
        api.clGetKernelWorkGroupInfo(kernel, device.id, query, sizeof(answer), &answer, nullptr),
        "give a kernel's limits", error);
  };
  size_t maxGroupSize = 0;
  uint64_t localBytes = 0;
  if (!ask(Query::KernelMaxGroupSize, maxGroupSize) || !ask(Query::KernelLocalBytes, localBytes))
    return false;
  bool isUnderstated = device.understatesKernelLimit && maxGroupSize == 32;
  if (groupSize > maxGroupSize && !isUnderstated)
    return error.fail(TFAOT_ERROR_DEVICE,
                      "the kernel %s needs groups of %zu work-items, but this device allows it %zu",
                      name, groupSize, maxGroupSize);
  return localBytes <= device.localBytes ||
         error.fail(TFAOT_ERROR_DEVICE,
                    "the kernel %s needs %" PRIu64 " bytes of local memory, but this device has "
                    "%" PRIu64,
                    name, localBytes, device.localBytes);
}

} // namespace tfaot::runtime::opencl
