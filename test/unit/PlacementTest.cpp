// Breaks a GPU at each of its calls in turn, under the handwritten program that SessionTest links.

#include "runtime/session/Placement.h"
#include "test/unit/HandwrittenModel.h"

#include "runtime/session/Linked.h"

#include <gmock/gmock.h>

namespace tfaot::runtime {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

int callsBeforeFailure = 0;
bool recovers = false;
tfaot_error_code failureCode = TFAOT_ERROR_DEVICE;
int allocations = 0;

/// The CPU in a GPU's guise, whose calls fail once `callsBeforeFailure` have been made: all of
/// them, or just one if it `recovers`.
class FailingDevice final : public Device {
public:
  FailingDevice(std::unique_ptr<Device> cpu, Error &error) : cpu(std::move(cpu)), error(error) {
    properties.maxBufferBytes = PTRDIFF_MAX;
    properties.plan = linkedManifest().gpu_plan();
  }

  tfaot_buffer *allocate(size_t bytes) override {
    ++allocations;
    return works() ? cpu->allocate(bytes) : nullptr;
  }
  void release(tfaot_buffer *buffer) override { cpu->release(buffer); }
  bool copyIn(tfaot_buffer *to, const void *from, size_t bytes) override {
    return works() && cpu->copyIn(to, from, bytes);
  }
  bool copyOut(void *to, tfaot_buffer *from, size_t offset, size_t bytes) override {
    return works() && cpu->copyOut(to, from, offset, bytes);
  }
  bool launch(size_t kernel, const int64_t *words, const tfaot_launch_size &size) override {
    return works() && cpu->launch(kernel, words, size);
  }
  bool wait(int32_t &status) override { return works() && cpu->wait(status); }

private:
  bool works() {
    int left = callsBeforeFailure--;
    return left > 0 || (left < 0 && recovers) || error.fail(failureCode, "it broke");
  }

  std::unique_ptr<Device> cpu;
  Error &error;
};

extern const Driver failingDriver;

bool findGpu(const tfaot_program &, Array<Candidate> &candidates) {
  Candidate gpu{.driver = &failingDriver};
  gpu.name.assign("cuda:0");
  return candidates.push(gpu);
}

std::unique_ptr<Device> openGpu(const tfaot_program &program, size_t, const HostResources &,
                                Error &error) {
  size_t baseline = linkedManifest().cpu_variants()->size() - 1;
  return std::make_unique<FailingDevice>(tfaot_cpu_driver.open(program, baseline, {1}, error),
                                         error);
}

const Driver failingDriver = {"cuda", findGpu, openGpu};
const Driver *const drivers[] = {&failingDriver, &tfaot_cpu_driver, nullptr};

struct Attempt {
  explicit Attempt(int calls) { callsBeforeFailure = calls; }

  bool run(const std::vector<int32_t> &rows) {
    const float x[] = {1, 2, 3};
    tfaot_int64 lengths[] = {std::ssize(x), std::ssize(rows)};
    tfaot_tensor inputs[] = {{nullptr, TFAOT_FLOAT32, 1, &lengths[0], x},
                             {nullptr, TFAOT_INT32, 1, &lengths[1], rows.data()}};
    return placement.run({0, inputs});
  }

  std::vector<float> result() const {
    const auto *y = static_cast<const float *>(placement.getExecutor()->getOutput(0).data);
    return {y, y + 3};
  }

  std::string device() const { return placement.getDevice().name.data(); }

  Error error;
  Placement placement{{tfaot_linked_program, drivers}, error};
};

constexpr int runs = 3;
constexpr int plenty = 1000;

/// The calls that the GPU takes to open and to do all the runs.
int countCalls() {
  Attempt attempt(plenty);
  EXPECT_TRUE(attempt.placement.open("auto", {}));
  for (int run = 0; run < runs; ++run)
    EXPECT_TRUE(attempt.run({2, 0, 3}));
  EXPECT_EQ(attempt.device(), "cuda:0");
  EXPECT_STREQ(attempt.placement.getWarnings(), "");
  return plenty - callsBeforeFailure;
}

TEST(Placement, AutoFinishesOnTheNextDeviceWhicheverCallFails) {
  for (int calls = countCalls() - 1; calls >= 0; --calls) {
    SCOPED_TRACE(calls);
    Attempt attempt(calls);
    ASSERT_TRUE(attempt.placement.open("auto", {}));
    for (int run = 0; run < runs; ++run) {
      ASSERT_TRUE(attempt.run({2, 0, 3})) << attempt.error.data();
      EXPECT_THAT(attempt.result(), ElementsAre(5, 4, -21));
    }
    EXPECT_THAT(attempt.placement.getWarnings(),
                testing::StartsWith("cannot use cuda:0: it broke\nrunning on cpu:"));
  }
}

TEST(Placement, ANamedDeviceIsRefusedWhicheverCallFails) {
  for (int calls = countCalls() - 1; calls >= 0; --calls) {
    SCOPED_TRACE(calls);
    Attempt attempt(calls);
    bool works = attempt.placement.open("cuda", {});
    for (int run = 0; works && run < runs; ++run)
      works = attempt.run({2, 0, 3});
    EXPECT_FALSE(works);
    EXPECT_STREQ(attempt.error.data(), "cannot use cuda:0: it broke");
  }
}

TEST(Placement, KeepsTheCodeOfTheDeviceThatFailed) {
  for (tfaot_error_code code : {TFAOT_ERROR_OUT_OF_MEMORY, TFAOT_ERROR_DEVICE}) {
    failureCode = code;
    Attempt attempt(0);
    EXPECT_FALSE(attempt.placement.open("cuda", {}));
    EXPECT_EQ(attempt.error.getCode(), code);
  }
}

TEST(Placement, StaysOnItsDeviceWhenTheInputIsAtFault) {
  Attempt attempt(plenty);
  ASSERT_TRUE(attempt.placement.open("auto", {}));
  EXPECT_FALSE(attempt.run({0, 4, 0}));
  EXPECT_THAT(attempt.error.data(), HasSubstr("is invalid"));
  EXPECT_FALSE(attempt.run({0}));
  EXPECT_THAT(attempt.error.data(), HasSubstr("lengths 3 and 1 differ"));
  EXPECT_TRUE(attempt.run({2, 0, 3}));
  EXPECT_EQ(attempt.device(), "cuda:0");
  EXPECT_STREQ(attempt.placement.getWarnings(), "");
}

/// Adds the length of its first input to a variable, and returns what that was. Given unequal
/// lengths it fails, but only after the assignment.
int32_t tallyEntry(tfaot_run *run) {
  int64_t length = tfaot_host_input_dim(run, 0, 0);
  tfaot_buffer *before = tfaot_host_variable(run, 0);
  tfaot_buffer *after = tfaot_host_allocate(run, sizeof(int64_t));
  if (!after)
    return 1;
  *reinterpret_cast<int64_t *>(after) = *reinterpret_cast<int64_t *>(before) + length;
  tfaot_host_assign(run, 0, after);
  tfaot_host_output(run, 0, before, 0, nullptr);
  if (length == tfaot_host_input_dim(run, 1, 0))
    return 0;
  tfaot_host_fail(run, 0, length, 0);
  return 1;
}

/// The handwritten model, with `tallyEntry` as its program and a variable that starts at 100.
struct Tally : testing::Test {
  Tally() {
    std::unique_ptr<manifest::ManifestT> model(linkedManifest().UnPack());
    manifest::TensorT total = test::makeTensor("total", manifest::ElementType::Int64, {});
    model->signatures[0]->outputs.resize(1);
    *model->signatures[0]->outputs[0] = total;
    model->weights.clear();
    model->state = std::make_unique<manifest::StateT>();
    model->state->variables.push_back(std::make_unique<manifest::TensorT>(total));
    manifest::FinishManifestBuffer(builder, manifest::Manifest::Pack(builder, model.get()));
    program = {builder.GetBufferPointer(), reinterpret_cast<const uint8_t *>(&initial), &entry,
               tfaot_linked_program.cpu_kernels};
    callsBeforeFailure = plenty;
    placement.emplace(Artifact{program, drivers}, error);
    EXPECT_TRUE(placement->open("auto", {}));
  }
  ~Tally() override { recovers = false; }

  /// Returns -1 if the run fails.
  int64_t add(tfaot_int64 length, tfaot_int64 otherLength) {
    const int32_t zeros[8] = {};
    tfaot_tensor inputs[] = {{nullptr, TFAOT_FLOAT32, 1, &length, zeros},
                             {nullptr, TFAOT_INT32, 1, &otherLength, zeros}};
    if (!placement->run({0, inputs}))
      return -1;
    return *static_cast<const int64_t *>(placement->getExecutor()->getOutput(0).data);
  }

  const int64_t initial = 100;
  const tfaot_entry entry = tallyEntry;
  flatbuffers::FlatBufferBuilder builder;
  tfaot_program program;
  Error error;
  std::optional<Placement> placement;
};

TEST_F(Tally, StateOutlastsRunsUntilItIsReset) {
  EXPECT_EQ(add(2, 2), 100);
  EXPECT_EQ(add(3, 3), 102);
  EXPECT_EQ(add(0, 0), 105);
  ASSERT_TRUE(placement->getExecutor()->forgetRuns());
  EXPECT_EQ(add(1, 1), 100);
}

TEST_F(Tally, AFailedRunLeavesTheState) {
  EXPECT_EQ(add(2, 2), 100);
  EXPECT_EQ(add(3, 4), -1);
  EXPECT_EQ(add(1, 1), 102);
  EXPECT_EQ(add(1, 1), 103);
}

TEST_F(Tally, ASteadyRunAllocatesNothing) {
  add(1, 1);
  allocations = 0;
  for (int run = 1; run < 100; ++run)
    ASSERT_EQ(add(1, 1), 100 + run);
  EXPECT_EQ(allocations, 0);
}

TEST_F(Tally, StateMovesWithTheSession) {
  EXPECT_EQ(add(2, 2), 100);
  callsBeforeFailure = 0;
  recovers = true;
  EXPECT_EQ(add(3, 3), 102);
  EXPECT_THAT(placement->getWarnings(), HasSubstr("running on cpu:"));
  EXPECT_EQ(add(0, 0), 105);
}

TEST_F(Tally, ARunFailsIfItsStateIsLost) {
  EXPECT_EQ(add(2, 2), 100);
  callsBeforeFailure = 0;
  EXPECT_EQ(add(3, 3), -1);
  EXPECT_THAT(error.data(), HasSubstr("cannot be moved"));
}

} // namespace
} // namespace tfaot::runtime
