// Packages the handwritten model, and uses the executable as a user would.

#include "compiler/package/Artifact.h"
#include "compiler/package/Lld.h"
#include "compiler/package/ProgramObject.h"
#include "test/unit/HandwrittenModel.h"
#include "test/unit/Scratch.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/JSON.h"

#include <gmock/gmock.h>
#include <sys/wait.h>

namespace tfaot::test {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

template <typename T>
std::string vectorNpy(const std::vector<T> &values) {
  return npy(std::is_integral_v<T> ? "<i4" : "<f4", "(" + std::to_string(values.size()) + ",)",
             bytesOf(values));
}

struct Outcome {
  int status;
  std::string out;
  std::string err;
};

Outcome shell(const std::string &command) {
  // NOLINTNEXTLINE(bugprone-command-processor): users have a shell too.
  int status = std::system(("(" + command + ") >stdout 2>stderr").c_str());
  return {WEXITSTATUS(status), readFile("stdout"), readFile("stderr")};
}

class Executable : public ScratchTest {
protected:
  void SetUp() override {
    ScratchTest::SetUp();
    contents.manifest.signatures[0]->input_order = {0, 1};
    contents.manifest.signatures[0]->output_order = {0, 1, 2, 3};
    writeFile("x.npy", vectorNpy<float>({1, 2, 3}));
    writeFile("rows.npy", vectorNpy<int32_t>({2, 0, 3}));
  }

  void package() { ASSERT_EQ(toString(writeArtifact(contents, "model")), ""); }

  void packageForCpu() {
    addCpuTarget(contents);
    package();
  }

  static std::string succeed(const std::string &command) {
    Outcome outcome = shell(command);
    EXPECT_EQ(outcome.status, 0) << command << "\n" << outcome.err;
    return outcome.out;
  }

  static void expectRefusal(const std::string &command, int status, const std::string &cause) {
    SCOPED_TRACE(command);
    Outcome outcome = shell(command);
    EXPECT_EQ(outcome.status, status);
    EXPECT_THAT(outcome.err, HasSubstr("error: "));
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_EQ(outcome.out, "");
  }

  PackageContents contents = handwrittenModel();
};

/// What must hold on every device.
class Device : public Executable, public testing::WithParamInterface<const char *> {
protected:
  void SetUp() override {
    Executable::SetUp();
    addOpenClBinary(contents, "", 64);
    packageForCpu();
  }

  static std::string model(const std::string &arguments) {
    return std::string("./model --threads 3 --device=") + GetParam() + " " + arguments;
  }
};

INSTANTIATE_TEST_SUITE_P(All, Device, testing::Values("cpu", "cpu:sse2", "opencl"));

TEST_P(Device, FindsOutputsInThePoolAnInputAndTheArena) {
  succeed(model("--input in/rows:0=rows.npy x.npy --output y:0=y --output=echo:1=echo "
                "--output positives=positives --output kept=kept --repeat=70"));
  EXPECT_EQ(readFile("y"), vectorNpy<float>({5, 4, -21}));
  EXPECT_EQ(readFile("echo"), readFile("x.npy"));
  EXPECT_EQ(readFile("positives"), npy("<i4", "()", bytesOf<int32_t>({2})));
  EXPECT_EQ(readFile("kept"), vectorNpy<float>({5, 4}));
}

TEST_P(Device, CoversALaunchThatDoesNotDivideEvenly) {
  std::vector<float> x;
  std::vector<float> y;
  for (int i = 0; i < 1'000'003; ++i) {
    x.push_back(static_cast<float>(i));
    y.push_back(3 * x.back());
  }
  writeFile("x.npy", vectorNpy(x));
  writeFile("rows.npy", vectorNpy(std::vector<int32_t>(x.size(), 1)));
  succeed(model("x.npy rows.npy --output y=y"));
  EXPECT_TRUE(readFile("y") == vectorNpy(y));
}

TEST_P(Device, TakesEmptyTensors) {
  writeFile("x.npy", vectorNpy<float>({}));
  writeFile("rows.npy", vectorNpy<int32_t>({}));
  EXPECT_THAT(succeed(model("x.npy rows.npy")), StartsWith("y: float32 0\n  []\n"));
}

TEST_P(Device, ReportsChecksOfTheHostAndOfKernels) {
  writeFile("short.npy", vectorNpy<int32_t>({0}));
  writeFile("invalid.npy", vectorNpy<int32_t>({0, 4, 0}));
  expectRefusal(model("x.npy short.npy"), 1, "node 'mul': lengths 3 and 1 differ");
  expectRefusal(model("x.npy invalid.npy"), 1, "node 'gather': row ? is invalid");
}

TEST_P(Device, BenchmarksAndProfilesInJson) {
  llvm::json::Value report =
      cantFail(llvm::json::parse(succeed(model("--bench 3 --profile --json"))));
  const llvm::json::Object &object = *report.getAsObject();
  EXPECT_THAT(object.getString("device").value_or("").str(), StartsWith(GetParam()));
  for (const char *key : {"load_ms", "first_ms", "median_ms"})
    EXPECT_TRUE(object.getNumber(key)) << key;
  ASSERT_EQ(object.getArray("profile")->size(), 2U);
  for (const llvm::json::Value &row : *object.getArray("profile"))
    EXPECT_EQ(row.getAsObject()->getNumber("launches"), 1.0);
}

TEST_F(Executable, SummarizesOutputs) {
  packageForCpu();
  EXPECT_THAT(succeed("./model x.npy rows.npy"),
              StartsWith("y: float32 3\n  [5, 4, -21]\n  min -21, max 5 at index 0, mean -4\n"));
}

TEST_F(Executable, FillsTheOutputsThatAreNotNamedInOrder) {
  packageForCpu();
  succeed("./model x.npy rows.npy -o echo --output positives --output y=y");
  EXPECT_EQ(readFile("y"), vectorNpy<float>({5, 4, -21}));
  EXPECT_EQ(readFile("echo"), readFile("x.npy"));
  EXPECT_EQ(readFile("positives"), npy("<i4", "()", bytesOf<int32_t>({2})));
}

TEST_F(Executable, SelfTestCatchesADeviceThatComputesSomethingElse) {
  std::vector<uint8_t> &code = addOpenClBinary(contents, "", 64).code;
  packageForCpu();
  EXPECT_THAT(succeed("./model --self-test x.npy rows.npy"), ContainsRegex("opencl:0 +agrees"));
  std::ranges::search(code, std::string_view("[i] * (")).begin()[4] = '+';
  package();
  Outcome outcome = shell("./model --self-test x.npy rows.npy");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, ContainsRegex("opencl:0 +differs"));
  EXPECT_THAT(outcome.err, HasSubstr("error: the self-test failed on opencl:0"));
}

TEST_F(Executable, FlushesDenormalsOnEveryThread) {
  packageForCpu();
  writeFile("x.npy", vectorNpy(std::vector<float>(1'000'000, 1e-40F)));
  writeFile("rows.npy", vectorNpy(std::vector<int32_t>(1'000'000)));
  succeed("./model x.npy rows.npy --threads=4 --repeat=5 --output y=y");
  EXPECT_TRUE(readFile("y") == vectorNpy(std::vector<float>(1'000'000)));
}

TEST_F(Executable, RefusesBadInputAndWrongUsage) {
  packageForCpu();
  writeFile("matrix.npy", npy("<f4", "(1, 1)", bytesOf<float>({0})));
  const std::tuple<std::string, int, const char *> cases[] = {
      {"rows.npy rows.npy", 1, "input 'x:0' has type int32, but the model takes float32"},
      {"matrix.npy rows.npy", 1, "has shape 1x1, but the model was compiled for ?"},
      {"absent.npy rows.npy", 1, "cannot read 'absent.npy'"},
      {"x.npy rows.npy --device=opencl", 1, "no code for the device opencl"},
      {"x.npy rows.npy --device=cpu:neon", 1, "the choices are cpu:avx512, cpu:avx2, cpu:sse2"},
      {"x.npy rows.npy --device=tpu", 2, "unknown device 'tpu'"},
      {"x.npy", 2, "input 'in/rows' (int32, ?) is missing"},
      {"x.npy rows.npy x.npy", 2, "no input is left for 'x.npy'"},
      {"--input z=x.npy", 2, "no input 'z'; it has 'x:0', 'in/rows'"},
      {"--input x=x.npy --input x:0=x.npy", 2, "given twice"},
      {"x.npy rows.npy --output echo=e", 2, "no output 'echo'"},
      {"x.npy rows.npy --output y=a --output kept=./a", 2, "two outputs"},
      {"x.npy rows.npy --output y=/dev/stdout --json", 2, "print there too"},
      {"--output y=", 2, "NAME=FILE"},
      {"x.npy rows.npy -o a -o b -o c -o d -o e", 2, "no output is left for 'e'"},
      {"--self-test --bench=1", 2, "does not go with"},
      {"--signature=train", 2, "no signature 'train'; it has 'lookup'"},
      {"--threads=0", 2, "above 0"},
      {"--bench=99999999999999999999", 2, "whole number"},
      {"--bench --json", 2, "--bench needs a value"},
      {"--fast", 2, "unknown option '--fast'"},
  };
  for (const auto &[arguments, status, cause] : cases)
    expectRefusal("./model " + arguments, status, cause);
}

TEST_F(Executable, ChecksStaticDimensions) {
  contents.manifest.signatures[0]->inputs[0]->shape = {4};
  packageForCpu();
  expectRefusal("./model x.npy rows.npy", 1, "has shape 3, but the model was compiled for 4");
}

TEST_F(Executable, TouchesNoOutputIfOneCannotBeWritten) {
  packageForCpu();
  writeFile("out/y", "earlier");
  for (std::string path : {"absent/kept", "out", "/dev/full"}) {
    expectRefusal("./model x.npy rows.npy --output y=out/y --output positives=out/p "
                  "--output kept=" +
                      path,
                  1, "cannot write '" + path + "'");
    EXPECT_THAT(listFolder("out"), ElementsAre("y"));
    EXPECT_EQ(readFile("out/y"), "earlier");
  }
}

TEST_F(Executable, UsesPipesAndFollowsLinks) {
  packageForCpu();
  std::string y = vectorNpy<float>({5, 4, -21});
  EXPECT_EQ(succeed("cat x.npy | ./model /dev/stdin rows.npy --output y=/dev/stdout | cat"), y);
  succeed("touch real && ln -s real link && ./model x.npy rows.npy --output y=link");
  EXPECT_EQ(readFile("real"), y);
}

TEST_F(Executable, WritesValidJsonForAnyNameAndValue) {
  contents.manifest.signatures[0]->outputs[0]->name = "\"\\\n\xC3\xA9\xFF";
  packageForCpu();
  writeFile("x.npy", vectorNpy<float>({NAN, INFINITY, 1}));
  for (std::string arguments : {"x.npy rows.npy", "--info --list-devices"}) {
    std::string text = succeed("./model --json " + arguments);
    EXPECT_EQ(toString(llvm::json::parse(text).takeError()), "");
    EXPECT_THAT(text, HasSubstr("\"\\\"\\\\\\u000a\xC3\xA9\\ufffd\""));
  }
}

TEST_F(Executable, PicksTheBestVariantThatTheProcessorHas) {
  packageForCpu();
  auto runOn = [](const std::string &processor) {
    return "qemu-x86_64 -cpu " + processor + " ./model x.npy rows.npy --json";
  };
  for (const auto &[processor, device] : {std::pair<std::string, std::string>{"phenom", "cpu:sse2"},
                                          {"SandyBridge", "cpu:sse2"},
                                          {"Haswell,-xsave", "cpu:sse2"},
                                          {"Haswell", "cpu:avx2"}}) {
    std::string report = succeed(runOn(processor));
    EXPECT_THAT(report, HasSubstr("\"device\": \"" + device));
    EXPECT_THAT(report, HasSubstr("[5, 4, -21]"));
  }
  expectRefusal(runOn("SandyBridge") + " --device=cpu:avx2", 1, "lacks AVX2, FMA");
}

TEST_F(Executable, PrefersTheOptionToTheEnvironment) {
  packageForCpu();
  expectRefusal("TFAOT_DEVICE=tpu ./model --bench=1", 2, "'tpu' in TFAOT_DEVICE");
  EXPECT_THAT(succeed("TFAOT_DEVICE=tpu ./model --bench=1 --device cpu:sse2"),
              HasSubstr("cpu:sse2"));
}

TEST_F(Executable, FallsBackToTheMinimalOpenClBinary) {
  addOpenClBinary(contents, "", 1 << 20);
  addOpenClBinary(contents, "hungry", 64).local_bytes = 1 << 30;
  addOpenClBinary(contents, "broken", 64).code[1] = '?';
  package();
  expectRefusal("./model x.npy rows.npy", 1, "does not build");
  addOpenClBinary(contents, "minimal", 16);
  package();
  EXPECT_THAT(succeed("./model x.npy rows.npy"), HasSubstr("[5, 4, -21]"));
  expectRefusal("./model x.npy rows.npy --device=cpu", 1, "no code for the device cpu");
}

TEST_F(Executable, RefusesMoreArgumentsThanAnOpenClDeviceTakes) {
  addOpenClBinary(contents, "", 64);
  contents.manifest.gpu_plan->kernels[0]->scalars = 1 << 16;
  package();
  expectRefusal("./model x.npy rows.npy", 1, "bytes of arguments, but this device allows");
}

TEST_F(Executable, RefusesABufferBeyondTheIndexWidth) {
  addOpenClBinary(contents, "", 64);
  contents.manifest.gpu_plan->entries[0]->arena = {uint64_t{1} << 31};
  package();
  expectRefusal("./model x.npy rows.npy", 1, "a buffer of 2147483648 bytes");
}

TEST_F(Executable, RunsOnTheCpuWhenOpenClHasNoDevice) {
  addOpenClBinary(contents, "", 64);
  packageForCpu();
  std::string run = "mkdir -p none && OCL_ICD_VENDORS=none ./model x.npy rows.npy --json";
  EXPECT_THAT(succeed(run), HasSubstr("\"device\": \"cpu:"));
  expectRefusal(run + " --device=opencl", 1, "found no device");
}

TEST_F(Executable, LinksOnlyTheDevicesThatItHasCodeFor) {
  packageForCpu();
  using manifest::BinaryFormat;
  for (auto [format, library] : {std::pair(BinaryFormat::OpenClC, "libOpenCL"),
                                 {BinaryFormat::Ptx, "libcuda"},
                                 {BinaryFormat::Hsaco, "libhsa-runtime64"}}) {
    EXPECT_THAT(readFile("model"), Not(HasSubstr(library)));
    addOpenClBinary(contents, "", 64).format = format;
    package();
    EXPECT_THAT(readFile("model"), HasSubstr(library));
  }
}

TEST_F(Executable, LeavesOclgrindNothingToReportOnASmallDevice) {
  addOpenClBinary(contents, "", 256);
  addOpenClBinary(contents, "minimal", 64);
  package();
  EXPECT_THAT(succeed("oclgrind --max-wgsize 64 --check-api --data-races --log log "
                      "./model x.npy rows.npy"),
              HasSubstr("[5, 4, -21]"));
  EXPECT_EQ(readFile("log"), "");
  expectRefusal("oclgrind --global-mem-size 512 ./model x.npy rows.npy", 1, "512 bytes of memory");
}

TEST_F(Executable, LinksASharedObjectOnlyIfItIsWhole) {
  std::string whole = cantFail(emitProgramObject(PackageContents()));
  std::string linked = cantFail(linkSharedObject(whole));
  EXPECT_EQ(llvm::identify_magic(linked), llvm::file_magic::elf_shared_object);
  EXPECT_THAT(toString(linkSharedObject(contents.objects[0]).takeError()),
              HasSubstr("undefined symbol: tfaot_host_"));
}

TEST_F(Executable, IsTheSameWhereverItIsWritten) {
  packageForCpu();
  writeFile("elsewhere/other", "earlier");
  ASSERT_EQ(toString(writeArtifact(contents, "elsewhere/other")), "");
  EXPECT_TRUE(readFile("model") == readFile("elsewhere/other"));
  EXPECT_THAT(listFolder("elsewhere"), ElementsAre("other"));
}

TEST_F(Executable, IsNotWrittenIfPackagingFails) {
  addCpuTarget(contents);
  writeFile("out/model", "earlier");
  EXPECT_THAT(toString(writeArtifact(contents, "absent/model")),
              HasSubstr("cannot write 'absent/model'"));
  EXPECT_THAT(toString(writeArtifact(contents, "out")), HasSubstr("not a regular file"));
  contents.entrySymbols = {"misspelt"};
  EXPECT_THAT(toString(writeArtifact(contents, "out/model")), HasSubstr("misspelt"));
  EXPECT_THAT(listFolder("out"), ElementsAre("model"));
  EXPECT_EQ(readFile("out/model"), "earlier");
}

TEST_F(Executable, GivesBackItsManifestAndBinaries) {
  std::vector<uint8_t> code = addOpenClBinary(contents, "minimal", 64).code;
  package();
  EXPECT_TRUE(isArtifact("model"));
  manifest::ManifestT manifest = cantFail(readManifest("model"));
  EXPECT_EQ(manifest.signatures[0]->inputs[1]->name, "in/rows");
  ASSERT_EQ(toString(extractBinaries(manifest, "a/b")), "");
  EXPECT_EQ(readFile("a/b/opencl-c.minimal.cl") + '\0', bytesOf(code));
}

TEST_F(Executable, IsToldFromOtherFilesAndVersions) {
  contents.manifest.version = manifest::FormatVersion::Unknown;
  packageForCpu();
  EXPECT_THAT(toString(readManifest("model").takeError()), HasSubstr("format version 0"));
  writeFile("cut", readFile("model").substr(0, 5000));
  writeFile("empty", "");
  for (const char *path : {"x.npy", "cut", "empty", "absent", ".", HANDWRITTEN_OBJECT})
    EXPECT_FALSE(isArtifact(path)) << path;
}

} // namespace
} // namespace tfaot::test
