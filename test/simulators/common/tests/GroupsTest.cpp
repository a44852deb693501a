#include "test/simulators/common/Groups.h"

#include "test/simulators/common/Violation.h"

#include <gtest/gtest.h>
#include <set>

namespace tfaot::simulator {
namespace {

std::vector<Group> sample(uint64_t groups, const std::string &setting) {
  setenv("TFAOT_SIMULATE_SAMPLE", setting.c_str(), /*overwrite=*/true);
  GroupQueue queue(groups);
  std::vector<Group> all;
  while (std::optional<Group> group = queue.next())
    all.push_back(*group);
  return all;
}

TEST(Sample, HasBothEndsAndStandsForEveryGroup) {
  for (uint64_t size : {3, 4, 12})
    for (uint64_t count : {1, 2, 3, 4, 12, 13, 23, 100003}) {
      std::set<uint64_t> numbers;
      uint64_t weight = 0;
      for (Group group : sample(count, std::to_string(size))) {
        numbers.insert(group.number);
        weight += group.weight;
      }
      SCOPED_TRACE(testing::Message() << size << " of " << count);
      ASSERT_EQ(numbers.size(), std::min(size, count));
      EXPECT_EQ(*numbers.begin(), 0);
      EXPECT_EQ(*numbers.rbegin(), count - 1);
      EXPECT_EQ(weight, count);
    }
}

TEST(Sample, VisitsManyColumnsOfAGridAsWideAsItsStretches) {
  constexpr uint64_t stretches = 10;
  for (uint64_t width : {16, 25, 32, 64}) {
    std::set<uint64_t> columns;
    for (Group group : sample(stretches * width + 2, std::to_string(stretches + 2)))
      columns.insert(group.number % width);
    EXPECT_GE(columns.size(), stretches) << width;
  }
}

TEST(Sample, MustBeANumberThatLeavesRoomForBothEnds) {
  for (const char *setting : {"2", "-5", "12x", "many"})
    EXPECT_EXIT(sample(100, setting), testing::ExitedWithCode(violationStatus), "at least 3");
}

} // namespace
} // namespace tfaot::simulator
