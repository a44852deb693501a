// What an application can ask about an operation and its tensors.

#include "runtime/tensorflow/Graph.h"

#include <cstring>

using namespace tfaot;
using namespace tfaot::runtime;

struct TF_AttrMetadata {
  enum class Kind : int { String = 0, Type = 4, Shape = 5 };

  unsigned char isList;
  int64_t listSize;
  Kind kind;
  int64_t totalSize;
};

namespace {

template <typename Vector>
auto itemAt(const Vector *vector, int index) {
  return static_cast<unsigned>(index) < vector->size() ? vector->Get(index) : nullptr;
}

const manifest::Value *findValue(TF_Output tensor) {
  return tensor.operation ? itemAt(tensor.operation->described().outputs(), tensor.index) : nullptr;
}

const manifest::Value *findValue(TF_Output tensor, TF_Status &status) {
  const manifest::Value *value = findValue(tensor);
  value ? status.succeed()
        : status.fail(tf::Code::OutOfRange, "the operation has no output %d", tensor.index);
  return value;
}

const manifest::Value *findAttribute(const TF_Operation &operation, const char *name,
                                     TF_Status &status) {
  for (const manifest::Attribute *attribute : *operation.described().attributes()) {
    if (strcmp(attribute->name()->c_str(), name) == 0) {
      status.succeed();
      return attribute->value();
    }
  }
  status.fail(tf::Code::InvalidArgument,
              "operation '%s' has no attribute '%s' that is a type or a shape, and tfaot keeps no "
              "others",
              operation.name, name);
  return nullptr;
}

int rankOf(const manifest::Value &value) {
  return value.has_rank() ? static_cast<int>(value.shape()->size()) : -1;
}

/// Stores as many of the items that it is given as there is room for.
template <typename T>
struct Gatherer {
  void add(T item) {
    if (count < room)
      items[count] = item;
    ++count;
  }

  T *items;
  int room;
  int count = 0;
};

} // namespace

TF_EXPORT const char *TF_OperationName(TF_Operation *operation) { return operation->name; }

TF_EXPORT const char *TF_OperationOpType(TF_Operation *operation) {
  return operation->described().kind()->c_str();
}

TF_EXPORT const char *TF_OperationDevice(TF_Operation *operation) {
  return operation->described().device()->c_str();
}

TF_EXPORT int TF_OperationNumOutputs(TF_Operation *operation) {
  return static_cast<int>(operation->described().outputs()->size());
}

TF_EXPORT int TF_OperationNumInputs(TF_Operation *operation) {
  return static_cast<int>(operation->described().inputs()->size());
}

TF_EXPORT TF_Output TF_OperationInput(TF_Output input) {
  const manifest::Endpoint *source = itemAt(input.operation->described().inputs(), input.index);
  return source ? input.operation->copy->at(*source) : TF_Output{nullptr, -1};
}

TF_EXPORT void TF_OperationAllInputs(TF_Operation *operation, TF_Output *inputs, int room) {
  for (int index = 0; index < std::min(room, TF_OperationNumInputs(operation)); ++index)
    inputs[index] = TF_OperationInput({operation, index});
}

TF_EXPORT int TF_OperationOutputType(TF_Output output) {
  const manifest::Value *value = findValue(output);
  return value ? value->type() : 0;
}

TF_EXPORT int TF_OperationInputType(TF_Output input) {
  return TF_OperationOutputType(TF_OperationInput(input));
}

TF_EXPORT int TF_OperationOutputConsumers(TF_Output output, TF_Output *consumers, int room) {
  Gatherer<TF_Output> found{consumers, room};
  for (TF_Operation &user : output.operation->copy->operations)
    for (int index = 0; index < TF_OperationNumInputs(&user); ++index)
      if (TF_Output source = TF_OperationInput({&user, index});
          source.operation == output.operation && source.index == output.index)
        found.add({&user, index});
  return found.count;
}

TF_EXPORT int TF_OperationOutputNumConsumers(TF_Output output) {
  return TF_OperationOutputConsumers(output, nullptr, 0);
}

TF_EXPORT int TF_OperationGetControlInputs(TF_Operation *operation, TF_Operation **inputs,
                                           int room) {
  Gatherer<TF_Operation *> found{inputs, room};
  for (uint32_t number : *operation->described().controls())
    found.add(&operation->copy->operations[number]);
  return found.count;
}

TF_EXPORT int TF_OperationNumControlInputs(TF_Operation *operation) {
  return TF_OperationGetControlInputs(operation, nullptr, 0);
}

TF_EXPORT int TF_OperationGetControlOutputs(TF_Operation *operation, TF_Operation **outputs,
                                            int room) {
  Gatherer<TF_Operation *> found{outputs, room};
  for (TF_Operation &user : operation->copy->operations)
    for (uint32_t number : *user.described().controls())
      if (number == operation->number)
        found.add(&user);
  return found.count;
}

TF_EXPORT int TF_OperationNumControlOutputs(TF_Operation *operation) {
  return TF_OperationGetControlOutputs(operation, nullptr, 0);
}

TF_EXPORT int TF_GraphGetTensorNumDims(TF_Graph *, TF_Output output, TF_Status *status) {
  const manifest::Value *value = findValue(output, *status);
  return value ? rankOf(*value) : -1;
}

TF_EXPORT void TF_GraphGetTensorShape(TF_Graph *, TF_Output output, int64_t *dims, int rank,
                                      TF_Status *status) {
  const manifest::Value *value = findValue(output, *status);
  if (value && rank == rankOf(*value))
    std::copy(value->shape()->begin(), value->shape()->end(), dims);
  else if (value)
    status->fail(tf::Code::InvalidArgument, "the tensor's rank is %d, not %d", rankOf(*value),
                 rank);
}

TF_EXPORT TF_AttrMetadata TF_OperationGetAttrMetadata(TF_Operation *operation, const char *name,
                                                      TF_Status *status) {
  const manifest::Value *value = findAttribute(*operation, name, *status);
  if (!value)
    return {};
  using enum TF_AttrMetadata::Kind;
  return {false, -1, value->type() ? Type : Shape, rankOf(*value)};
}

TF_EXPORT void TF_OperationGetAttrType(TF_Operation *operation, const char *name, int *type,
                                       TF_Status *status) {
  const manifest::Value *value = findAttribute(*operation, name, *status);
  if (value && value->type())
    *type = value->type();
  else if (value)
    status->fail(tf::Code::InvalidArgument, "the attribute '%s' is not a type", name);
}

TF_EXPORT void TF_OperationGetAttrShape(TF_Operation *operation, const char *name, int64_t *dims,
                                        int room, TF_Status *status) {
  const manifest::Value *value = findAttribute(*operation, name, *status);
  if (value && !value->type())
    std::copy_n(value->shape()->begin(), std::min(room, rankOf(*value)), dims);
  else if (value)
    status->fail(tf::Code::InvalidArgument, "the attribute '%s' is not a shape", name);
}
