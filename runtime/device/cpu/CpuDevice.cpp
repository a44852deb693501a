// The CPU: a buffer is an address, and a launch has finished when it returns.

#include "runtime/abi/Manifest_generated.h"
#include "runtime/device/Device.h"
#include "runtime/device/cpu/GrainSize.h"
#include "runtime/device/cpu/Processor.h"
#include "runtime/device/cpu/ThreadPool.h"
#include "runtime/os/Process.h"

namespace tfaot::runtime::cpu {
namespace {

using manifest::CpuFeature;

/// The minimum work in a claim. Small claims let threads end together, but each moves a cache
/// line.
constexpr int64_t minWorkPerClaim = 100'000;
constexpr int64_t maxClaimsPerThread = 64;
/// The smallest L2 cache. A working set below this stays cached in any traversal order.
constexpr int64_t minStreamBytes = 256 << 10;
/// More than any machine has cores, and few enough that each gets a fraction of a launch.
constexpr size_t maxThreads = 4096;

/// In multiply-adds. L2 delivers about two bytes per multiply-add, which bounds a matrix-vector
/// product.
int64_t effortOf(const tfaot_launch_size &size) {
  // An estimate that overflowed is negative, and stands for a great deal.
  return size.work < 0 ? INT64_MAX : std::max(size.work, size.bytes / 2);
}

/// A kernel's indices are as wide as an address.
bool fitsIndices(const tfaot_launch_size &size) {
  ptrdiff_t points = 1;
  return sizeof(points) == sizeof(int64_t) ||
         std::ranges::none_of(size.extents, [&](int64_t extent) {
           return __builtin_mul_overflow(points, extent, &points);
         });
}

class CpuDevice final : public Device {
public:
  CpuDevice(const tfaot_cpu_kernel *kernels, const char *target, size_t threads,
            Workspaces workspaces, const Allocator &allocator, Error &error)
      : kernels(kernels), allocator(allocator), error(error),
        threadPool(threads, std::move(workspaces)) {
    properties = {.isHost = true, .maxBufferBytes = PTRDIFF_MAX, .threads = threads};
    properties.binary.assign("%s", target);
  }

  tfaot_buffer *allocate(size_t bytes) override {
    void *memory = allocator.allocate(bytes);
    if (!memory)
      error.fail(TFAOT_ERROR_OUT_OF_MEMORY, "out of memory: cannot allocate %zu bytes", bytes);
    return static_cast<tfaot_buffer *>(memory);
  }

  void release(tfaot_buffer *buffer) override { allocator.release(buffer); }

  bool copyIn(tfaot_buffer *to, const void *from, size_t bytes) override {
    std::copy_n(static_cast<const char *>(from), bytes, reinterpret_cast<char *>(to));
    return true;
  }

  bool copyOut(void *to, tfaot_buffer *from, size_t offset, size_t bytes) override {
    std::copy_n(reinterpret_cast<const char *>(from) + offset, bytes, static_cast<char *>(to));
    return true;
  }

  bool launch(size_t kernel, const int64_t *words, const tfaot_launch_size &size) override {
    if (!fitsIndices(size))
      return error.fail(TFAOT_ERROR_DEVICE_LIMIT,
                        "a kernel would need indices of more than 32 bits; use smaller inputs");
    int64_t work = effortOf(size);
    int64_t threads = std::min(static_cast<int64_t>(properties.threads), work / grain.get());
    if (work >= 2 * GrainSize::fine && work < 2 * GrainSize::coarse)
      doubtfulWork += work;
    ThreadPool::Job job{kernels[kernel], words, &statusWord};
    job.isBackwards = turnsAround(kernel, size);
    if (threads <= 1) {
      threadPool.runAlone(job);
      return true;
    }
    int64_t claims = std::clamp(work / minWorkPerClaim, threads, threads * maxClaimsPerThread);
    job.minClaim = static_cast<int32_t>(std::max<int64_t>(tfaot_whole_launch / claims, 1));
    threadPool.run(job, threads);
    return true;
  }

  bool wait(int32_t &status) override {
    status = std::exchange(statusWord, 0);
    return true;
  }

  int32_t enter(tfaot_entry entry, tfaot_run *run) override {
    KernelFloatMode mode;
    threadPool.setInRun(true);
    bool isTimed = std::exchange(doubtfulWork, 0) && grain.timesNextRun();
    int64_t start = isTimed ? os::now() : 0;
    int32_t result = entry(run);
    if (doubtfulWork)
      grain.record(doubtfulWork, isTimed ? os::now() - start : INT64_MAX);
    threadPool.setInRun(false);
    return result;
  }

private:
  /// A recurrent cell streams the same weights again and again. If each launch starts where the
  /// last one ended, it finds a cacheful of them; in a fixed order it would find none.
  bool turnsAround(size_t kernel, const tfaot_launch_size &size) {
    if (size.bytes < minStreamBytes || size.operations > size.bytes)
      return false;
    wentBackwards = std::exchange(lastStream, kernel) == kernel && !wentBackwards;
    return wentBackwards;
  }

  GrainSize grain;
  /// In this run, the work of the launches that only the fine grain shares.
  int64_t doubtfulWork = 0;
  size_t lastStream = SIZE_MAX;
  bool wentBackwards = false;
  const tfaot_cpu_kernel *kernels;
  Allocator allocator;
  Error &error;
  int32_t statusWord = 0;
  ThreadPool threadPool;
};

Text<64> nameFeatures(uint32_t features) {
  // A pointer for each name would cost a relocation in every library.
  static constexpr struct {
    CpuFeature feature;
    char name[sizeof("AVX-512 VNNI")];
  } names[] = {{CpuFeature::Avx, "AVX"},
               {CpuFeature::Avx2, "AVX2"},
               {CpuFeature::Fma, "FMA"},
               {CpuFeature::F16c, "F16C"},
               {CpuFeature::Avx512, "AVX-512"},
               {CpuFeature::Neon, "NEON"},
               {CpuFeature::Avx512Vnni, "AVX-512 VNNI"},
               {CpuFeature::AvxVnni, "AVX-VNNI"},
               {CpuFeature::DotProd, "DotProd"}};
  Text<64> text;
  for (const auto &[feature, name] : names)
    if (features & static_cast<uint32_t>(feature))
      text.append("%s%s", text.empty() ? "" : ", ", name);
  return text;
}

/// Each variant of the kernels counts as a device.
bool findVariants(const tfaot_program &program, Array<Candidate> &candidates) {
  const auto &variants = *manifest::GetManifest(program.manifest)->cpu_variants();
  uint32_t supported = supportedFeatures();
  Text<64> processor = processorName();
  for (uint32_t index = 0; index < variants.size(); ++index) {
    Candidate candidate{.driver = &tfaot_cpu_driver, .index = index};
    candidate.name.assign("cpu:%s", variants[index]->name()->c_str());
    candidate.description.assign("%s", processor.data());
    candidate.binary.assign("%s", variants[index]->target()->c_str());
    if (uint32_t missing = static_cast<uint32_t>(variants[index]->features()) & ~supported)
      candidate.problem.assign("this processor or its OS lacks %s%s", nameFeatures(missing).data(),
                               missing &
                                       static_cast<uint32_t>(CpuFeature::Neon | CpuFeature::DotProd)
                                   ? ""
                                   : "; --targets=x86-64 carries code for every processor");
    candidate.isAbsent = !candidate.problem.empty();
    if (!candidates.push(candidate))
      return false;
  }
  return true;
}

/// Kernels read the weights where the artifact is mapped.
void adviseOnWeights(const tfaot_program &program) {
  const manifest::Manifest &manifest = *manifest::GetManifest(program.manifest);
  uint64_t done = 0;
  auto advise = [&](uint64_t end, os::Reading reading) {
    os::advise(program.weights + done, end - done, reading);
    done = end;
  };
  if (manifest.lookup_tables())
    for (const manifest::Segment *table : *manifest.lookup_tables()) {
      advise(table->offset(), os::Reading::Whole);
      advise(table->offset() + table->size(), os::Reading::Scattered);
    }
  if (const auto &segments = *manifest.weights(); segments.size() > 0)
    advise(segments.rbegin()->offset() + segments.rbegin()->size(), os::Reading::Whole);
}

std::unique_ptr<Device> openVariant(const tfaot_program &program, size_t index,
                                    const HostResources &resources, Error &error) {
  const auto *variant = manifest::GetManifest(program.manifest)->cpu_variants()->Get(index);
  size_t threads = std::min(resources.threads ? resources.threads : os::usableCores(), maxThreads);
  adviseOnWeights(program);
  Workspaces workspaces;
  if (!workspaces.allocate(threads, variant->workspace_bytes(), resources.allocator)) {
    error.fail(TFAOT_ERROR_OUT_OF_MEMORY,
               "out of memory for the workspaces of %zu threads; ask for fewer", threads);
    return nullptr;
  }
  auto device = std::make_unique<CpuDevice>(program.cpu_kernels + variant->first_kernel(),
                                            variant->target()->c_str(), threads,
                                            std::move(workspaces), resources.allocator, error);
  if (!device)
    error.outOfMemory();
  return device;
}

} // namespace
} // namespace tfaot::runtime::cpu

const tfaot::runtime::Driver tfaot::runtime::tfaot_cpu_driver = {"cpu", cpu::findVariants,
                                                                 cpu::openVariant};
