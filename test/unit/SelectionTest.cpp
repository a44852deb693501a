#include "runtime/device/Selection.h"

#include "runtime/device/gpu/Grid.h"
#include "test/unit/HandwrittenModel.h"

#include <gmock/gmock.h>

namespace tfaot::runtime {
namespace {

using testing::HasSubstr;

Candidate candidate(const char *name, const char *passedOver = nullptr) {
  Candidate result{.passedOver = passedOver};
  result.name.assign("%s", name);
  return result;
}

bool findCpu(const tfaot_program &, Array<Candidate> &candidates) {
  return candidates.push(candidate("cpu:sse2"));
}

int openClSearches = 0;

/// A machine with a GPU, and with OpenCL on its processor too.
bool findOpenCl(const tfaot_program &program, Array<Candidate> &candidates) {
  ++openClSearches;
  const manifest::Manifest &manifest = *manifest::GetManifest(program.manifest);
  return candidates.push(
             candidate("opencl:0", reasonToPassOver(manifest, /*isProcessor=*/false))) &&
         candidates.push(candidate("opencl:1", reasonToPassOver(manifest, /*isProcessor=*/true)));
}

constexpr Driver cpuDriver = {"cpu", findCpu};
constexpr Driver openClDriver = {"opencl", findOpenCl};

struct Selecting : testing::Test {
  Selecting() { test::addOpenClBinary(contents, "", 64); }

  /// Looks at `count` candidates. Returns those that the machine has, or why there is none.
  std::string select(const char *name, int count = INT_MAX) {
    flatbuffers::FlatBufferBuilder builder;
    builder.Finish(manifest::Manifest::Pack(builder, &contents.manifest));
    tfaot_program program = {builder.GetBufferPointer()};
    const Driver *drivers[] = {&openClDriver, contents.manifest.cpu_plan ? &cpuDriver : nullptr,
                               nullptr};
    Selection selection({program, drivers});
    Error error;
    if (!selection.choose(name, error))
      return error.data();
    std::string names;
    for (const Candidate *found = nullptr; count-- > 0 && (found = selection.next());)
      if (!found->isAbsent || name != std::string("auto"))
        names += std::string(found->name.data()) + " " + found->problem.data();
    return names;
  }

  void setWork(int64_t work) const { contents.manifest.gpu_plan->entries[0]->work = work; }

  PackageContents contents = test::handwrittenModel();
};

TEST_F(Selecting, AutoTakesAGpuOnlyWhereItPays) {
  test::addCpuTarget(contents);
  for (int64_t work : {-1, 1'000'000'000}) {
    setWork(work);
    EXPECT_EQ(select("auto"), "opencl:0 cpu:sse2 ");
  }
  setWork(1000);
  EXPECT_EQ(select("auto"), "cpu:sse2 ");
}

TEST_F(Selecting, AutoTakesAnythingWhenThereIsNoCpuCode) {
  setWork(1000);
  EXPECT_EQ(select("auto"), "opencl:0 opencl:1 ");
}

TEST_F(Selecting, AutoLoadsADriverOnlyWhenItsTurnComes) {
  openClSearches = 0;
  EXPECT_EQ(select("auto", 3), "");
  EXPECT_EQ(openClSearches, 0);
  EXPECT_EQ(select("auto", 4), "opencl:0 ");
  EXPECT_EQ(openClSearches, 1);
}

TEST_F(Selecting, ANamedDeviceIsNeverReplaced) {
  test::addCpuTarget(contents);
  setWork(1000);
  EXPECT_EQ(select("opencl"), "opencl:0 opencl:1 ");
  EXPECT_EQ(select("opencl:1"), "opencl:1 ");
  EXPECT_EQ(select("opencl:2"), "there is no device opencl:2; the choices are opencl:0, opencl:1");
  EXPECT_THAT(select("amd"), HasSubstr("no code for the device amd"));
}

TEST_F(Selecting, SaysWhichTargetAddsAKindThatItLacks) {
  for (const char *name : {"cuda", "cuda:1"})
    EXPECT_THAT(select(name), HasSubstr("such as sm_86, in --targets"));
}

TEST(DeviceName, IsAKindWithAnOptionalVariantOrIndex) {
  for (const char *name : {"auto", "cpu", "cpu:avx2", "cuda:0", "amd", "opencl:12"})
    EXPECT_TRUE(isDeviceName(name)) << name;
  for (const char *name : {"", "gpu", "cpu:", "auto:0", "cuda:x", "opencl:-1", "amd0"})
    EXPECT_FALSE(isDeviceName(name)) << name;
}

TEST(Grid, HasAGroupForEachTileAndNeverWraps) {
  manifest::KernelLaunchT shape{.group_size = 64, .tile = {1, 4, 256}};
  flatbuffers::FlatBufferBuilder builder;
  const manifest::KernelLaunch &launch =
      *flatbuffers::GetTemporaryPointer(builder, manifest::KernelLaunch::Pack(builder, &shape));
  EXPECT_EQ(countWorkItems(launch, {{3, 5, 256}}, maxIndex(32)), 3 * 2 * 1 * 64);
  EXPECT_EQ(countWorkItems(launch, {{1 << 25, 1, 1}}, maxIndex(32)), std::nullopt);
  EXPECT_EQ(countWorkItems(launch, {{1 << 25, 1, 1}}, maxIndex(64)), int64_t{1} << 31);
  EXPECT_EQ(countWorkItems(launch, {{1, 1, INT32_MAX}}, maxIndex(32)), std::nullopt);
  EXPECT_EQ(countWorkItems(launch, {{1LL << 40, 1LL << 40, 1}}, maxIndex(64)), std::nullopt);
}

} // namespace
} // namespace tfaot::runtime
