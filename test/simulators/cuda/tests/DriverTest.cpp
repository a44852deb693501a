// The driver's own behaviour: what it refuses, what it reports as misuse, and the faults it plays.

#include "test/simulators/cuda/tests/Harness.h"

#include <dlfcn.h>
#include <elf.h>

namespace tfaot::simulator {
namespace {

using testing::ElementsAre;

class Driver : public CudaTest {
protected:
  static CUresult tryLoading(const void *image) {
    CUmodule module = nullptr;
    return cuModuleLoadData(&module, image);
  }
  static CUresult tryHeader(const char *header) { return tryLoading(probe("ret", header).c_str()); }

  static CUresult tryCubin(unsigned char abi, uint32_t flags) {
    Elf64_Ehdr header = {.e_ident = ELFMAG, .e_machine = EM_CUDA, .e_flags = flags};
    header.e_ident[EI_ABIVERSION] = abi;
    return tryLoading(&header);
  }

  static CUdeviceptr threeWords() { return upload(std::vector<uint64_t>{1, 2, 3}); }

  static uint64_t *pinned() {
    void *block = nullptr;
    EXPECT_EQ(cuMemAllocHost(&block, 2 * sizeof(uint64_t)), CUDA_SUCCESS);
    return static_cast<uint64_t *>(block);
  }
};

/// The flags that ptxas 12.9 writes.
constexpr uint32_t sm50Cubin = 0x320532, sm86Cubin = 0x560556, sm120Cubin = 0x6007802;

TEST_F(Driver, HasADeviceForEachNvidiaChipNamed) {
  int count = 0, major = 0, minor = 0;
  ASSERT_EQ(cuDeviceGetCount(&count), CUDA_SUCCESS);
  cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, Sm86);
  cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, Sm86);
  EXPECT_THAT((std::array{count, major, minor}), ElementsAre(3, 8, 6));
}

TEST_F(Driver, NeedsACurrentContext) {
  ASSERT_EQ(cuCtxPopCurrent(nullptr), CUDA_SUCCESS);
  EXPECT_EQ(cuCtxSynchronize(), CUDA_ERROR_INVALID_CONTEXT);
}

TEST_F(Driver, LoadsPtxForThisChipOrAnOlderOne) {
  use(Sm86);
  EXPECT_EQ(tryHeader(".version 4.0 .target sm_50"), CUDA_SUCCESS);
  EXPECT_EQ(tryHeader(".version 7.8 .target sm_89"), CUDA_ERROR_NO_BINARY_FOR_GPU);
  EXPECT_EQ(tryHeader(".version 9.9 .target sm_50"), CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
  EXPECT_EQ(tryLoading("not PTX"), CUDA_ERROR_INVALID_IMAGE);
  use(Sm121);
  EXPECT_EQ(tryHeader(".version 8.8 .target sm_120f"), CUDA_SUCCESS);
  EXPECT_EQ(tryHeader(".version 8.8 .target sm_120a"), CUDA_ERROR_NO_BINARY_FOR_GPU);
}

TEST_F(Driver, TellsACubinThatFitsFromOneThatDoesNot) {
  EXPECT_EQ(tryCubin(8, sm120Cubin), CUDA_ERROR_NOT_SUPPORTED);
  EXPECT_EQ(tryCubin(7, sm86Cubin), CUDA_ERROR_NO_BINARY_FOR_GPU);
  use(Sm50);
  EXPECT_EQ(tryCubin(7, sm50Cubin), CUDA_ERROR_NOT_SUPPORTED);
}

TEST_F(Driver, RunsQueuedWorkInOrderOnTheArgumentsOfItsCall) {
  CUdeviceptr in = threeWords(), out = allocate(1), copy = allocate(1);
  ASSERT_EQ(cuMemsetD32(in, 7, 1), CUDA_SUCCESS);
  ASSERT_EQ(launch(load(probe("add.s64 %d0, %d1, %d2")), 1, 1, in, out), CUDA_SUCCESS);
  ASSERT_EQ(cuMemcpyDtoD(copy, out, sizeof(uint64_t)), CUDA_SUCCESS);
  EXPECT_THAT(download(copy, 1), ElementsAre(9));
}

TEST_F(Driver, MakesAnAsynchronousCopyOnlyAtTheWait) {
  uint64_t *words = pinned();
  CUdeviceptr block = allocate(1);
  words[0] = 5, words[1] = 0;
  ASSERT_EQ(cuMemcpyHtoDAsync(block, words, sizeof *words, nullptr), CUDA_SUCCESS);
  ASSERT_EQ(cuMemcpyDtoHAsync(words + 1, block, sizeof *words, nullptr), CUDA_SUCCESS);
  EXPECT_EQ(words[1], 0U);
  EXPECT_VIOLATION((++words[0], cuCtxSynchronize()), "the source changed");
  EXPECT_VIOLATION((cuMemFreeHost(words), cuCtxSynchronize()), "read of freed memory");
  ASSERT_EQ(cuCtxSynchronize(), CUDA_SUCCESS);
  EXPECT_EQ(words[1], 5U);
  uint64_t pageable = 0;
  EXPECT_VIOLATION(cuMemcpyDtoHAsync(&pageable, block, 1, nullptr), "not in pinned memory");
}

TEST_F(Driver, RunsAGraphInTheWorstOrderThatItsDependenciesAllow) {
  auto *addNode = reinterpret_cast<CUresult (*)(CUgraphNode *, CUgraph, const CUgraphNode *, size_t,
                                                const CUDA_KERNEL_NODE_PARAMS_v1 *)>(
      dlsym(RTLD_DEFAULT, "cuGraphAddKernelNode"));
  CUfunction add = load(probe("add.s64 %d0, %d1, %d2"));
  auto addTwice = [&](size_t dependencies) {
    CUdeviceptr words = threeWords();
    void *arguments[] = {&words, &words};
    CUDA_KERNEL_NODE_PARAMS_v1 node = {add, 1, 1, 1, 1, 1, 1, 0, arguments, nullptr};
    CUgraph graph = nullptr;
    CUgraphNode first = nullptr, second = nullptr;
    CUgraphExec executable = nullptr;
    cuGraphCreate(&graph, 0);
    addNode(&first, graph, nullptr, 0, &node);
    CUdeviceptr out = allocate(1);
    arguments[1] = &out;
    addNode(&second, graph, &first, dependencies, &node);
    cuGraphInstantiate(&executable, graph, 0);
    cuGraphDestroy(graph);
    EXPECT_EQ(cuGraphLaunch(executable, nullptr), CUDA_SUCCESS);
    cuGraphExecDestroy(executable);
    EXPECT_VIOLATION(cuGraphLaunch(executable, nullptr), "names no live object");
    return download(out, 1);
  };
  EXPECT_THAT(addTwice(1), ElementsAre(5));
  EXPECT_THAT(addTwice(0), ElementsAre(3));
}

TEST_F(Driver, KnowsTheTimeOfAnEventOnlyAfterTheWait) {
  CUevent event = nullptr;
  float milliseconds = 1;
  ASSERT_EQ(cuEventCreate(&event, 0), CUDA_SUCCESS);
  EXPECT_EQ(cuEventElapsedTime(&milliseconds, event, event), CUDA_ERROR_INVALID_HANDLE);
  ASSERT_EQ(cuEventRecord(event, nullptr), CUDA_SUCCESS);
  EXPECT_EQ(cuEventElapsedTime(&milliseconds, event, event), CUDA_ERROR_NOT_READY);
  ASSERT_EQ(cuCtxSynchronize(), CUDA_SUCCESS);
  EXPECT_EQ(cuEventElapsedTime(&milliseconds, event, event), CUDA_SUCCESS);
  EXPECT_EQ(milliseconds, 0);
}

TEST_F(Driver, ReportsMisuseOfMemory) {
  CUdeviceptr block = threeWords(), freed = threeWords();
  ASSERT_EQ(cuMemFree(freed), CUDA_SUCCESS);
  EXPECT_VIOLATION(*reinterpret_cast<volatile char *>(block) = 0, "host dereference");
  EXPECT_VIOLATION(download(block, 4), "cuMemcpyDtoH_v2: out-of-bounds read");
  EXPECT_VIOLATION(download(allocate(1), 1), "read of memory never written");
  EXPECT_VIOLATION(download(freed, 1), "read of freed memory");
  EXPECT_VIOLATION(cuMemFree(freed), "not the start of a live block");
}

TEST_F(Driver, ReportsAHostPointerInAKernel) {
  uint64_t word = 0;
  auto run = [&] {
    launch(load(probe("mov.b64 %d0, 1")), 1, 1, threeWords(), reinterpret_cast<CUdeviceptr>(&word));
    cuCtxSynchronize();
  };
  EXPECT_VIOLATION(run(), "out-of-bounds write .* in no block");
}

TEST_F(Driver, ReportsLaunchesPastTheLimits) {
  CUfunction plain = load(probe("ret")), hungry = load(probe(".shared .b8 x[49153]"));
  CUfunction fixed = load(".version 7.1 .target sm_86 .address_size 64\n"
                          ".entry probe() .reqntid 64 { ret; }");
  CUdeviceptr unused = 0;
  void *arguments[] = {&unused, &unused};
  EXPECT_VIOLATION(launch(plain, 0, 1, 0, 0), "grid is 0");
  EXPECT_VIOLATION(cuLaunchKernel(plain, 1, 65536, 1, 1, 1, 1, 0, nullptr, arguments, nullptr),
                   "kernel probe, cuLaunchKernel: launch past the limits: .* grid is 65536");
  EXPECT_VIOLATION(cuLaunchKernel(plain, 1, 1, 1, 64, 32, 1, 0, nullptr, arguments, nullptr),
                   "threads is 2048");
  EXPECT_VIOLATION(launch(plain, 1, 1025, 0, 0), "block is 1025");
  EXPECT_VIOLATION(launch(hungry, 1, 1, 0, 0), "shared memory is 49153");
  EXPECT_VIOLATION(launch(fixed, 1, 32, 0, 0), ".reqntid is 32");
}

TEST_F(Driver, ReportsACallOfA32BitFunction) {
  auto *legacy = reinterpret_cast<void (*)()>(dlsym(RTLD_DEFAULT, "cuMemAlloc"));
  ASSERT_NE(legacy, nullptr);
  EXPECT_VIOLATION(legacy(), "call cuMemAlloc_v2");
}

TEST_F(Driver, PlaysAnOldDriver) {
  play("old-driver");
  int version = 0;
  cuDriverGetVersion(&version);
  EXPECT_EQ(version, 10020);
  EXPECT_EQ(dlsym(RTLD_DEFAULT, "cuGraphInstantiateWithFlags"), nullptr);
  EXPECT_EQ(tryCubin(8, sm120Cubin), CUDA_ERROR_INVALID_IMAGE);
  EXPECT_EQ(tryHeader(".version 7.1 .target sm_86"), CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
  EXPECT_EQ(tryHeader(".version 4.0 .target sm_50"), CUDA_SUCCESS);
}

TEST_F(Driver, PlaysARejectedCubinAndStillTakesPtx) {
  play("rejected-binary");
  EXPECT_EQ(tryCubin(8, sm120Cubin), CUDA_ERROR_INVALID_IMAGE);
  EXPECT_EQ(tryHeader(".version 8.7 .target sm_120"), CUDA_SUCCESS);
}

TEST_F(Driver, PlaysOutOfMemory) {
  CUdeviceptr address = 0;
  EXPECT_EQ(cuMemAlloc(&address, size_t{9} << 30), CUDA_ERROR_OUT_OF_MEMORY);
  play("out-of-memory");
  EXPECT_EQ(cuMemAlloc(&address, 1), CUDA_ERROR_OUT_OF_MEMORY);
}

TEST_F(Driver, PlaysAFailedLaunchThatSurfacesLaterAndRuinsTheContext) {
  play("failed-launch");
  CUdeviceptr address = threeWords();
  EXPECT_EQ(launch(load(probe("ret")), 1, 1, address, address), CUDA_SUCCESS);
  EXPECT_EQ(cuCtxSynchronize(), CUDA_ERROR_LAUNCH_FAILED);
  play("");
  EXPECT_EQ(cuMemAlloc(&address, 1), CUDA_ERROR_LAUNCH_FAILED);
}

/// Each check runs in a new process, whose driver is not initialized yet.
TEST(FreshDriver, FindsNoDeviceOrRefusesItsSettings) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  auto initialize = [](const char *chips, const char *fault) {
    setenv("TFAOT_SIMULATE", chips, 1);
    setenv("TFAOT_SIMULATE_FAULT", fault, 1);
    std::_Exit(cuInit(0));
  };
  EXPECT_EXIT(initialize("sm_86", ""), testing::ExitedWithCode(CUDA_SUCCESS), "");
  EXPECT_EXIT(initialize("sm_86", "no-device"), testing::ExitedWithCode(CUDA_ERROR_NO_DEVICE), "");
  EXPECT_EXIT(initialize("gfx803", ""), testing::ExitedWithCode(CUDA_ERROR_NO_DEVICE), "");
  EXPECT_VIOLATION(initialize("sm_86", "gremlins"), "unknown fault 'gremlins'");
  EXPECT_VIOLATION(initialize("sm_x", ""), "names 'sm_x'");
}

} // namespace
} // namespace tfaot::simulator
