// Breaks a GPU at each of its calls in turn, under the handwritten program that SessionTest links.

#include "runtime/session/Placement.h"

#include "runtime/session/Linked.h"

#include <gmock/gmock.h>

namespace tfaot::runtime {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

int callsBeforeFailure = 0;

/// The CPU in a GPU's guise, whose every call fails once `callsBeforeFailure` have been made.
class FailingDevice final : public Device {
public:
  FailingDevice(std::unique_ptr<Device> cpu, Error &error) : cpu(std::move(cpu)), error(error) {
    properties.maxBufferBytes = PTRDIFF_MAX;
  }

  tfaot_buffer *allocate(size_t bytes) override { return works() ? cpu->allocate(bytes) : nullptr; }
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
  bool works() { return callsBeforeFailure-- > 0 || error.fail("it broke"); }

  std::unique_ptr<Device> cpu;
  Error &error;
};

extern const Driver failingDriver;

bool findGpu(const tfaot_program &, Array<Candidate> &candidates) {
  Candidate gpu{.driver = &failingDriver};
  gpu.name.assign("cuda:0");
  return candidates.push(gpu);
}

std::unique_ptr<Device> openGpu(const tfaot_program &program, size_t, size_t, Error &error) {
  size_t baseline = linkedManifest().cpu_variants()->size() - 1;
  return std::make_unique<FailingDevice>(tfaot_cpu_driver.open(program, baseline, 1, error), error);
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
    return placement.run(0, inputs);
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

} // namespace
} // namespace tfaot::runtime
