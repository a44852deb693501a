#include "compiler/constants/ConstantFolder.h"

#include "compiler/constants/ConstantAnalysis.h"
#include "dialects/expr/Tensor.h"
#include "dialects/support/Elements.h"

using namespace mlir;
using namespace tfaot;

/// A result may outgrow its sources by this much. Beyond it, as with a large Fill or Tile, running
/// the primitive costs less than storing it.
constexpr int64_t kMaxGrowth = 2 * prim::kPanelWidth;
constexpr int64_t kAlwaysStoredElements = 16384;
constexpr int64_t kFreeWorkPerElement = 256;
/// The constants may grow by this factor, as bytes do when they become floats, and by this much
/// more.
constexpr int64_t kMaxWidening = 4;
constexpr int64_t kMaxAddedBytes = int64_t{1} << 28;

static int64_t sizeOf(Value tensor) { return product(shapeOf(tensor)).constant().value_or(0); }

static bool isWorthFolding(Operation *primitive) {
  Index sources;
  for (Value value : usedBy(primitive))
    if (isa<RankedTensorType>(value.getType()))
      sources += sizeOf(value);
  int64_t size = sizeOf(primitive->getResult(0));
  return size <= kAlwaysStoredElements || size / kMaxGrowth <= sources.constant();
}

ConstantFolder::ConstantFolder(ModuleOp module, bool keepsSources, int64_t maxWork)
    : keepsSources(keepsSources), workLeft(maxWork) {
  bytesLeft += kMaxAddedBytes;
  module.walk([&](arith::ConstantOp op) {
    if (auto elements = dyn_cast<ElementsAttr>(op.getValue())) {
      countUses(op);
      bytesLeft += kMaxWidening * static_cast<int64_t>(storedBytes(elements).size());
    }
  });
}

void ConstantFolder::fold(ArrayRef<Operation *> primitives, Evaluator &evaluator) {
  SmallVector<Operation *> chosen = llvm::filter_to_vector(primitives, isWorthFolding);
  for (auto [primitive, call] : llvm::zip_equal(chosen, evaluator.compile(chosen)))
    evaluate(primitive, call);
}

ElementsAttr ConstantFolder::elementsOf(Value tensor) const {
  tensor = prim::withoutReshapes(tensor);
  ElementsAttr elements = results.lookup(tensor);
  matchPattern(tensor, m_Constant(&elements));
  return elements;
}

/// Not so if it comes from a primitive that was not worth folding, or whose check failed.
bool ConstantFolder::isReady(Value tensor) const {
  return elementsOf(tensor) || prim::withoutReshapes(tensor).getDefiningOp<prim::EmptyOp>();
}

/// If so, it takes the cost off what is left.
bool ConstantFolder::canAfford(Operation *primitive, const CompiledPrimitive &call) {
  auto bytesOf = [](Value tensor) {
    return sizeOf(tensor) * bytesPerElement(getElementTypeOrSelf(tensor));
  };
  int64_t bytes = llvm::sum_of(llvm::map_range(primitive->getResults(), bytesOf));
  int64_t elements = sizeOf(primitive->getResult(0));
  // A source of equal elements is spelled out while the kernel runs.
  int64_t spelledOut = 0;
  for (Value source : call.read) {
    elements += sizeOf(source);
    spelledOut +=
        isa_and_present<DenseResourceElementsAttr>(elementsOf(source)) ? 0 : bytesOf(source);
  }
  if (bytes + spelledOut > bytesLeft)
    return false;
  int64_t work = call.work - kFreeWorkPerElement * elements;
  if (work > workLeft)
    return false;
  workLeft -= std::max<int64_t>(work, 0);
  bytesLeft -= bytes;
  return true;
}

/// Copies the elements of `initial`, or clears the bytes if it has none.
void ConstantFolder::fill(MutableArrayRef<char> bytes, Value initial) const {
  ElementsAttr elements = initial ? elementsOf(initial) : ElementsAttr();
  ArrayRef<char> stored = elements ? storedBytes(elements) : ArrayRef<char>();
  if (stored.empty())
    return llvm::fill(bytes, 0);
  for (size_t at = 0; at < bytes.size(); at += stored.size())
    llvm::copy(stored, bytes.begin() + at);
}

void ConstantFolder::evaluate(Operation *primitive, const CompiledPrimitive &call) {
  auto ready = [&](Value tensor) { return !tensor || isReady(tensor); };
  if (!llvm::all_of(llvm::concat<const Value>(call.written, call.read), ready) ||
      !canAfford(primitive, call))
    return;
  SmallVector<const char *> buffers(call.written.size());
  std::vector<std::vector<char>> copies;
  for (Value source : call.read) {
    ElementsAttr elements = elementsOf(source);
    bool isBlob = isa_and_present<DenseResourceElementsAttr>(elements);
    if (!isBlob)
      fill(copies.emplace_back(sizeOf(source) * bytesPerElement(getElementTypeOrSelf(source))),
           source);
    buffers.push_back(isBlob ? storedBytes(elements).data() : copies.back().data());
  }

  // The kernel writes straight into the new constants, so it runs while all of them are open.
  bool succeeded = false;
  std::function<void(size_t)> open = [&](size_t number) {
    if (number == call.written.size()) {
      succeeded = call.run(buffers);
      return;
    }
    Value result = primitive->getResult(number);
    RankedTensorType type = tensorType(shapeOf(result), getElementTypeOrSelf(result));
    ElementsAttr elements = makeElements(type, [&](MutableArrayRef<char> bytes) {
      fill(bytes, call.written[number]);
      buffers[number] = bytes.data();
      open(number + 1);
    });
    made.insert(elements);
    if (succeeded)
      results[result] = elements;
  };
  open(0);
  if (!succeeded || keepsSources)
    return;
  for (Value result : primitive->getResults())
    countUses(result);
  releaseSources(primitive);
}

void ConstantFolder::countUses(Value tensor) {
  usesLeft[elementsOf(tensor)] += prim::usesThroughReshapes(tensor).size();
}

/// Frees what only folded primitives use, so that the weights are never all there twice.
void ConstantFolder::releaseSources(Operation *primitive) {
  primitive->walk([&](Operation *op) {
    for (Value operand : op->getOperands())
      if (ElementsAttr elements = elementsOf(operand); elements && --usesLeft[elements] == 0) {
        bytesLeft += static_cast<int64_t>(storedBytes(elements).size());
        releaseElements(elements);
      }
  });
}

void ConstantFolder::replaceResults() {
  for (auto [tensor, elements] : results) {
    BuildScope scope(tensor.getDefiningOp());
    Value constant = constantTensor(elements, Tensor(tensor).dtype()).value();
    if (constant.getType() != tensor.getType())
      constant = create<prim::ReshapeOp>(tensor.getType(), constant, valuesOf(shapeOf(tensor)));
    tensor.replaceAllUsesWith(constant);
  }
}
