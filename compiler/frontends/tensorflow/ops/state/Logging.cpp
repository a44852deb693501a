// Ops that only watch a tensor. The importer has given a print its numbers and the texts around
// them.

#include "compiler/lowering/OpTable.h"
#include "runtime/abi/Print.h"

#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace tfaot;

static Tensor bytesOf(StringRef text) {
  auto type = RankedTensorType::get({std::ssize(text)}, builder().getI8Type());
  return constantTensor(DenseElementsAttr::getFromRawBuffer(type, {text.data(), text.size()}),
                        DType::UInt8);
}

/// Prints the inputs from `first` on. What is no real tensor shows as "?".
static void printInputs(const Node &node, size_t first, PrintStyle style) {
  auto texts = dyn_cast_if_present<ArrayAttr>(node.attr(kPrintedTextsAttr));
  if (!texts || texts.size() + first != node.inputCount() + 1 ||
      !llvm::all_of(texts, llvm::IsaPred<StringAttr>))
    node.refuse("has nothing to print");
  SmallVector<Tensor> arguments(PrintArgument::FirstTensor);
  std::string joined;
  for (auto [number, text] : llvm::enumerate(texts.getAsValueRange<StringAttr>())) {
    std::ranges::remove_copy(text, std::back_inserter(joined), '\0');
    if (first + number == node.inputCount())
      break;
    const Edge &edge = node.snapshot(first + number);
    bool isReal = edge.tensor().exists() && !edge.imaginary().exists();
    joined += isReal ? '\0' : '?';
    if (isReal)
      arguments.push_back(edge.tensor());
  }
  arguments[PrintArgument::Texts] = bytesOf(joined + '\0');
  Exprs options(PrintOption::Count);
  options[PrintOption::Style] = static_cast<int64_t>(style);
  options[PrintOption::Summarize] = node.intAttr("summarize", -1);
  options[PrintOption::MaxTimes] = node.intAttr("first_n", -1);
  options[PrintOption::Node] = llvm::xxh3_64bits(node.name());
  arguments[PrintArgument::Options] = tensorOf(Index(std::ssize(options)), options, DType::Int64);
  callLibrary("print", arguments);
}

static Results printAndReturn(const Node &node) {
  printInputs(node, 1, PrintStyle::Leading);
  return node.edge(0);
}

static Results printOnly(const Node &node) {
  printInputs(node, 0, PrintStyle::Edges);
  return noResult();
}

static const OpFamily loggingOps([](OpTable &ops) {
  ops.add("Print", printAndReturn).keepsRank();
  ops.addComplex("Print", printAndReturn);
  ops.add("PrintV2", printOnly);
  ops.addComplex("PrintV2", printOnly);
  for (StringRef kind : {"DebugIdentity", "DebugIdentityV2", "DebugGradientIdentity"})
    ops.add(kind, [](const Node &node) { return node.edge(0); }).keepsRank().doesNoWork();
  ops.add("ControlTrigger", [](const Node &) { return Edge(); }).doesNoWork();
});
