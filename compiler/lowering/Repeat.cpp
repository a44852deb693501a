#include "compiler/lowering/Repeat.h"

#include "compiler/lowering/LoopCarriedValue.h"

using namespace mlir;
using namespace tfaot;

Tensors tfaot::repeat(const Index &count, ArrayRef<Tensor> initial,
                      function_ref<Tensors(const Index &, ArrayRef<Tensor>)> iteration) {
  auto carriedValues =
      llvm::map_to_vector<0>(initial, [](const Tensor &x) { return LoopCarriedValue(x); });
  for (LoopCarriedValue &carried : carriedValues)
    carried.markElementsVarying();
  // As in a graph's loops, the condition comes first.
  auto pack = [&](const Index &step, ArrayRef<Tensor> tensors) {
    SmallVector<Value> values{(step < count).value(), step.value()};
    for (auto [carried, tensor] : llvm::zip_equal(carriedValues, tensors))
      carried.pack(tensor, values);
    return values;
  };
  auto unpack = [&](ValueRange values) {
    values = values.drop_front(2);
    return llvm::map_to_vector<0>(
        carriedValues, [&](const LoopCarriedValue &one) { return one.unpack(values).tensor(); });
  };

  SmallVector<Value> first = pack(0, initial);
  SmallVector<Type> types(ValueRange(first).getTypes());
  auto loop = create<scf::WhileOp>(types, first);
  {
    Block *test = addBlock(loop.getBefore(), types);
    BuildScope scope(test);
    create<scf::ConditionOp>(test->getArgument(0), test->getArguments());
  }
  {
    Block *body = addBlock(loop.getAfter(), types);
    BuildScope scope(body);
    Index step = Index::opaque(create<prim::ExtentOp>(body->getArgument(1)));
    create<scf::YieldOp>(pack(step + 1, iteration(step, unpack(body->getArguments()))));
  }
  return unpack(loop.getResults());
}
