#include "runtime/tensorflow/Graph.h"

#include <cstring>

using namespace tfaot::runtime;

bool tf::refuseModel(const char *what, TF_Status &status) {
  return status.fail(Code::InvalidArgument,
                     "%s is not that of '%s', which tfaot compiled into this library; compile the "
                     "application's model with: tfaot MODEL --emit=libtensorflow",
                     what, linkedManifest().model()->c_str());
}

TF_Operation *tf::Copy::find(const char *name) {
  const auto &sorted = *original().by_name();
  auto order = [&](uint32_t number) {
    return strcmp(operations[number].described().name()->c_str(), name);
  };
  auto found = std::partition_point(sorted.begin(), sorted.end(),
                                    [&](uint32_t number) { return order(number) < 0; });
  return found != sorted.end() && order(*found) == 0 ? &operations[*found] : nullptr;
}

static bool nameOperations(tf::Copy &copy, const char *prefix) {
  const auto &described = *tf::original().operations();
  bool isWhole = !*prefix || prefix[strlen(prefix) - 1] == '/';
  if (!tf::concatenate(copy.prefix, {prefix, isWhole ? "" : "/"}) ||
      !copy.operations.reserve(described.size()))
    return false;
  size_t prefixLength = copy.prefix.size() - 1, room = 0;
  for (const auto *operation : described)
    if (__builtin_add_overflow(room, prefixLength + operation->name()->size() + 1, &room))
      return false;
  if (!copy.names.resize(room))
    return false;

  char *next = copy.names.data();
  for (uint32_t number = 0; number < described.size(); ++number) {
    if (!copy.operations.push({&copy, number, next}))
      return false;
    const flatbuffers::String &name = *described[number]->name();
    next = std::copy_n(copy.prefix.data(), prefixLength, next);
    next = std::copy_n(name.c_str(), name.size() + 1, next);
  }
  return true;
}

tf::Copy *TF_Graph::addCopy(const char *prefix, TF_Status &status) {
  auto copy = std::make_unique<tf::Copy>();
  if (!copy || !nameOperations(*copy, prefix))
    return status.made<tf::Copy>(nullptr);
  Lock lock(mutex);
  for (const TF_Operation &operation : copy->operations) {
    if (findLocked(operation.name)) {
      status.fail(tf::Code::InvalidArgument,
                  "the graph already has an operation '%s'; import it under another prefix",
                  operation.name);
      return nullptr;
    }
  }
  tf::Copy *added = copy.get();
  return status.made(copies.push(std::move(copy)) ? added : nullptr);
}

TF_Operation *TF_Graph::findLocked(const char *name) {
  for (const std::unique_ptr<tf::Copy> &copy : copies) {
    std::string_view prefix(copy->prefix.data());
    if (std::string_view(name).starts_with(prefix))
      if (TF_Operation *operation = copy->find(name + prefix.size()))
        return operation;
  }
  return nullptr;
}

TF_Operation *TF_Graph::find(const char *name) {
  Lock lock(mutex);
  return findLocked(name);
}

TF_Operation *TF_Graph::at(size_t position) {
  size_t each = tf::original().operations()->size();
  Lock lock(mutex);
  return position / each < copies.size() ? &copies[position / each]->operations[position % each]
                                         : nullptr;
}

TF_EXPORT TF_Graph *TF_NewGraph() { return new TF_Graph; }

TF_EXPORT void TF_DeleteGraph(TF_Graph *graph) {
  if (graph)
    graph->drop();
}

TF_EXPORT TF_Operation *TF_GraphOperationByName(TF_Graph *graph, const char *name) {
  return graph->find(name);
}

TF_EXPORT TF_Operation *TF_GraphNextOperation(TF_Graph *graph, size_t *position) {
  return graph->at((*position)++);
}
