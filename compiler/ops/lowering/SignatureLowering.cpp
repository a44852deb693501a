#include "compiler/ops/lowering/SignatureLowering.h"

#include "compiler/ops/Encoding.h"
#include "compiler/ops/lowering/BlockLowering.h"
#include "dialects/support/Ports.h"

using namespace mlir;
using namespace tfaot;
using llvm::formatv;

/// Far beyond any memory, and small enough that sizes in bytes can be added without overflow.
constexpr int64_t kMostElements = int64_t{1} << 48;
/// TensorFlow's own limit.
constexpr size_t kMostRank = 254;

StringRef tfaot::nodeName(Operation *op) {
  auto named = dyn_cast<NameLoc>(op->getLoc());
  return named ? named.getName().getValue() : "";
}

std::optional<std::string> tfaot::findExcess(Indices shape) {
  if (shape.size() > kMostRank)
    return formatv("has rank {0}, and the limit is {1}", shape.size(), kMostRank);
  Index fixedPart = 1;
  for (const Index &size : shape)
    fixedPart = fixedPart * std::max<int64_t>(size.constant().value_or(1), 1);
  if (fixedPart.constant() > kMostElements)
    return "is too large to be held in memory: it has over 2^48 elements";
  return std::nullopt;
}

OwningOpRef<func::FuncOp> SignatureLowering::run() {
  findInputShapes();
  OwningOpRef<func::FuncOp> function;
  do {
    learnedInputShape = false;
    cells.clear();
    function = lowerFunction();
  } while (learnedInputShape);
  return function;
}

void SignatureLowering::findInputShapes() {
  for (auto input : signature.getOps<graph::InputOp>()) {
    auto refuse = [&](const Twine &reason) {
      throw Refusal{input.getLoc(), ("input '" + input.getName() + "' " + reason).str()};
    };
    if (!isComputable(input.getDtype()))
      refuse(formatv("is {0}, a type that is not supported", input.getDtype()));
    if (std::optional<ArrayRef<int64_t>> shape = input.getShape())
      inputShapes.emplace_back(*shape);
    else if (std::optional<int64_t> rank = inferRank(input))
      inputShapes.emplace_back(*rank, -1);
    else
      refuse(formatv("has no shape in the model; give it one, as in --input '{0}=?x28x28' or "
                     "--input '{0}=scalar'",
                     input.getName()));
    if (std::optional<std::string> excess = findExcess(Shape(ArrayRef(inputShapes.back()))))
      refuse(*excess);
  }
}

OwningOpRef<func::FuncOp> SignatureLowering::lowerFunction() {
  OpBuilder detached(signature.getContext());
  OwningOpRef<func::FuncOp> function = func::FuncOp::create(
      signature.getLoc(), signature.getSymName(), detached.getFunctionType({}, {}));
  function->getOperation()->setDiscardableAttrs(signature->getDiscardableAttrDictionary());
  BuildScope scope(OpBuilder::atBlockEnd(function->addEntryBlock()), signature.getLoc());
  declareInputs(*function);
  declareState(*function);
  returnOutputs(*function, BlockLowering(*this, {}).run(*signature.getBody(), {}));
  return function;
}

void SignatureLowering::declareInputs(func::FuncOp function) {
  MLIRContext *context = function.getContext();
  for (auto [number, input] : llvm::enumerate(signature.getOps<graph::InputOp>())) {
    Encoding encoding(input.getDtype());
    SmallVector<int64_t> dims = encoding.shapeFor(inputShapes[number]);
    Shape shape(dims.begin(), dims.end());
    llvm::replace(dims, int64_t{-1}, ShapedType::kDynamic);
    auto type = RankedTensorType::get(dims, storageType(encoding.element(), context));
    Port port{input.getName(), input.getDtype()};
    (void)function.insertArgument(number, type, port.toAttributes(context), input.getLoc());

    Value value = function.getArgument(number);
    if (!type.hasStaticShape()) {
      for (auto [axis, size] : llvm::enumerate(shape))
        if (type.isDynamicDim(axis))
          size = Index::opaque(create<prim::DimOp>(value, axis));
      value = create<prim::ReshapeOp>(type, value, valuesOf(shape));
    }
    edges[input] = {encoding.decode(Tensor(value, encoding.element()))};
  }
}

void SignatureLowering::declareState(func::FuncOp function) {
  MLIRContext *context = function.getContext();
  for (auto [number, variable] : llvm::enumerate(state.variables())) {
    Encoding encoding(variable.dtype);
    SmallVector<int64_t> dims(variable.initial.getShapedType().getShape());
    auto type =
        RankedTensorType::get(encoding.shapeFor(dims), storageType(encoding.element(), context));
    Port port{variable.name, variable.dtype, number, variable.initial};
    (void)function.insertArgument(function.getNumArguments(), type, port.toAttributes(context),
                                  function.getLoc());
    cells.push_back(encoding.decode(Tensor(function.getArguments().back(), encoding.element())));
  }
  stateAtEntry = cells;
}

void SignatureLowering::returnOutputs(func::FuncOp function, ArrayRef<Edge> outputs) {
  SmallVector<Value> values;
  auto addResult = [&](const Edge &edge, const Port &port) {
    Value encoded = encode(edge).value();
    (void)function.insertResult(values.size(), encoded.getType(),
                                port.toAttributes(function.getContext()));
    values.push_back(encoded);
  };
  for (auto [name, output] :
       llvm::zip_equal(signature.getOutputNames().getAsValueRange<StringAttr>(), outputs)) {
    const Edge &edge = snapshot(output);
    if (edge.tensor.exists())
      addResult(edge, {name, edge.dtype()});
    else if (edge.unusable != noResult().unusable || state.variables().empty())
      throw Refusal{signature.getLoc(),
                    formatv("output '{0}' is {1}; choose others with --output", name, edge.kind())};
  }
  for (auto [number, variable] : llvm::enumerate(state.variables()))
    if (!cells[number].is(stateAtEntry[number]))
      addResult(cells[number], {variable.name, variable.dtype, number});
  create<func::ReturnOp>(values);
}

void SignatureLowering::noteEqual(const Index &a, const Index &b) {
  if (a.constant() && !b.constant())
    return noteEqual(b, a);
  std::optional<int64_t> size = b.constant();
  // A loop may never turn.
  bool alwaysRuns = isa<func::FuncOp>(builder().getBlock()->getParentOp());
  if (!size || !alwaysRuns || a.complexity() != 1)
    return;
  Value leaf = a.terms().front().factors.front()->leaf;
  auto dim = leaf ? leaf.getDefiningOp<prim::DimOp>() : nullptr;
  if (!dim || !a.is(Index::opaque(leaf)))
    return;
  inputShapes[cast<BlockArgument>(dim.getInput()).getArgNumber()][dim.getAxis()] = *size;
  learnedInputShape = true;
}
