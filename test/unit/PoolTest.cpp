#include "runtime/session/Pool.h"

#include <gmock/gmock.h>

#include <map>

namespace tfaot::runtime {
namespace {

/// Hands out handles, in no order, until `room` is used up.
class CountingDevice : public Device {
public:
  CountingDevice() { properties.maxBufferBytes = 1'000'000; }

  tfaot_buffer *allocate(size_t bytes) override {
    if (bytes > room)
      return nullptr;
    room -= bytes;
    auto *buffer = reinterpret_cast<tfaot_buffer *>(++allocations * 7919 % 10007);
    live[buffer] = bytes;
    return buffer;
  }

  void release(tfaot_buffer *buffer) override {
    room += live.at(buffer);
    live.erase(buffer);
  }

  MOCK_METHOD(bool, copyIn, (tfaot_buffer *, const void *, size_t), (override));
  MOCK_METHOD(bool, copyOut, (void *, tfaot_buffer *, size_t, size_t), (override));
  MOCK_METHOD(bool, launch, (size_t, const int64_t *, const tfaot_launch_size &), (override));
  MOCK_METHOD(bool, wait, (int32_t &), (override));

  size_t room = SIZE_MAX;
  size_t allocations = 0;
  std::map<tfaot_buffer *, size_t> live;
};

struct PoolTest : testing::Test {
  CountingDevice device;
  Error error;
  Pool pool{device, error};
};

TEST_F(PoolTest, GivesEnoughAndWastesLittle) {
  for (size_t bytes = 0; bytes < 5000; ++bytes) {
    tfaot_buffer *buffer = pool.allocate(bytes);
    ASSERT_GE(device.live.at(buffer), bytes);
    ASSERT_LE(device.live.at(buffer), std::max<size_t>(256, bytes + bytes / 4));
    pool.release(buffer);
  }
}

TEST_F(PoolTest, NeverHandsOutABlockThatIsInUse) {
  tfaot_buffer *first = pool.allocate(100);
  pool.release(first);
  pool.release(first);
  pool.release(nullptr);
  EXPECT_EQ(pool.allocate(100), first);
  EXPECT_NE(pool.allocate(100), first);
}

TEST_F(PoolTest, AsksTheDeviceForNothingAfterTheFirstRun) {
  for (int run = 0; run < 100; ++run) {
    pool.startRun();
    for (size_t block = 0; block < 50; ++block)
      pool.allocate(block * 1000);
    ASSERT_EQ(device.allocations, 50U);
  }
}

TEST_F(PoolTest, FreesWhatManyRunsHadNoUseFor) {
  pool.allocate(100'000);
  for (int run = 0; run < 100; ++run) {
    pool.startRun();
    pool.allocate(100);
  }
  EXPECT_EQ(device.live.size(), 1U);
  pool.clear();
  EXPECT_TRUE(device.live.empty());
}

TEST_F(PoolTest, GivesUpSpareBlocksWhenTheDeviceIsFull) {
  device.room = 3072;
  tfaot_buffer *held = pool.allocate(1024);
  pool.release(pool.allocate(1024));
  EXPECT_NE(pool.allocate(2048), nullptr);
  EXPECT_TRUE(device.live.contains(held));
  EXPECT_EQ(pool.allocate(1), nullptr);
}

TEST_F(PoolTest, StaysWithinTheLargestBuffer) {
  EXPECT_EQ(device.live.at(pool.allocate(999'999)), 1'000'000U);
  EXPECT_EQ(pool.allocate(1'000'001), nullptr);
  EXPECT_EQ(pool.allocate(SIZE_MAX), nullptr);
  EXPECT_THAT(error.data(), testing::HasSubstr("at most 1000000"));
}

TEST_F(PoolTest, EqualRunsGetEqualBlocks) {
  auto run = [&] {
    pool.startRun();
    std::array blocks = {pool.allocate(1000), pool.allocate(1000), pool.allocate(1000)};
    pool.release(blocks[0]);
    pool.release(blocks[1]);
    return blocks;
  };
  run();
  auto second = run();
  EXPECT_EQ(run(), second);
}

} // namespace
} // namespace tfaot::runtime
