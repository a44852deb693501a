// A chain of maps from one tensor of bytes to another has only 256 values. If it looks one up
// anyway, as the sigmoid of a quantized swish does, one table replaces the whole chain.

#include "compiler/transforms/Passes.h"
#include "dialects/expr/Nests.h"
#include "dialects/expr/Replay.h"
#include "dialects/prim/DeadOps.h"
#include "dialects/support/SimplePass.h"

using namespace mlir;
using namespace tfaot;

/// Bounds the walk, which may reach a map along several paths.
constexpr int kMaxChainLength = 4;

namespace {

struct ByteFunction {
  /// The tensor that it is a function of.
  Value source;
  bool looksUp = false;
};

/// Evaluates a chain's maps for one byte of its source.
class AtByte : public Replay::Hooks {
public:
  AtByte(Value source, Expr byte) : source(source), byte(byte) {}

  Expr of(Value tensor) {
    if (tensor == source)
      return byte;
    auto link = tensor.getDefiningOp<prim::MapOp>();
    return Replay(link.getEpilogue(), Shape(link.getExtents().size()), {}, *this).yielded(0);
  }

  Expr read(const Access &access) override {
    return matchPattern(access.source, m_Constant()) ? Hooks::read(access) : of(access.source);
  }

private:
  Value source;
  Expr byte;
};

} // namespace

static bool holdsBytes(Value tensor) { return getElementTypeOrSelf(tensor).isInteger(8); }

static bool isElementwise(prim::ReadOp read, prim::MapOp map) {
  return !read.getGuard() && areSame(shapeOf(read.getSource()), shapeOf(map)) &&
         areSame(indicesOf(read.getIndices()), parallelIndices(map, map.getEpilogue()));
}

/// Any tensor is at least a function of itself.
static ByteFunction functionOf(Value tensor, int length) {
  auto map = tensor.getDefiningOp<prim::MapOp>();
  if (length == 0 || !map || map.getDest())
    return {tensor};
  ByteFunction function;
  for (Operation &op : map.getEpilogue().getOps()) {
    auto read = dyn_cast<prim::ReadOp>(op);
    if (read && !matchPattern(read.getSource(), m_Constant())) {
      if (!holdsBytes(read.getSource()) || !isElementwise(read, map))
        return {tensor};
      ByteFunction inner = functionOf(read.getSource(), length - 1);
      if (function.source && function.source != inner.source)
        return {tensor};
      function = {inner.source, function.looksUp || inner.looksUp};
      continue;
    }
    auto isFromOutside = [&](Value operand) {
      return isa<BlockArgument>(operand) ||
             (operand.getParentBlock() != op.getBlock() && !matchPattern(operand, m_Constant()));
    };
    if (isa<prim::CheckOp>(op) || llvm::any_of(op.getOperands(), isFromOutside) ||
        (read && !prim::isByteTable(read.getSource().getType())))
      return {tensor};
    function.looksUp |= read != nullptr;
  }
  return function.source ? function : ByteFunction{tensor};
}

/// Whether `map` reads nothing but `source` and tables.
static bool isOneStepFrom(prim::MapOp map, Value source) {
  return llvm::all_of(map.getEpilogue().getOps<prim::ReadOp>(), [&](prim::ReadOp read) {
    return read.getSource() == source || matchPattern(read.getSource(), m_Constant());
  });
}

static LogicalResult tabulateBytes(ModuleOp module) {
  SmallVector<std::pair<prim::MapOp, Value>> chains;
  module.walk([&](prim::MapOp last) {
    ByteFunction function = holdsBytes(last) ? functionOf(last, kMaxChainLength) : ByteFunction();
    if (function.looksUp && !isOneStepFrom(last, function.source))
      chains.emplace_back(last, function.source);
  });
  // The longest come first, while their links are as they were found.
  for (auto [last, source] : llvm::reverse(chains)) {
    BuildScope scope(last);
    Tensor table = map(Index(256), [&](Indices i) {
      return AtByte(source, convert(i[0], DType::UInt8)).of(last);
    });
    Tensor bytes(source, DType::UInt8);
    replaceNest(last, map(bytes.shape(), [&](Indices i) {
                        return table(Index::of(convert(bytes(i), DType::Int32)));
                      }).value());
  }
  eraseDeadOps(module);
  return success();
}

std::unique_ptr<Pass> tfaot::createTabulateBytes() {
  return modulePass<tabulateBytes>("tabulate-bytes", "Replace a chain of maps of bytes by a table");
}
