#include "dialects/expr/Sums.h"

#include "dialects/expr/Floats.h"

using namespace mlir;
using namespace tfaot;

/// A block may be a short row, whose terms cost less than a flush.
constexpr int64_t kBlocksPerFlush = 64;

CompensatedSum CompensatedSum::flushed() const {
  Expr sum = total + partial;
  // What an infinity has lost would be NaN.
  return {sum, select(abs(sum) < elementary::kInfinity, partial - (sum - total), 0)};
}

static Exprs addEach(Carried left, Carried right) {
  Exprs sums;
  for (auto [a, b] : llvm::zip_equal(left, right))
    sums.push_back(a + b);
  return sums;
}

Exprs tfaot::sumBlocks(Indices blocks, Carried zeros, function_ref<Exprs(Indices)> body) {
  if (product(blocks).is(1))
    return body(Shape(blocks.size()));
  if (!zeros.front().isFloat() || (kBlocksPerFlush - product(blocks)).isNonNegative())
    return forEach(blocks, zeros,
                   [&](Indices block, Carried sums) { return addEach(sums, body(block)); });

  // The partial sums, and then the totals.
  size_t count = zeros.size();
  Exprs state(zeros);
  state.append(zeros.begin(), zeros.end());
  state = forEach(blocks, state, [&](Indices block, Carried before) {
    Exprs after = addEach(before.take_front(count), body(block));
    llvm::append_range(after, before.drop_front(count));
    auto flush = [&] {
      Exprs flushed = after;
      for (size_t sum : llvm::seq(count)) {
        auto [total, partial] = CompensatedSum{after[count + sum], after[sum]}.flushed();
        std::tie(flushed[count + sum], flushed[sum]) = std::pair(total, partial);
      }
      return flushed;
    };
    return ifElse(linearize(block, blocks) % kBlocksPerFlush == kBlocksPerFlush - 1, flush,
                  [&] { return after; });
  });
  return addEach(Carried(state).drop_front(count), Carried(state).take_front(count));
}

Exprs tfaot::sumTerms(Indices terms, Carried zeros, function_ref<Exprs(Indices, Carried)> body) {
  if (!zeros.front().isFloat() || (kBlockTerms - product(terms)).isNonNegative())
    return forEach(terms, zeros, body);
  Shape blocks(terms);
  blocks.back() = ceilDiv(terms.back(), kBlockTerms);
  return sumBlocks(blocks, zeros, [&](Indices block) {
    Index first = block.back() * kBlockTerms;
    Shape term(block);
    return forRange(first, min(first + kBlockTerms, terms.back()), zeros,
                    [&](const Index &last, Carried sums) {
                      term.back() = last;
                      return body(term, sums);
                    });
  });
}
