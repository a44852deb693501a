#include "compiler/lowering/LowerGraph.h"

#include "compiler/lowering/HostValues.h"
#include "compiler/lowering/OpTable.h"
#include "compiler/lowering/SignatureLowering.h"
#include "compiler/lowering/TieGradientSums.h"
#include "dialects/graph/ExpandConditionals.h"
#include "dialects/support/Calls.h"
#include "dialects/support/SimplePass.h"

using namespace mlir;
using namespace tfaot;

std::vector<UnsupportedOp> tfaot::findUnsupportedOps(ModuleOp module) {
  std::map<StringRef, UnsupportedOp> found;
  // A node that a loop's condition and body both need stands twice.
  DenseSet<StringRef> counted;
  module.walk([&](graph::NodeOp op) {
    if (OpTable::get().find(op.getKind()) || !counted.insert(nodeName(op)).second)
      return;
    UnsupportedOp first{op.getKind().str(), 0, nodeName(op).str()};
    ++found.try_emplace(op.getKind(), first).first->second.count;
  });
  auto values = llvm::make_second_range(found);
  return {values.begin(), values.end()};
}

/// Whoever feeds one output of an unsupported node may not know that it has others.
static void listUnfedOutputs(graph::NodeOp op, InFlightDiagnostic &error) {
  if (!op.getIsPartlyFed() || OpTable::get().find(op.getKind()))
    return;
  for (OpResult result : op.getResults())
    if (!result.use_empty())
      error << "\n'" << nodeName(op) << ":" << result.getResultNumber()
            << "' is still needed; feed it with --input too";
}

static void reportUnsupported(ModuleOp module, ArrayRef<UnsupportedOp> ops) {
  InFlightDiagnostic error = emitError(module.getLoc());
  error << "the model uses " << ops.size() << (ops.size() == 1 ? " op that is" : " ops that are")
        << " not supported:";
  for (const UnsupportedOp &op : ops)
    error << "\n  " << op.kind << " (" << op.count
          << (op.count == 1 ? " node: '" : " nodes, such as '") << op.exampleNode << "')";
  module.walk([&](graph::NodeOp op) { listUnfedOutputs(op, error); });
  error
      << "\n--input and --output cut the graph at any tensor; 'tfaot ops' lists what is supported";
}

static LogicalResult report(ModuleOp module, const Refusal &refusal) {
  for (auto signature : module.getOps<graph::SignatureOp>())
    if (std::optional<StringRef> advice = signature.getAdvice())
      return emitError(signature.getLoc()) << *advice;
  // Looked for only now, because one in a dead branch does no harm.
  if (std::vector<UnsupportedOp> ops = findUnsupportedOps(module); !ops.empty())
    reportUnsupported(module, ops);
  else
    emitError(refusal.where) << refusal.reason;
  return failure();
}

/// A run of everything keeps a program of its own, since branches would hinder fusion.
static void addPartialProgram(ModuleOp module, graph::SignatureOp signature, size_t number,
                              State &state, func::FuncOp whole) {
  if (getNumbers(signature, kFetchSubgraphsAttr).size() < 2)
    return;
  Builder builder(module);
  try {
    OwningOpRef<func::FuncOp> function =
        SignatureLowering(signature, state, SignatureLowering::Program::Partial).run();
    if (getNumbers(*function, kSkipsAttr).empty())
      return;
    function->getOperation()->setAttr(kPartialOfAttr,
                                      builder.getIndexAttr(static_cast<int64_t>(number)));
    function->setSymName((whole.getSymName() + " (partial)").str());
    module.push_back(function.release());
  } catch (const Refusal &refusal) {
    whole->setAttr(kPartialProblemAttr, builder.getStringAttr(refusal.reason));
  }
}

static LogicalResult lowerGraph(ModuleOp module, EvaluatorFactory createEvaluator) {
  EvaluatorScope evaluator(createEvaluator(module.getContext()));
  auto signatures = llvm::to_vector(module.getOps<graph::SignatureOp>());
  llvm::for_each(signatures, graph::expandConditionals);
  llvm::for_each(signatures, tieGradientSums);
  State state;
  std::vector<OwningOpRef<func::FuncOp>> functions;
  // A refusal stands only once the state is known: it may come of taking a variable for a constant.
  std::vector<Refusal> refusals;
  do {
    functions.clear();
    refusals.clear();
    for (graph::SignatureOp signature : signatures) {
      try {
        functions.push_back(SignatureLowering(signature, state).run());
      } catch (const Refusal &refusal) {
        refusals.push_back(refusal);
      }
    }
  } while (state.settle());
  if (!refusals.empty())
    return report(module, refusals.front());
  for (auto [number, signature, function] : llvm::enumerate(signatures, functions)) {
    addPartialProgram(module, signature, number, state, *function);
    OpBuilder(signature).insert(function.release());
    signature.erase();
  }
  return success();
}

std::unique_ptr<Pass> tfaot::createLowerGraph(EvaluatorFactory createEvaluator) {
  return modulePass<lowerGraph>("lower-graph", "Infer shapes and expand each op into primitives",
                                createEvaluator);
}
