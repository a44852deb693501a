#include "compiler/generate/FixedMemory.h"

#include "compiler/package/Tensors.h"
#include "dialects/expr/Index.h"
#include "dialects/host/Host.h"

#include "llvm/ADT/EquivalenceClasses.h"

#include <map>
#include <set>

using namespace mlir;
using namespace tfaot;

/// How many blocks there are of each size.
using Counts = std::map<uint64_t, size_t>;

/// Sizes are rounded up to the widest element, and no two blocks share an address.
static uint64_t blockSize(uint64_t bytes) {
  return llvm::alignTo(std::max<uint64_t>(bytes, 1), 16);
}

static llvm::Error refuse(const Twine &cause, const Twine &remedy) {
  return llvm::createStringError(cause + " is known only at run time, and --os=none has no heap; " +
                                 remedy);
}

static std::string nodeOf(Operation *op) {
  auto node = op->getLoc()->findInstanceOf<NameLoc>();
  return node ? node.getName().str() : "?";
}

static const manifest::TensorT *findDynamic(ArrayRef<std::unique_ptr<manifest::TensorT>> tensors) {
  const auto *dynamic =
      llvm::find_if(tensors, [](const auto &tensor) { return isDynamic(*tensor); });
  return dynamic == tensors.end() ? nullptr : dynamic->get();
}

/// Joins the values through which one buffer may flow. Returns the variables of loops that are
/// given another buffer in each iteration.
static SmallVector<Value> traceBuffers(func::FuncOp function,
                                       llvm::EquivalenceClasses<Value> &flows) {
  auto join = [&](ValueRange from, ValueRange to) {
    for (auto [a, b] : llvm::zip_equal(from, to))
      flows.unionSets(a, b);
  };
  SmallVector<Value> holders;
  function.walk([&](Operation *op) {
    if (auto branch = dyn_cast<scf::IfOp>(op); branch && op->getNumResults() > 0)
      for (scf::YieldOp yield : {branch.thenYield(), branch.elseYield()})
        join(yield.getOperands(), op->getResults());
    if (auto loop = dyn_cast<scf::WhileOp>(op)) {
      ValueRange next = loop.getYieldOp().getOperands();
      for (ValueRange values :
           {ValueRange(loop.getInits()), ValueRange(loop.getAfterArguments()), next})
        join(values, loop.getResults());
      for (auto [variable, value] : llvm::zip_equal(loop.getAfterArguments(), next))
        if (isa<host::BufferType>(variable.getType()) && variable != value)
          holders.push_back(variable);
    }
  });
  return holders;
}

/// A block is held by the value that allocated it, or else by a loop's variable, which keeps it
/// while the next iteration allocates another.
static llvm::Expected<Counts> countBlocksOf(func::FuncOp function) {
  llvm::EquivalenceClasses<Value> flows;
  SmallVector<Value> holders = traceBuffers(function, flows);
  SmallVector<host::AllocateOp> allocations;
  function.walk([&](host::AllocateOp allocation) { allocations.push_back(allocation); });

  Counts counts;
  DenseMap<Value, std::set<uint64_t>> sizesInFlow;
  for (host::AllocateOp allocation : allocations) {
    std::optional<int64_t> bytes = product(indicesOf(allocation.getFactors())).constant();
    if (!bytes)
      return refuse("the size of what the node '" + nodeOf(allocation) + "' computes",
                    "cut the graph before it with --output");
    ++counts[blockSize(*bytes)];
    sizesInFlow[flows.getOrInsertLeaderValue(allocation)].insert(blockSize(*bytes));
  }
  for (Value holder : holders)
    for (uint64_t size : sizesInFlow[flows.getLeaderValue(holder)])
      ++counts[size];
  return counts;
}

llvm::Expected<std::vector<uint64_t>> tfaot::countBlocks(ModuleOp plan,
                                                         const manifest::ManifestT &manifest) {
  for (const auto &signature : manifest.signatures)
    if (const manifest::TensorT *input = findDynamic(signature->inputs))
      return refuse("the shape of the input '" + input->name + "'",
                    "give it with --input " + input->name + "=SHAPE");
  Counts needed;
  for (func::FuncOp function : host::entriesOf(plan)) {
    llvm::Expected<Counts> counts = countBlocksOf(function);
    if (!counts)
      return counts.takeError();
    for (auto [size, count] : *counts)
      needed[size] = std::max(needed[size], count);
  }
  for (const auto &signature : manifest.signatures)
    if (const manifest::TensorT *output = findDynamic(signature->outputs))
      return refuse("the shape of the output '" + output->name + "'",
                    "cut the graph before it with --output");

  if (manifest.state)
    for (const auto &variable : manifest.state->variables)
      ++needed[blockSize(bytesOf(*variable))];
  std::vector<uint64_t> blocks;
  for (auto [size, count] : needed)
    blocks.insert(blocks.end(), count, size);
  return blocks;
}
