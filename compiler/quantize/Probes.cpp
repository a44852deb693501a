#include "compiler/quantize/Probes.h"

#include "compiler/plan/Fusion.h"
#include "compiler/quantize/Narrow.h"
#include "dialects/support/Calls.h"
#include "dialects/support/Ports.h"

using namespace mlir;
using namespace tfaot;

void tfaot::probeStackedInputs(func::FuncOp function, bool usesBatch) {
  SmallVector<Type> types;
  SmallVector<DictionaryAttr> ports;
  for (BlockArgument input : function.getArguments()) {
    DictionaryAttr port = function.getArgAttrDict(input.getArgNumber());
    if (Port::fromAttributes(port).variable || input == findSeed(function))
      continue;
    auto type = cast<RankedTensorType>(input.getType());
    SmallVector<int64_t> shape{ShapedType::kDynamic};
    llvm::append_range(shape, type.getShape().drop_front(usesBatch && type.getRank() > 0 ? 1 : 0));
    types.push_back(type.clone(shape));
    ports.push_back(port);
  }
  BuildScope before(function);
  auto identity =
      create<func::FuncOp>(function.getSymName(), builder().getFunctionType(types, types));
  identity.setAllArgAttrs(ports);
  identity.setAllResultAttrs(ports);
  setNames(identity, kInputOrderAttr,
           llvm::to_vector_of<std::string>(getNames(function, kInputOrderAttr)));
  BuildScope within(identity.addEntryBlock());
  auto withDimensions = [](Value input) -> Value {
    auto type = cast<RankedTensorType>(input.getType());
    auto extents = llvm::map_to_vector(llvm::seq(type.getRank()), [&](int64_t axis) -> Value {
      return type.isDynamicDim(axis) ? create<prim::DimOp>(input, axis).getResult()
                                     : Index(type.getDimSize(axis)).value();
    });
    return create<prim::ReshapeOp>(type, input, extents);
  };
  create<func::ReturnOp>(llvm::map_to_vector(identity.getArguments(), withDimensions));
  function.erase();
}

static Tensor addInput(func::FuncOp function, StringRef name, DType dtype, Indices shape) {
  MLIRContext *context = function.getContext();
  (void)function.insertArgument(0, tensorType(shape, storageType(dtype, context)),
                                Port{name, dtype}.toAttributes(context), function.getLoc());
  return {function.getArgument(0), dtype};
}

static void addOutput(func::FuncOp function, StringRef name, const Tensor &tensor) {
  (void)function.insertResult(0, tensor.value().getType(),
                              Port{name, tensor.dtype()}.toAttributes(function.getContext()));
  function.front().getTerminator()->insertOperands(0, tensor.value());
}

/// `seen`, with the extremes of `x` taken into a row of it.
static Tensor observe(Tensor seen, const Index &row, const Tensor &x) {
  using enum prim::Combiner;
  for (auto [column, combiner] : llvm::enumerate(std::array{Min, Max})) {
    Tensor extreme = reduce(combiner, {}, x.shape(), [&](Indices, Indices i) { return x(i); });
    Shape place{row, column};
    seen = mapInto(seen, {}, [&](Indices) {
      return Placed{combine(combiner, seen(place), extreme({})), place};
    });
  }
  return seen;
}

void tfaot::probeLayers(func::FuncOp function, const LayersByName &layers, QuantizeMode mode) {
  BuildScope start(OpBuilder::atBlockBegin(&function.front()), function.getLoc());
  Shape table{layers.size(), 2};
  Expr chosen = addInput(function, kLayerPort, DType::Int32, {})({});
  Tensor ranges = addInput(function, kRangesPort, DType::Float32, table);
  Tensor seen = filled(table, 0, DType::Float32);

  SmallVector<std::pair<size_t, Layer>> numbered;
  for (auto [number, named] : llvm::enumerate(layers))
    for (const Layer &layer : named.second)
      numbered.emplace_back(number, layer);
  BuildScope end(function.front().getTerminator());
  for (auto [number, layer] : numbered)
    if (Value input = layer.input(); input && mode == QuantizeMode::Int8)
      seen = observe(seen, number, Tensor(input));
  addOutput(function, kRangesPort, seen);

  for (auto [number, layer] : numbered) {
    BuildScope scope(layer.nest);
    auto buildQuantized = [&] {
      Value input = layer.input();
      if (!input || mode != QuantizeMode::Int8)
        return buildNarrowLayer(layer, mode);
      ByteGrid grid(ranges({number, 0}), ranges({number, 1}));
      ByteTensor bytes{grid.quantize(Tensor(input)), grid};
      return buildNarrowLayer(layer, mode, &bytes);
    };
    replaceByBranch(layer.nest, chosen == number, buildQuantized,
                    [&] { return builder().clone(*layer.nest)->getResult(0); });
  }
}
