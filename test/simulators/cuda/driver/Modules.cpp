// Loading. The handle of a module, and of a function, is the address of its decoded form.

#include "test/simulators/common/Settings.h"
#include "test/simulators/cuda/driver/Driver.h"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <elf.h>

using namespace tfaot::simulator;
using namespace tfaot::simulator::cuda;

namespace {
struct Verdict {
  CUresult status = CUDA_SUCCESS;
  std::string log;
};
} // namespace

static bool isLaterInFamily(unsigned chip, unsigned target) {
  return chip / 10 == target / 10 && chip >= target;
}

static Verdict wrongChip(unsigned target, const Device &device) {
  return {CUDA_ERROR_NO_BINARY_FOR_GPU, "code for sm_" + std::to_string(target) +
                                            " does not run on sm_" + std::to_string(device.chip)};
}

/// No cubin is accepted, since its machine code is undocumented. The error says how far it came.
static Verdict judgeCubin(const void *image, const Device &device) {
  // From this version of the ABI, the chip is in the second byte of the flags.
  constexpr unsigned secondAbi = 8;
  Elf64_Ehdr header;
  std::memcpy(&header, image, sizeof header);
  if (header.e_machine != EM_CUDA || playing(Fault::RejectedBinary) || playing(Fault::OldDriver))
    return {CUDA_ERROR_INVALID_IMAGE, "the cubin is not one that this driver can read"};
  unsigned target = header.e_flags >> (header.e_ident[EI_ABIVERSION] >= secondAbi ? 8 : 0) & 0xff;
  if (!isLaterInFamily(device.chip, target))
    return wrongChip(target, device);
  return {CUDA_ERROR_NOT_SUPPORTED,
          "the cubin for sm_" + std::to_string(target) + " fits, but only PTX is simulated"};
}

static Verdict judgePtx(std::optional<ptx::Header> header, const Device &device) {
  if (!header)
    return {CUDA_ERROR_INVALID_IMAGE, "the image is neither a cubin nor PTX"};
  auto dotted = [](unsigned n) { return std::to_string(n / 10) + "." + std::to_string(n % 10); };
  if (unsigned newest = Driver::release().newestPtx; header->version > newest)
    return {CUDA_ERROR_UNSUPPORTED_PTX_VERSION,
            "PTX " + dotted(header->version) + " is newer than this driver's " + dotted(newest)};
  bool runs = header->targetSuffix == 'a'   ? device.chip == header->target
              : header->targetSuffix == 'f' ? isLaterInFamily(device.chip, header->target)
                                            : device.chip >= header->target;
  return runs ? Verdict() : wrongChip(header->target, device);
}

static Verdict load(Device &device, const char *image, CUmodule *module) {
  if (playing(Fault::CrashedLoad))
    std::abort();
  if (std::strncmp(image, ELFMAG, SELFMAG) == 0)
    return judgeCubin(image, device);
  std::optional<ptx::Header> header = ptx::parseHeader(image);
  Verdict verdict = judgePtx(header, device);
  if (verdict.status == CUDA_SUCCESS) {
    device.modules.push_back(std::make_unique<ptx::Module>(image, *header));
    *module = reinterpret_cast<CUmodule>(device.modules.back().get());
  }
  return verdict;
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned numOptions,
                            CUjit_option *options, void **optionValues) {
  return inContext(__func__, [&](Device &device) {
    Verdict verdict = load(device, static_cast<const char *>(image), module);
    char *log = nullptr;
    void **logSize = nullptr;
    for (unsigned i = 0; i < numOptions; ++i) {
      if (options[i] == CU_JIT_ERROR_LOG_BUFFER)
        log = static_cast<char *>(optionValues[i]);
      else if (options[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)
        logSize = &optionValues[i];
      else
        violation("option %d is not simulated", options[i]);
    }
    if (log && logSize && *logSize) {
      // The size travels in the pointer itself, and comes back as the length.
      std::snprintf(log, reinterpret_cast<size_t>(*logSize), "%s", verdict.log.c_str());
      *logSize = reinterpret_cast<void *>(std::strlen(log));
    }
    return verdict.status;
  });
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  return cuModuleLoadDataEx(module, image, 0, nullptr, nullptr);
}

static auto findModule(Device &device, CUmodule handle) {
  return std::ranges::find(device.modules, reinterpret_cast<ptx::Module *>(handle),
                           &std::unique_ptr<ptx::Module>::get);
}

CUresult cuModuleUnload(CUmodule hmod) {
  return inContext(__func__, [&](Device &device) {
    auto module = findModule(device, hmod);
    if (module == device.modules.end())
      return CUDA_ERROR_INVALID_HANDLE;
    CUresult status = device.synchronize();
    device.modules.erase(module);
    return status;
  });
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name) {
  return inContext(__func__, [&](Device &device) {
    auto module = findModule(device, hmod);
    if (module == device.modules.end())
      return CUDA_ERROR_INVALID_HANDLE;
    auto kernel = (*module)->kernels.find(name);
    if (kernel == (*module)->kernels.end())
      return CUDA_ERROR_NOT_FOUND;
    *hfunc = reinterpret_cast<CUfunction>(&kernel->second);
    return CUDA_SUCCESS;
  });
}
