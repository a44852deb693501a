#include "runtime/main/Difference.h"

#include <cmath>
#include <gtest/gtest.h>

namespace tfaot::runtime {
namespace {

template <typename T>
Difference measure(tfaot_type type, const std::vector<T> &found, const std::vector<T> &reference) {
  tfaot_int64 lengths[] = {std::ssize(found), std::ssize(reference)};
  return measureDifference({nullptr, type, 1, &lengths[0], found.data()},
                           {nullptr, type, 1, &lengths[1], reference.data()});
}

bool agrees(const std::vector<float> &found, const std::vector<float> &reference) {
  return measure(TFAOT_FLOAT32, found, reference).isTolerable;
}

TEST(Difference, IsRelativeToThePeak) {
  EXPECT_EQ(measure<float>(TFAOT_FLOAT32, {-8, 3}, {-8, 1}).relative, 0.25);
  EXPECT_TRUE(agrees({100, 0.009F}, {100, 0}));
  EXPECT_FALSE(agrees({100, 0.011F}, {100, 0}));
  EXPECT_TRUE(agrees({1e-7F}, {0}));
  EXPECT_FALSE(measure<double>(TFAOT_FLOAT64, {1 + 1e-8}, {1}).isTolerable);
}

TEST(Difference, WantsNanInfinityAndTheShapeAsTheyAre) {
  EXPECT_TRUE(agrees({NAN, INFINITY}, {NAN, INFINITY}));
  EXPECT_FALSE(agrees({NAN, 1}, {1, 1}));
  EXPECT_FALSE(agrees({1}, {NAN}));
  EXPECT_FALSE(agrees({-INFINITY}, {INFINITY}));
  EXPECT_FALSE(agrees({INFINITY, 2}, {INFINITY, 1}));
  EXPECT_FALSE(agrees({1}, {1, 1}));
}

TEST(Difference, WantsIntegersEqual) {
  EXPECT_TRUE(measure<int64_t>(TFAOT_INT64, {INT64_MAX}, {INT64_MAX}).isTolerable);
  EXPECT_FALSE(measure<int64_t>(TFAOT_INT64, {INT64_MAX - 1}, {INT64_MAX}).isTolerable);
}

} // namespace
} // namespace tfaot::runtime
