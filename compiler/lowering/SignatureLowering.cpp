#include "compiler/lowering/SignatureLowering.h"

#include "compiler/lowering/BlockLowering.h"
#include "compiler/lowering/Encoding.h"
#include "dialects/support/Calls.h"
#include "dialects/support/Ports.h"

using namespace mlir;
using namespace tfaot;
using llvm::formatv;

/// Far beyond any memory, and small enough that sizes in bytes can be added without overflow.
constexpr int64_t kMaxElements = int64_t{1} << 48;
/// TensorFlow's own limit.
constexpr size_t kMaxRank = 254;

StringRef tfaot::nodeName(Operation *op) {
  auto named = dyn_cast<NameLoc>(op->getLoc());
  return named ? named.getName().getValue() : "";
}

std::optional<std::string> tfaot::findExcess(Indices shape) {
  if (shape.size() > kMaxRank)
    return formatv("has rank {0}, and the limit is {1}", shape.size(), kMaxRank);
  Index fixedPart = 1;
  for (const Index &size : shape)
    fixedPart = fixedPart * std::max<int64_t>(size.constant().value_or(1), 1);
  if (fixedPart.constant() > kMaxElements)
    return "is too large to be held in memory: it has over 2^48 elements";
  return std::nullopt;
}

OwningOpRef<func::FuncOp> SignatureLowering::run() {
  findInputShapes();
  OwningOpRef<func::FuncOp> function;
  do {
    learnedInputShape = false;
    resources.clear();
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
  if (program == Program::Partial)
    flags = SubgraphFlags(signature, *function);
  declareSeed(*function);
  declareState(*function);
  returnOutputs(*function, BlockLowering(*this, {}).run(*signature.getBody(), {}));
  if (program == Program::Partial)
    flags.finish(*function, state.variables().size());
  if (BlockArgument seed = findSeed(*function); seed.use_empty())
    (void)function->eraseArgument(seed.getArgNumber());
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

void SignatureLowering::declareSeed(func::FuncOp function) {
  NamedAttrList attributes = Port{"seed", DType::UInt64}.toAttributes(function.getContext());
  attributes.set(kSeedAttr, builder().getUnitAttr());
  (void)function.insertArgument(function.getNumArguments(),
                                RankedTensorType::get({}, builder().getI64Type()),
                                attributes.getDictionary(function.getContext()), function.getLoc());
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
    resources.push_back(
        encoding.decode(Tensor(function.getArguments().back(), encoding.element())));
  }
  stateAtEntry = resources;
}

void SignatureLowering::returnOutputs(func::FuncOp function, ArrayRef<Edge> outputs) {
  SmallVector<Value> values;
  auto addResult = [&](const Edge &edge, const Port &port) {
    Value encoded = encode(edge).value();
    (void)function.insertResult(values.size(), encoded.getType(),
                                port.toAttributes(function.getContext()));
    values.push_back(encoded);
  };
  std::vector<std::string> operations;
  SmallVector<int32_t> ofOutputs;
  SmallVector<int32_t> ofOperations;
  ArrayRef<int32_t> subgraphs = getNumbers(signature, kFetchSubgraphsAttr);
  for (auto [number, name, output] :
       llvm::enumerate(signature.getOutputNames().getAsValueRange<StringAttr>(), outputs)) {
    const Edge &edge = snapshot(output);
    if (edge.tensor().exists())
      addResult(edge, {name, edge.dtype()});
    else if (edge.isUnusable(Unusable::Cause::NoResult) && !state.variables().empty())
      operations.push_back(name.str());
    else
      throw Refusal{signature.getLoc(),
                    formatv("output '{0}' is {1}; choose others with --output", name, edge.kind())};
    if (!subgraphs.empty())
      (edge.tensor().exists() ? ofOutputs : ofOperations).push_back(subgraphs[number]);
  }
  llvm::append_range(ofOutputs, ofOperations);
  if (!operations.empty())
    setNames(function, kOperationsAttr, operations);
  if (!subgraphs.empty())
    setNumbers(function, kFetchSubgraphsAttr, ofOutputs);
  for (auto [number, variable] : llvm::enumerate(state.variables()))
    if (!resources[number].is(stateAtEntry[number]))
      addResult(resources[number], {variable.name, variable.dtype, number});
  create<func::ReturnOp>(values);
}

void SignatureLowering::noteEqual(const Index &a, const Index &b) {
  if (a.constant() && !b.constant())
    return noteEqual(b, a);
  std::optional<int64_t> size = b.constant();
  if (!size || a.complexity() != 1)
    return;
  Value leaf = a.terms().front().factors.front()->leaf;
  auto dim = leaf ? leaf.getDefiningOp<prim::DimOp>() : nullptr;
  if (!dim || !a.is(Index::opaque(leaf)))
    return;
  unsigned input = cast<BlockArgument>(dim.getInput()).getArgNumber();
  // A loop may never run, and a branch may not be taken.
  Block *block = builder().getBlock();
  if (!isa<func::FuncOp>(block->getParentOp()) && !flags.runsWheneverInputIsNeeded(block, input))
    return;
  inputShapes[input][dim.getAxis()] = *size;
  learnedInputShape = true;
}
