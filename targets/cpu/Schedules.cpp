#include "targets/cpu/Schedules.h"

#include "dialects/support/Elements.h"
#include "runtime/abi/Program.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace tfaot;

/// A workspace may hold tables of addresses or indices too.
static int64_t storedWidth(Type element) {
  return element.isIntOrFloat() ? bytesPerElement(element) : int64_t{sizeof(int64_t)};
}

Exprs tfaot::forPoints(Indices shape, const Index &begin, const Index &end, Carried initial,
                       function_ref<Exprs(Indices, Carried)> body) {
  // Only the outer indices are found by division; the innermost that is not 1 is counted.
  size_t inner = shape.size();
  while (inner > 0 && shape[inner - 1].is(1))
    --inner;
  Index length = inner == 0 ? 1 : shape[--inner];
  auto row = [&](const Index &number, const Index &from, const Index &to, Carried values) {
    Shape indices = delinearize(number, shape.take_front(inner));
    indices.resize(shape.size());
    return forRange(from, to, values, [&](const Index &index, Carried carried) {
      if (!length.is(1))
        indices[inner] = index;
      return body(indices, carried);
    });
  };
  if (product(shape).is(length))
    return row(0, asExtent(begin), min(end, length), initial);
  return forRange(asExtent(begin / length), ceilDiv(end, length), initial,
                  [&](const Index &number, Carried values) {
                    return row(number, max(begin - number * length, 0),
                               min(end - number * length, length), values);
                  });
}

/// A word of a `tfaot_share`.
static Expr shareField(Value share, size_t offset) {
  return (Pointer(share, builder().getI64Type()) + offset / sizeof(int64_t)).load();
}

static Expr claimMore(Value share) {
  Pointer field = Pointer(share, builder().getI8Type()) + offsetof(tfaot_share, claim);
  Value claim = create<LLVM::LoadOp>(share.getType(), field.address());
  auto type = LLVM::LLVMFunctionType::get(builder().getI32Type(), share.getType());
  return Expr(create<LLVM::CallOp>(type, ValueRange{claim, share}).getResult()) != 0;
}

Exprs CpuKernel::forShare(Indices shape, Carried initial,
                          function_ref<Exprs(Indices, Carried)> body) const {
  if (!share)
    return forEach(shape, initial, body);
  auto taskAt = [&](const Expr &fraction) {
    // The product needs more than 32 bits.
    Expr scaled = Expr(product(shape)).to(fraction.type()) * fraction + (tfaot_whole_launch - 1);
    Expr task = Expr(scaled.value(), /*isUnsigned=*/true) / tfaot_whole_launch;
    return Index::opaque(create<prim::ExtentOp>(task.to(builder().getIndexType()).value()));
  };
  // The last value says whether the thread holds a piece.
  Exprs values(initial);
  values.push_back(boolean(true));
  values = whileLoop(
      values, [](Carried carried) { return carried.back(); },
      [&](Carried carried) {
        Expr begin = shareField(share, offsetof(tfaot_share, begin));
        Expr end = shareField(share, offsetof(tfaot_share, end));
        Index first = taskAt(begin);
        Exprs next = forPoints(shape, first, taskAt(end), carried.drop_back(), body);
        next.append(ifElse(
            end - begin == tfaot_whole_launch, [] { return Exprs{boolean(false)}; },
            [&] { return Exprs{claimMore(share)}; }));
        return next;
      });
  values.pop_back();
  return values;
}

void CpuKernel::forShare(Indices shape, function_ref<void(Indices)> body) const {
  forShare(shape, {}, [&](Indices point, Carried) {
    body(point);
    return Exprs();
  });
}

CpuKernel CpuKernel::alone() const {
  CpuKernel copy = *this;
  copy.share = nullptr;
  return copy;
}

Pointer CpuKernel::scratch(Type element, int64_t count) const {
  BuildScope scope(OpBuilder::atBlockBegin(&func::FuncOp(function).front()), location());
  Pointer start = workspace.bytes + workspace.taken;
  workspace.taken +=
      static_cast<int64_t>(llvm::alignTo(count * storedWidth(element), kCacheLineBytes));
  workspace.peak = std::max(workspace.peak, workspace.taken);
  return {start.address(), element};
}

void CpuKernel::scratchScope(function_ref<void()> body) const {
  int64_t taken = workspace.taken;
  body();
  workspace.taken = taken;
}

Pointer CpuKernel::stackBuffer(Type element, int64_t count) const {
  BuildScope scope(OpBuilder::atBlockBegin(&func::FuncOp(function).front()), location());
  Value size = Expr(count).to(builder().getI64Type()).value();
  Type pointer = builder().getType<LLVM::LLVMPointerType>();
  return {create<LLVM::AllocaOp>(pointer, element, size, kCacheLineBytes), element};
}

Pointer CpuKernel::repeated(const Expr &constant, int64_t count) const {
  Attribute element;
  matchPattern(constant.value(), m_Constant(&element));
  count = static_cast<int64_t>(llvm::PowerOf2Ceil(count));
  std::string name = llvm::formatv("{0} x {1}", count, element);
  auto module = function->getParentOfType<ModuleOp>();
  auto global = module.lookupSymbol<LLVM::GlobalOp>(name);
  if (!global) {
    BuildScope scope(OpBuilder::atBlockBegin(module.getBody()), location());
    auto elements =
        DenseElementsAttr::get(RankedTensorType::get({count}, constant.type()), element);
    global = create<LLVM::GlobalOp>(LLVM::LLVMArrayType::get(constant.type(), count), true,
                                    LLVM::Linkage::Private, name, elements, kCacheLineBytes);
  }
  return {create<LLVM::AddressOfOp>(global), constant.type()};
}

Pointer CpuKernel::zeros(Type element) const {
  constexpr StringLiteral kName = "tfaot_zeros";
  auto module = function->getParentOfType<ModuleOp>();
  auto global = module.lookupSymbol<LLVM::GlobalOp>(kName);
  if (!global) {
    BuildScope scope(OpBuilder::atBlockBegin(module.getBody()), location());
    Type word = builder().getI64Type();
    global = create<LLVM::GlobalOp>(
        LLVM::LLVMArrayType::get(word, kZeroElements), false, LLVM::Linkage::Common, kName,
        builder().getZeroAttr(RankedTensorType::get({kZeroElements}, word)), kCacheLineBytes);
    global.setVisibility_(LLVM::Visibility::Hidden);
  }
  return {create<LLVM::AddressOfOp>(global), element};
}

VectorAxis::VectorAxis(Index extent, int64_t lanes, std::optional<int64_t> chunkElements)
    : extent(std::move(extent)), lanes(lanes) {
  if (chunkElements) {
    vectorsPerChunk = llvm::divideCeilSigned(*chunkElements, lanes);
    chunkCount = ceilDiv(this->extent, vectorsPerChunk * lanes);
  }
}

/// After the last whole vector of a chunk.
Index VectorAxis::endOf(const Index &chunk) const {
  return chunkCount.is(1) ? extent / lanes : min((chunk + 1) * vectorsPerChunk, extent / lanes);
}

Exprs VectorAxis::forGroups(const Index &chunk, int64_t size, Carried initial, Body body,
                            Body group) const {
  Lanes whole(lanes);
  Index begin = chunk * vectorsPerChunk;
  Index groups = size == 1 ? 0 : (endOf(chunk) - begin) / size;
  Exprs values = forRange(0, groups, initial, [&](const Index &number, Carried carried) {
    return group((begin + number * size) * lanes, whole, carried);
  });
  if (size == 1 || vectorsPerChunk % size != 0 || !(extent / lanes % size).is(0))
    values = forRange(
        begin + groups * size, endOf(chunk), values,
        [&](const Index &vector, Carried carried) { return body(vector * lanes, whole, carried); });
  Index rest = extent % lanes;
  return ifElse((rest > 0) & (chunk == chunkCount - 1),
                [&] { return body(extent / lanes * lanes, whole.limitedTo(rest), values); },
                [&] { return values; });
}

void VectorAxis::forGroups(const Index &chunk, int64_t size, Visit body, Visit group) const {
  auto carryingNothing = [](Visit visit) {
    return [visit](const Index &first, const Lanes &active, Carried) {
      visit(first, active);
      return Exprs();
    };
  };
  forGroups(chunk, size, {}, carryingNothing(body), carryingNothing(group));
}

void VectorAxis::forVectors(const Index &chunk, Visit body) const {
  forGroups(chunk, 1, body, nullptr);
}

bool tfaot::readsOwnDest(prim::Nest nest) {
  auto stopAtDest = [&](prim::ReadOp read) {
    return read.getSource() == nest.getDest() ? WalkResult::interrupt() : WalkResult::advance();
  };
  return nest->walk(stopAtDest).wasInterrupted();
}
