// Operators that make up numbers: ranges, and random ones.

#include "compiler/frontends/tensorflow/ops/common/Philox.h"
#include "compiler/frontends/tflite/operators/Delegate.h"

using namespace mlir;

namespace tfaot::tflite {

static SmallVector<NamedAttribute> randomAttributes(const Node &node) {
  return {typeAttribute("dtype", resultType(node)), typeAttribute("output_dtype", resultType(node)),
          boolAttribute(kSkipsNoBlocksAttr, true),
          integerAttribute("seed", node.intAttr("seed", 0)),
          integerAttribute("seed2", node.intAttr("seed2", 0))};
}

static const OpFamily generatorOperators([](OpTable &ops) {
  using enum OnQuantized;
  addEquivalent(ops, "tfl.RANGE", "Range", Refuses);
  addEquivalent(ops, "tfl.MULTINOMIAL", "Multinomial", Refuses, randomAttributes);
  addEquivalent(ops, "tfl.RANDOM_STANDARD_NORMAL", "RandomStandardNormal", Refuses,
                randomAttributes);
  addEquivalent(ops, "tfl.RANDOM_UNIFORM", "RandomUniform", Refuses, randomAttributes);
});

} // namespace tfaot::tflite
