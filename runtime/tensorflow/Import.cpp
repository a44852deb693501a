// Importing a GraphDef, which is only to check that it is the one compiled in.

#include "runtime/abi/Checksum.h"
#include "runtime/tensorflow/Graph.h"

using namespace tfaot::runtime;

struct TF_ImportGraphDefOptions : HeapObject {
  struct Wanted {
    Array<char> name;
    int index;
  };

  void want(Array<Wanted> &list, const char *name, int index) {
    Wanted wanted{{}, index};
    isWhole &= tf::concatenate(wanted.name, {name}) && list.push(std::move(wanted));
  }

  Array<char> prefix;
  Array<Wanted> outputs, operations;
  /// The setters have no status, so the import reports these.
  bool isWhole = true, changesEdges = false;
};

struct TF_ImportGraphDefResults : HeapObject {
  Array<TF_Output> outputs;
  Array<TF_Operation *> operations;
};

namespace {

using ImportOptions = TF_ImportGraphDefOptions;

bool checkImport(const TF_Buffer &definition, const ImportOptions &options, TF_Status &status) {
  if (!options.isWhole)
    return status.outOfMemory();
  if (options.changesEdges)
    return status.fail(tf::Code::Unimplemented, "a graph that tfaot compiled cannot be rewired "
                                                "while it is imported; cut it with --input");
  return (!tf::original().saved_model() &&
          checksum(definition.data, definition.length) == tf::original().checksum()) ||
         tf::refuseModel("this GraphDef", status);
}

bool findWanted(tf::Copy &copy, const ImportOptions &options, TF_ImportGraphDefResults &results,
                TF_Status &status) {
  for (const auto *list : {&options.outputs, &options.operations}) {
    bool isOutput = list == &options.outputs;
    for (const auto &[name, index] : *list) {
      TF_Operation *operation = copy.find(name.data());
      if (!operation)
        return status.fail(tf::Code::InvalidArgument, "the graph has no operation '%s' to return",
                           name.data());
      if (!(isOutput ? results.outputs.push({operation, index})
                     : results.operations.push(operation)))
        return status.outOfMemory();
    }
  }
  return true;
}

bool importGraph(TF_Graph &graph, const TF_Buffer &definition, const ImportOptions &options,
                 TF_ImportGraphDefResults &results, TF_Status &status) {
  if (!checkImport(definition, options, status))
    return false;
  tf::Copy *copy = graph.addCopy(options.prefix.empty() ? "" : options.prefix.data(), status);
  return copy && findWanted(*copy, options, results, status);
}

} // namespace

TF_EXPORT ImportOptions *TF_NewImportGraphDefOptions() { return new ImportOptions; }
TF_EXPORT void TF_DeleteImportGraphDefOptions(ImportOptions *options) { delete options; }

TF_EXPORT void TF_ImportGraphDefOptionsSetPrefix(ImportOptions *options, const char *prefix) {
  options->isWhole &= tf::concatenate(options->prefix, {prefix});
}

TF_EXPORT void TF_ImportGraphDefOptionsAddInputMapping(ImportOptions *options) {
  options->changesEdges = true;
}

TF_EXPORT void TF_ImportGraphDefOptionsRemapControlDependency(ImportOptions *options) {
  options->changesEdges = true;
}

TF_EXPORT void TF_ImportGraphDefOptionsAddControlDependency(ImportOptions *options) {
  options->changesEdges = true;
}

TF_EXPORT void TF_ImportGraphDefOptionsAddReturnOutput(ImportOptions *options, const char *name,
                                                       int index) {
  options->want(options->outputs, name, index);
}

TF_EXPORT void TF_ImportGraphDefOptionsAddReturnOperation(ImportOptions *options,
                                                          const char *name) {
  options->want(options->operations, name, 0);
}

TF_EXPORT int TF_ImportGraphDefOptionsNumReturnOutputs(const ImportOptions *options) {
  return static_cast<int>(options->outputs.size());
}

TF_EXPORT int TF_ImportGraphDefOptionsNumReturnOperations(const ImportOptions *options) {
  return static_cast<int>(options->operations.size());
}

TF_EXPORT void TF_GraphImportGraphDef(TF_Graph *graph, const TF_Buffer *definition,
                                      const ImportOptions *options, TF_Status *status) {
  TF_ImportGraphDefResults results;
  importGraph(*graph, *definition, *options, results, *status);
}

TF_EXPORT void TF_GraphImportGraphDefWithReturnOutputs(TF_Graph *graph, const TF_Buffer *definition,
                                                       const ImportOptions *options,
                                                       TF_Output *outputs, int count,
                                                       TF_Status *status) {
  TF_ImportGraphDefResults results;
  if (count != TF_ImportGraphDefOptionsNumReturnOutputs(options))
    status->fail(tf::Code::InvalidArgument, "the options ask for %zu outputs, not %d",
                 options->outputs.size(), count);
  else if (importGraph(*graph, *definition, *options, results, *status))
    std::ranges::copy(results.outputs, outputs);
}

TF_EXPORT TF_ImportGraphDefResults *TF_GraphImportGraphDefWithResults(TF_Graph *graph,
                                                                      const TF_Buffer *definition,
                                                                      const ImportOptions *options,
                                                                      TF_Status *status) {
  std::unique_ptr<TF_ImportGraphDefResults> results(status->made(new TF_ImportGraphDefResults));
  return results && importGraph(*graph, *definition, *options, *results, *status)
             ? results.release()
             : nullptr;
}

TF_EXPORT void TF_DeleteImportGraphDefResults(TF_ImportGraphDefResults *results) { delete results; }

TF_EXPORT void TF_ImportGraphDefResultsReturnOutputs(TF_ImportGraphDefResults *results, int *count,
                                                     TF_Output **outputs) {
  *count = static_cast<int>(results->outputs.size());
  *outputs = results->outputs.data();
}

TF_EXPORT void TF_ImportGraphDefResultsReturnOperations(TF_ImportGraphDefResults *results,
                                                        int *count, TF_Operation ***operations) {
  *count = static_cast<int>(results->operations.size());
  *operations = results->operations.data();
}

TF_EXPORT void TF_ImportGraphDefResultsMissingUnusedInputMappings(TF_ImportGraphDefResults *,
                                                                  int *count) {
  *count = 0;
}
