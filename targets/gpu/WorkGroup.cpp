#include "targets/gpu/WorkGroup.h"

#include "dialects/support/Elements.h"
#include "targets/gpu/Accesses.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace tfaot;

constexpr StringLiteral kGroupSize = "group_size";
constexpr StringLiteral kTile = "tile";
/// Under this name the lowerings hand a loop's attribute on to its back edge.
constexpr StringLiteral kLoopAnnotation = "loop_annotation";

Launch Launch::of(func::FuncOp kernel) {
  auto tile = kernel->getAttrOfType<DenseI64ArrayAttr>(kTile);
  return {kernel->getAttrOfType<IntegerAttr>(kGroupSize).getInt(), {tile[0], tile[1], tile[2]}};
}

void Launch::attachTo(func::FuncOp kernel) const {
  Builder attributes(kernel);
  kernel->setAttr(kGroupSize, attributes.getI64IntegerAttr(groupSize));
  kernel->setAttr(kTile, attributes.getDenseI64ArrayAttr(tile));
}

Index tfaot::groupNumber() { return Index::opaque(create<gpu::BlockIdOp>(gpu::Dimension::x)); }

Index tfaot::itemNumber(int64_t groupSize) {
  if (groupSize == 1)
    return 0;
  return Index::opaque(
      create<gpu::ThreadIdOp>(gpu::Dimension::x, builder().getIndexAttr(groupSize)));
}

void tfaot::barrier() { create<gpu::BarrierOp>(); }

/// A cell is aligned to its size, so that one instruction moves it.
static int64_t bytesOf(Type cell) {
  auto vector = dyn_cast<VectorType>(cell);
  return bytesPerElement(getElementTypeOrSelf(cell)) * (vector ? vector.getNumElements() : 1);
}

Expr tfaot::cellOf(Carried elements) {
  if (elements.size() == 1)
    return elements.front();
  Type type = withLanes(elements.front().type(), std::ssize(elements));
  return create<vector::FromElementsOp>(type, valuesOf(elements)).getResult();
}

Expr tfaot::laneOf(const Expr &cell, int64_t lane) {
  return cell.isVector() ? Expr(createOrFold<vector::ExtractOp>(cell.value(), lane)) : cell;
}

LocalArray::LocalArray(StringRef name, Type element, int64_t count) : element(element) {
  auto kernel = builder().getBlock()->getParent()->getParentOfType<func::FuncOp>();
  Type cell = withLanes(element, kVec4);
  std::string symbol =
      (kernel.getSymName() + "_" + name + Twine(localArraysOf(kernel).size())).str();
  // An empty tensor asks for none, but OpenCL C and SPIR-V have no array of length 0.
  int64_t cells = std::max<int64_t>(llvm::divideCeilSigned(count, kVec4), 1);
  OpBuilder outside(kernel);
  auto array = LLVM::GlobalOp::create(outside, location(), LLVM::LLVMArrayType::get(cell, cells),
                                      /*isConstant=*/false, LLVM::Linkage::Internal, symbol,
                                      /*value=*/Attribute(),
                                      /*alignment=*/bytesOf(cell), kLocalAddressSpace);
  // OpenCL C declares them in the outermost scope.
  BuildScope scope(OpBuilder::atBlockBegin(&kernel.front()), location());
  base = create<LLVM::AddressOfOp>(array);
}

LocalArray LocalArray::operator+(const Index &place) const {
  LocalArray part = *this;
  part.start += place;
  return part;
}

Value LocalArray::addressOf(const Index &place) const {
  Value address = base;
  for (const Index &part : partsOf(start + place)) {
    Value count = Expr(part).to(builder().getI32Type()).value();
    address = create<LLVM::GEPOp>(base.getType(), element, address, count);
  }
  return address;
}

Expr LocalArray::load(const Index &place, int64_t lanes) const {
  Type cell = withLanes(element, lanes);
  return create<LLVM::LoadOp>(cell, addressOf(place), bytesOf(cell)).getResult();
}

void LocalArray::store(const Index &place, const Expr &cell) const {
  create<LLVM::StoreOp>(cell.value(), addressOf(place), bytesOf(cell.type()));
}

SmallVector<LLVM::GlobalOp> tfaot::localArraysOf(func::FuncOp kernel) {
  SmallVector<LLVM::GlobalOp> arrays;
  SymbolTableCollection symbols;
  kernel.walk([&](LLVM::AddressOfOp address) { arrays.push_back(address.getGlobal(symbols)); });
  return arrays;
}

int64_t tfaot::localBytesOf(func::FuncOp kernel) {
  int64_t bytes = 0;
  for (LLVM::GlobalOp array : localArraysOf(kernel)) {
    auto type = cast<LLVM::LLVMArrayType>(array.getType());
    int64_t cellBytes = bytesOf(type.getElementType());
    bytes = llvm::alignTo(bytes, cellBytes) + cellBytes * type.getNumElements();
  }
  return bytes;
}

static Attribute fullUnrolling(MLIRContext *context) {
  auto unroll = LLVM::LoopUnrollAttr::get(context, {}, {}, {},
                                          /*full=*/BoolAttr::get(context, true), {}, {}, {});
  return LLVM::LoopAnnotationAttr::get(context, {}, {}, {}, unroll, {}, {}, {}, {}, {}, {}, {}, {},
                                       {}, {}, {});
}

Exprs tfaot::forUnrolled(int64_t count, Carried initial, function_ref<Exprs(Index, Carried)> body) {
  return forRange(0, count, initial, [&](const Index &index, Carried values) {
    if (!index.constant())
      builder().getBlock()->getParentOp()->setAttr(kLoopAnnotation,
                                                   fullUnrolling(builder().getContext()));
    return body(index, values);
  });
}

bool tfaot::isUnrolled(Operation *loop) { return loop->hasAttr(kLoopAnnotation); }
