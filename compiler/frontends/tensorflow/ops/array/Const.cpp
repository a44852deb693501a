// Constants.

#include "compiler/lowering/Encoding.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

static Results constant(const Node &node) {
  std::optional<DType> dtype = symbolizeDType(node.intAttr("dtype"));
  if (!dtype || !isComputable(*dtype)) {
    // Not yet a refusal: an Assert's message is a string that nothing computes with.
    return Edge(
        Unusable{dtype ? ("a " + stringifyDType(*dtype) + " tensor").str() : "of unknown type"});
  }
  auto elements = dyn_cast_if_present<ElementsAttr>(node.attr("value"));
  if (!elements || elements.getElementType() != storageType(*dtype, elements.getContext()))
    node.refuse("has no value of the type that it declares");
  return constantEdge(elements, *dtype);
}

static const OpFamily constOps([](OpTable &ops) { ops.add("Const", constant).doesNoWork(); });
