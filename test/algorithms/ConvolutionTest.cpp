// Calls algorithms as a front end other than TensorFlow's would, with no graph and no node.

#include "compiler/algorithms/Convolution.h"

#include "compiler/algorithms/Pooling.h"
#include "dialects/Dialects.h"

#include <gmock/gmock.h>

using namespace mlir;
using namespace tfaot;
using testing::HasSubstr;
using testing::ThrowsMessage;

namespace {

/// For fixed shapes, where every condition is known.
struct ThrowingChecker : Checker {
  [[noreturn]] void refuse(const Twine &reason) const override {
    throw std::invalid_argument(reason.str());
  }
  void require(const Expr &condition, const Twine &reason, Indices) const override {
    if (!condition.isTrue())
      refuse(reason);
  }
  Index unify(const Index &a, const Index &b, const Twine &what) const override {
    require(a == b, what + " must be equal", {});
    return a;
  }
};

class ConvolutionTest : public testing::Test {
protected:
  static Tensor zeros(Indices shape) { return filled(shape, 0, DType::Float32); }

  std::unique_ptr<MLIRContext> context = makeContext();
  OwningOpRef<ModuleOp> module = ModuleOp::create(UnknownLoc::get(context.get()));
  BuildScope scope{OpBuilder::atBlockEnd(module->getBody()), module->getLoc()};
  ThrowingChecker checker;
  WindowOptions halving{.strides = {2, 2}, .dilations = {1, 1}, .padding = Padding::Same};
};

TEST_F(ConvolutionTest, FindsGroupsAndTheShapesOfItsResultAndGradients) {
  Tensor x = zeros({1, 7, 8, 4});
  Tensor filter = zeros({3, 3, 2, 6});
  Convolution conv(checker, Convolution::Kind::Dense, x.shape(), filter.shape(), halving);
  Tensor y = conv.forward(x, filter);
  EXPECT_EQ(conv.groups, 2);
  EXPECT_EQ(describe(y.shape()), "[1,4,4,6]");
  EXPECT_EQ(describe(conv.inputGradient(filter, y).shape()), "[1,7,8,4]");
  EXPECT_EQ(describe(conv.filterGradient(x, y).shape()), "[3,3,2,6]");
}

TEST_F(ConvolutionTest, ReportsMismatchedChannelsToItsChecker) {
  auto build = [&] {
    return Convolution(checker, Convolution::Kind::Dense, {1, 7, 8, 5}, {3, 3, 2, 6}, halving);
  };
  EXPECT_THAT(build, ThrowsMessage<std::invalid_argument>(HasSubstr("numbers of channels")));
}

TEST_F(ConvolutionTest, PoolsWithExplicitPadding) {
  halving.padding = Padding::Explicit;
  halving.margins = {{0, 0}, {2, 1}};
  Window window(checker, {7, 8}, {3, 3}, halving);
  EXPECT_EQ(describe(maxPool(window, zeros({1, 7, 8, 4})).shape()), "[1,3,5,4]");
}

} // namespace
