#include "targets/gpu/SharedMemory.h"

#include "dialects/support/Elements.h"
#include "targets/gpu/Accesses.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace tfaot;

/// A vec4 is aligned to its size, so that one instruction moves it.
static int64_t bytesOf(Type vec) {
  auto vector = dyn_cast<VectorType>(vec);
  return bytesPerElement(getElementTypeOrSelf(vec)) * (vector ? vector.getNumElements() : 1);
}

SharedArray::SharedArray(StringRef name, Type element, int64_t count) {
  auto kernel = builder().getBlock()->getParent()->getParentOfType<func::FuncOp>();
  Type vec = withLanes(element, kVec4);
  std::string symbol =
      (kernel.getSymName() + "_" + name + Twine(sharedArraysOf(kernel).size())).str();
  // An empty tensor asks for none, but OpenCL C and SPIR-V have no array of length 0.
  int64_t vecs = std::max<int64_t>(llvm::divideCeilSigned(count, kVec4), 1);
  OpBuilder outside(kernel);
  auto array = LLVM::GlobalOp::create(outside, location(), LLVM::LLVMArrayType::get(vec, vecs),
                                      /*isConstant=*/false, LLVM::Linkage::Internal, symbol,
                                      /*value=*/Attribute(),
                                      /*alignment=*/bytesOf(vec), kSharedAddressSpace);
  // OpenCL C declares them in the outermost scope.
  BuildScope scope(OpBuilder::atBlockBegin(&kernel.front()), location());
  base = Pointer::intoBuffer(create<LLVM::AddressOfOp>(array), element);
}

SharedArray SharedArray::operator+(const Index &place) const {
  SharedArray part = *this;
  part.start += place;
  return part;
}

Pointer SharedArray::at(const Index &place) const {
  Pointer pointer = base;
  for (const Index &part : partsOf(start + place))
    pointer = pointer.advancedBy(Expr(part).to(builder().getI32Type()).value());
  return pointer;
}

Expr SharedArray::load(const Index &place, int64_t lanes) const {
  return at(place).loadAligned(lanes);
}

void SharedArray::store(const Index &place, const Expr &vec) const { at(place).storeAligned(vec); }

SmallVector<LLVM::GlobalOp> tfaot::sharedArraysOf(func::FuncOp kernel) {
  SmallVector<LLVM::GlobalOp> arrays;
  SymbolTableCollection symbols;
  kernel.walk([&](LLVM::AddressOfOp address) { arrays.push_back(address.getGlobal(symbols)); });
  return arrays;
}

int64_t tfaot::sharedBytesOf(func::FuncOp kernel) {
  int64_t bytes = 0;
  for (LLVM::GlobalOp array : sharedArraysOf(kernel)) {
    auto type = cast<LLVM::LLVMArrayType>(array.getType());
    int64_t vectorBytes = bytesOf(type.getElementType());
    bytes = llvm::alignTo(bytes, vectorBytes) + vectorBytes * type.getNumElements();
  }
  return bytes;
}
