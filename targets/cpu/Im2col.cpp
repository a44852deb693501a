#include "targets/cpu/Im2col.h"

#include "targets/cpu/LeftRows.h"

using namespace mlir;
using namespace tfaot;

/// A loop would cost about as much as so short a body.
constexpr int64_t kMaxUnrolledCopies = 16;

/// A loop, or its body written out if each iteration has few `copies`.
static void forCopies(int64_t count, int64_t copies, function_ref<void(Index)> body) {
  if (count * copies <= kMaxUnrolledCopies)
    llvm::for_each(llvm::seq(count), body);
  else
    forRange(0, count, body);
}

static int64_t bytesPerCopy(int64_t length, const CpuTarget &target) {
  return std::min<int64_t>(llvm::bit_floor<uint64_t>(length), target.integerBytes);
}

static int64_t countCopies(int64_t length, const CpuTarget &target) {
  return llvm::divideCeilSigned(length, bytesPerCopy(length, target));
}

/// The last vector overlaps the one before it, so that none reads past the run.
static void copyRun(const LeftRows::Run &run, int64_t length, const Pointer &to,
                    const CpuTarget &target) {
  int64_t lanes = bytesPerCopy(length, target);
  auto copyAt = [&](const Index &term) { (to + term).store(run(0, term, lanes)); };
  forCopies(length / lanes, 1, [&](const Index &vector) { copyAt(vector * lanes); });
  if (int64_t rest = length % lanes) {
    lanes = static_cast<int64_t>(llvm::PowerOf2Ceil(rest));
    copyAt(length - lanes);
  }
}

void tfaot::im2col(prim::ContractOp op, const CpuKernel &kernel, const Shape &row,
                   const Pointer &to) {
  LeftRows left(op, kernel, {row});
  Shape reduction = indicesOf(op.getReduction());
  auto guarded = [&] {
    int64_t depth = reduction.back().constantTerm();
    Indices taps = Indices(reduction).drop_back();
    forCopies(product(taps).constantTerm(), countCopies(depth, kernel.target),
              [&](const Index &tap) {
                copyRun(left.runAt(joined(delinearize(tap, taps), Index(0)), depth), depth,
                        to + tap * depth, kernel.target);
              });
    return Exprs();
  };
  auto interior = [&] {
    Indices outer = Indices(reduction).drop_back(left.axesInRun());
    int64_t length = product(Indices(reduction).take_back(left.axesInRun())).constantTerm();
    int64_t copies = countCopies(length, kernel.target);
    auto runAt = left.interiorRuns();
    forCopies(product(outer).constantTerm(), copies, [&](const Index &number) {
      Shape first = joined(delinearize(number, outer), Shape(left.axesInRun()));
      copyRun(runAt(first), length, to + number * length, kernel.target);
    });
    return Exprs();
  };
  ifElse(left.hasInterior() ? left.isInterior() : boolean(false), interior, guarded);
}
