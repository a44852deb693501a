#include "dialects/Dialects.h"
#include "dialects/expr/Tensor.h"

#include <gtest/gtest.h>

#include <random>

using namespace mlir;
using namespace tfaot;

namespace {

/// Stands inside a map over [height, width, 8], whose first two extents are open.
class IndexTest : public testing::Test {
protected:
  void inMap(function_ref<void()> body) {
    BuildScope scope(OpBuilder::atBlockEnd(module->getBody()), module->getLoc());
    height = Index::opaque(heightValue = create<prim::ExtentOp>(Index(0).value()));
    width = Index::opaque(widthValue = create<prim::ExtentOp>(Index(0).value()));
    map({height, width, 8}, [&](Indices indices) {
      std::tie(y, x, c) = std::tuple(indices[0], indices[1], indices[2]);
      body();
      return boolean(true);
    });
  }

  /// `point` is the height, the width and then the three indices.
  int64_t evaluate(const Index &index, ArrayRef<int64_t> point) const {
    auto number = [&](Value leaf) {
      auto argument = dyn_cast<BlockArgument>(leaf);
      return Index(argument ? point[2 + argument.getArgNumber()] : point[leaf == widthValue]);
    };
    return index.substitute(number).constant().value_or(INT64_MIN);
  }

  std::unique_ptr<MLIRContext> context = makeContext();
  OwningOpRef<ModuleOp> module = ModuleOp::create(UnknownLoc::get(context.get()));
  Value heightValue, widthValue;
  Index height, width, y, x, c;
};

TEST_F(IndexTest, UndoesAReshapeWithOpenDimensions) {
  inMap([&] {
    Shape shape{height, width, 8};
    EXPECT_TRUE(areSame(delinearize(linearize({y, x, c}, shape), shape), {y, x, c}));
    Shape other{width * 2, height, 4};
    Index position = linearize({y, x, c}, shape);
    EXPECT_TRUE(linearize(delinearize(position, other), other).is(position));
    EXPECT_TRUE((product(shape) / (width * 4)).is(height * 2));
  });
}

TEST_F(IndexTest, DecidesOnlyWhatTheBoundsDecide) {
  inMap([&] {
    EXPECT_TRUE((x * 8 + c < width * 8).isTrue());
    EXPECT_TRUE((x + 1 < 1).isFalse());
    EXPECT_FALSE((x + 1 < width).constant());
    EXPECT_FALSE((x < height).constant());
  });
}

TEST_F(IndexTest, TellsAStrideFromAGather) {
  inMap([&] {
    Value leaf = x.terms()[0].factors[0]->leaf;
    EXPECT_TRUE((y + x * height).strideOf(leaf).value_or(0).is(height));
    EXPECT_FALSE((x / 2).strideOf(leaf));
  });
}

TEST_F(IndexTest, RandomFormulasKeepTheirValues) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): a failure must repeat
  auto below = [&](int64_t bound) { return static_cast<int64_t>(random() % bound); };
  inMap([&] {
    for (int round = 0; round < 2000; ++round) {
      int64_t rows = 1 + below(5);
      int64_t columns = 1 + below(9);
      SmallVector<int64_t> point{rows, columns, below(rows), below(columns), below(8)};
      using Formula = std::pair<Index, int64_t>;
      std::vector<Formula> sizes{
          {height, rows}, {width * 8, columns * 8}, {width + 2, columns + 2}, {2, 2}, {8, 8},
          {12, 12}};
      std::vector<Formula> known{{y, point[2]}, {x, point[3]}, {c, point[4]}, {-3, -3}, sizes[0]};
      for (int step = 0; step < 6; ++step) {
        auto [a, first] = known[below(std::ssize(known))];
        auto [b, second] = known[below(std::ssize(known))];
        auto [size, divisor] = sizes[below(std::ssize(sizes))];
        std::vector<Formula> choices{{a * size + b, (first * divisor) + second},
                                     {a - b, first - second},
                                     {a / size, llvm::divideFloorSigned(first, divisor)},
                                     {a % size, llvm::mod(first, divisor)},
                                     {min(a, b), std::min(first, second)},
                                     {max(a, b), std::max(first, second)}};
        for (const auto &[formula, expected] : choices) {
          ASSERT_EQ(evaluate(formula.recombine(), point), expected) << "round " << round;
          ASSERT_FALSE(formula.isNonNegative() && expected < 0) << "round " << round;
        }
        known.push_back(choices[below(std::ssize(choices))]);
      }
    }
  });
}

} // namespace
