#include "compiler/frontends/tensorflow/ops/common/WriteVariable.h"

#include "compiler/algorithms/Checks.h"

using namespace mlir;
using namespace tfaot;
using llvm::formatv;

const Edge &tfaot::valueOfVariable(const Node &node, size_t number) {
  return node.edge(number).handle() ? node.contents(number) : node.edge(number);
}

void tfaot::writeVariable(const Node &node, size_t number, const Tensor &value) {
  const Edge &old = valueOfVariable(node, number);
  if (old.list())
    node.refuse(formatv("input {0} is {1}, and must be a variable", number, old.kind()));
  if (!old.tensor().exists())
    return node.assign(number, value);
  node.requireSameType(node.input(number), value);
  Shape shape = unifyShapes(node, old.tensor().shape(), value.shape(),
                            "the dimensions of a variable and of its new value");
  node.assign(number, reshape(value, shape));
}

void tfaot::addUpdate(OpTable &ops, const Twine &onReference, const Twine &onResource,
                      Arithmetic arithmetic, const std::function<void(const Node &)> &update) {
  for (const auto &[kind, isReference] :
       {std::pair(onReference.str(), true), {onResource.str(), false}})
    if (!kind.empty())
      ops.add(kind,
              [update, isReference](const Node &node) {
                update(node);
                return isReference ? node.edge(0) : noResult();
              })
          .does(arithmetic);
}
