#include "targets/cpu/Schedules.h"

#include "dialects/support/Elements.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace tfaot;

constexpr unsigned kCacheLineBytes = 64;

void CpuKernel::forShare(Indices shape, function_ref<void(Indices)> body) const {
  Index total = product(shape);
  Index begin = total * part / parts;
  Index end = total * (part + 1) / parts;
  // Only the outer indices are found by division; the innermost that is not 1 is counted.
  size_t inner = shape.size();
  while (inner > 0 && shape[inner - 1].is(1))
    --inner;
  Index length = inner == 0 ? 1 : shape[--inner];
  auto row = [&](const Index &number, const Index &from, const Index &to) {
    Shape indices = delinearize(number, shape.take_front(inner));
    indices.resize(shape.size());
    forRange(from, to, [&](const Index &index) {
      if (!length.is(1))
        indices[inner] = index;
      body(indices);
    });
  };
  if (total.is(length))
    return row(0, asExtent(begin), min(end, length));
  forRange(asExtent(begin / length), ceilDiv(end, length), [&](const Index &number) {
    row(number, max(begin - number * length, 0), min(end - number * length, length));
  });
}

Pointer CpuKernel::scratch(Type element, int64_t count) const {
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

int64_t CpuKernel::lanesFor(Type element, const Index &extent) const {
  // Narrow elements are usually widened along the way.
  int64_t lanes = target.vectorBytes / std::max<int64_t>(bytesPerElement(element), sizeof(float));
  int64_t needed = std::max<int64_t>(extent.constant().value_or(lanes), 1);
  return std::min(lanes, static_cast<int64_t>(llvm::PowerOf2Ceil(needed)));
}

VectorAxis::VectorAxis(Index extent, int64_t lanes, std::optional<int64_t> chunkElements)
    : extent(std::move(extent)), lanes(lanes) {
  if (chunkElements) {
    vectorsPerChunk = llvm::divideCeilSigned(*chunkElements, lanes);
    chunkCount = ceilDiv(this->extent, vectorsPerChunk * lanes);
  }
}

Exprs VectorAxis::forVectors(const Index &chunk, Carried initial, Body body) const {
  Lanes whole(lanes);
  Index vectors = extent / lanes;
  Index begin = chunk * vectorsPerChunk;
  Index end = chunkCount.is(1) ? vectors : min(begin + vectorsPerChunk, vectors);
  Exprs values = forRange(begin, end, initial, [&](const Index &vector, Carried carried) {
    return body(vector * lanes, whole, carried);
  });
  Index rest = extent % lanes;
  return ifElse((rest > 0) & (chunk == chunkCount - 1),
                [&] { return body(vectors * lanes, whole.limitedTo(rest), values); },
                [&] { return values; });
}

void VectorAxis::forVectors(const Index &chunk,
                            function_ref<void(const Index &, const Lanes &)> body) const {
  forVectors(chunk, {}, [&](const Index &first, const Lanes &active, Carried) {
    body(first, active);
    return Exprs();
  });
}
