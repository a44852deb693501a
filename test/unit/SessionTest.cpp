// Uses the C API on the handwritten program, linked into the tests themselves.

#include "runtime/device/Device.h"
#include "runtime/include/tfaot.h"
#include "test/unit/HandwrittenModel.h"

#include <gmock/gmock.h>

extern "C" {
std::remove_pointer_t<tfaot_entry> lookupEntry;
std::remove_pointer_t<tfaot_cpu_kernel> scaleKernel, countKernel;
}

namespace tfaot::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

tfaot_program linkProgram() {
  static const tfaot_entry entries[] = {lookupEntry};
  static const tfaot_cpu_kernel kernels[] = {scaleKernel, countKernel};
  static flatbuffers::FlatBufferBuilder builder;
  alignas(64) static uint8_t weights[512];

  PackageContents contents = handwrittenModel();
  addCpuTarget(contents);
  addOpenClBinary(contents, "", 64);
  builder.Finish(manifest::Manifest::Pack(builder, &contents.manifest));
  for (const WeightPiece &piece : contents.weights)
    std::ranges::copy(piece.bytes, weights + piece.offset);
  return {builder.GetBufferPointer(), weights, entries, kernels};
}

} // namespace

extern "C" const tfaot_program tfaot_linked_program = linkProgram();
extern "C" const runtime::Driver *const tfaot_linked_drivers[] = {
    &runtime::tfaot_cpu_driver, &runtime::tfaot_opencl_driver, nullptr};

namespace {

class Session : public testing::TestWithParam<const char *> {
protected:
  void SetUp() override {
    tfaot_options options = {.device = GetParam()};
    ASSERT_EQ(tfaot_session_open(&options, &session), TFAOT_OK) << tfaot_session_error(session);
  }

  void TearDown() override { tfaot_session_close(session); }

  tfaot_status run(int64_t length, const float *x, const int32_t *rows) {
    const tfaot_tensor inputs[] = {{nullptr, TFAOT_FLOAT32, 1, &length, x},
                                   {nullptr, TFAOT_INT32, 1, &length, rows}};
    return tfaot_session_run(session, 0, inputs, 2);
  }

  tfaot_status run(const std::vector<float> &x, const std::vector<int32_t> &rows) {
    return run(x.size(), x.data(), rows.data());
  }

  std::vector<float> kept() {
    tfaot_tensor output;
    if (tfaot_session_output(session, 3, &output) != TFAOT_OK)
      return {NAN};
    const auto *data = static_cast<const float *>(output.data);
    return {data, data + output.shape[0]};
  }

  tfaot_session *session = nullptr;
};

INSTANTIATE_TEST_SUITE_P(All, Session, testing::Values("cpu", "opencl"));

TEST_P(Session, GivesOutputsWhoseShapesChangeFromRunToRun) {
  ASSERT_EQ(run({1, 1}, {0, 3}), TFAOT_OK);
  EXPECT_THAT(kept(), ElementsAre(2));
  ASSERT_EQ(run({}, {}), TFAOT_OK);
  EXPECT_THAT(kept(), ElementsAre());
  ASSERT_EQ(run(std::vector<float>(1000, 2), std::vector<int32_t>(1000, 2)), TFAOT_OK);
  EXPECT_EQ(kept(), std::vector<float>(1000, 10));
}

TEST_P(Session, HasNoOutputsAfterAFailureAndThenRecovers) {
  tfaot_tensor output;
  ASSERT_EQ(run({1}, {0}), TFAOT_OK);
  EXPECT_EQ(run({1}, {9}), TFAOT_FAILED);
  EXPECT_THAT(tfaot_session_error(session), HasSubstr("node 'gather'"));
  EXPECT_EQ(tfaot_session_output(session, 0, &output), TFAOT_MISUSE);
  ASSERT_EQ(run({1}, {1}), TFAOT_OK);
  EXPECT_THAT(kept(), ElementsAre(3));
}

TEST_P(Session, ForgetsOutputsWhenItIsReset) {
  tfaot_tensor output;
  ASSERT_EQ(run({1}, {0}), TFAOT_OK);
  ASSERT_EQ(tfaot_session_reset(session), TFAOT_OK);
  EXPECT_EQ(tfaot_session_output(session, 0, &output), TFAOT_MISUSE);
  ASSERT_EQ(run({1}, {1}), TFAOT_OK);
  EXPECT_THAT(kept(), ElementsAre(3));
}

TEST_P(Session, RefusesInputsThatCannotExist) {
  const std::pair<int64_t, const char *> cases[] = {
      {INT64_MAX, "too large to address"}, {-2, "has shape -2"}, {1, "has no data"}};
  for (auto [length, cause] : cases) {
    EXPECT_EQ(run(length, nullptr, nullptr), TFAOT_FAILED);
    EXPECT_THAT(tfaot_session_error(session), HasSubstr(cause));
  }
  EXPECT_EQ(tfaot_session_run(session, 0, nullptr, 0), TFAOT_MISUSE);
  EXPECT_EQ(tfaot_session_run(session, 1, nullptr, 2), TFAOT_MISUSE);
}

TEST_P(Session, GivesTheCodeOfTheLastFailure) {
  EXPECT_EQ(tfaot_session_error_code(session), TFAOT_ERROR_NONE);
  EXPECT_EQ(run({1}, {9}), TFAOT_FAILED);
  EXPECT_EQ(tfaot_session_error_code(session), TFAOT_ERROR_INVALID_INPUT);
  EXPECT_EQ(tfaot_session_run(session, 1, nullptr, 2), TFAOT_MISUSE);
  EXPECT_EQ(tfaot_session_error_code(session), TFAOT_ERROR_MISUSE);
  EXPECT_EQ(tfaot_session_load_state(session, HANDWRITTEN_OBJECT), TFAOT_FAILED);
  EXPECT_EQ(tfaot_session_error_code(session), TFAOT_ERROR_INVALID_STATE_FILE);
}

TEST(FailedSession, KeepsItsErrorAndRunsNothing) {
  tfaot_options options = {.device = "cuda"};
  tfaot_session *session = nullptr;
  EXPECT_EQ(tfaot_session_open(&options, &session), TFAOT_FAILED);
  EXPECT_EQ(tfaot_session_run(session, 0, nullptr, 2), TFAOT_MISUSE);
  EXPECT_THAT(tfaot_session_error(session), HasSubstr("no code for the device cuda"));
  EXPECT_EQ(tfaot_session_error_code(session), TFAOT_ERROR_DEVICE);
  tfaot_session_close(session);
}

} // namespace
} // namespace tfaot::test
