// A model's file, from reading it to the plans. A SavedModel finds its variables in this folder.

#include "compiler/frontends/tensorflow/TensorFlowFrontend.h"
#include "compiler/frontends/tensorflow/proto/TensorFlow.pb.h"
#include "compiler/lowering/OpTable.h"
#include "test/fuzz/Fuzzer.h"
#include "test/fuzz/Mutator.h"
#include "test/fuzz/PlanModel.h"

using namespace tfaot;
using namespace tfaot::fuzz;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  planModel(tensorFlowFrontend(), "model.pb", asText(data, size));
  return 0;
}

/// Changes the type or the shape of an input, which is what an op is most likely to take on trust.
static void changeInput(proto::GraphDef &graph, Mutator &mutator) {
  std::vector<proto::AttrValue *> types, shapes;
  for (proto::NodeDef &node : *graph.mutable_node())
    for (proto::AttrEntry &attr : *node.mutable_attr())
      if (attr.value().has_type() || (attr.value().has_shape() && node.op() == "Placeholder"))
        (attr.value().has_type() ? types : shapes).push_back(attr.mutable_value());
  if (types.empty() || shapes.empty())
    return;
  if (mutator.oneIn(2)) {
    proto::DataType old = types[mutator.below(types.size())]->type();
    auto other = static_cast<proto::DataType>(mutator.below(proto::DT_UINT64 + 1));
    size_t rarity = 1 + mutator.below(2);
    for (proto::AttrValue *type : types)
      if (type->type() == old && mutator.oneIn(rarity))
        type->set_type(other);
    return;
  }
  auto &dims = *shapes[mutator.below(shapes.size())]->mutable_shape()->mutable_dim();
  if (!dims.empty() && mutator.oneIn(3))
    return dims.RemoveLast();
  auto &dim = dims.empty() || mutator.oneIn(3) ? *dims.Add()
                                               : dims[static_cast<int>(mutator.below(dims.size()))];
  dim.set_size(static_cast<int64_t>(mutator.below(4)) - 1);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
  static const std::vector<std::string> kinds = OpTable::get().kinds();
  Mutator mutator(seed, kinds);
  proto::GraphDef graph;
  proto::SavedModel saved;
  bool isGraph = graph.ParseFromArray(data, static_cast<int>(size)) && graph.node_size() > 0;
  if (mutator.oneIn(32) || !(isGraph || saved.ParseFromArray(data, static_cast<int>(size))))
    return LLVMFuzzerMutate(data, size, room);
  auto &model = isGraph ? static_cast<google::protobuf::Message &>(graph) : saved;
  if (isGraph && mutator.oneIn(2))
    changeInput(graph, mutator);
  else
    mutator.mutate(model);
  return replaceWith(model.SerializeAsString(), data, size, room);
}
