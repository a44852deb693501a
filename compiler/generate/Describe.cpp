#include "compiler/generate/Describe.h"

#include "dialects/host/Host.h"
#include "dialects/support/Calls.h"
#include "dialects/support/Elements.h"
#include "dialects/support/Ports.h"
#include "targets/kernel/Kernel.h"

#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace tfaot;

static std::unique_ptr<manifest::TensorT> describeTensor(Type type, const Port &port) {
  auto tensor = std::make_unique<manifest::TensorT>();
  tensor->name = port.name;
  tensor->type = static_cast<manifest::ElementType>(port.dtype);
  for (int64_t size : cast<RankedTensorType>(type).getShape())
    tensor->shape.push_back(ShapedType::isDynamic(size) ? -1 : size);
  // To the program, the two parts of a complex number are one more axis.
  if (isa<ComplexType>(storageType(port.dtype, type.getContext())))
    tensor->shape.pop_back();
  return tensor;
}

/// Passes over the names of operations that yield no tensor. Two outputs may have one name.
static std::vector<uint32_t> lookUp(ArrayRef<StringRef> names,
                                    ArrayRef<std::unique_ptr<manifest::TensorT>> tensors) {
  llvm::StringMap<SmallVector<uint32_t, 1>> unused;
  for (uint32_t index : llvm::reverse(llvm::seq(tensors.size())))
    unused[tensors[index]->name].push_back(index);
  std::vector<uint32_t> indices;
  for (StringRef name : names)
    if (!unused[name].empty())
      indices.push_back(unused[name].pop_back_val());
  return indices;
}

static std::vector<uint32_t> listOf(ArrayRef<int32_t> numbers) {
  return {numbers.begin(), numbers.end()};
}

/// What is the same for a whole program and a partial one.
static std::unique_ptr<manifest::SignatureT> describeProgram(func::FuncOp function) {
  auto signature = std::make_unique<manifest::SignatureT>();
  signature->name = function.getSymName();
  for (auto [number, type] : llvm::enumerate(function.getArgumentTypes()))
    if (Port port = Port::fromAttributes(function.getArgAttrDict(number)); !port.variable)
      signature->inputs.push_back(describeTensor(type, port));
  for (auto [number, type] : llvm::enumerate(function.getResultTypes()))
    if (Port port = Port::fromAttributes(function.getResultAttrDict(number)); !port.variable)
      signature->outputs.push_back(describeTensor(type, port));
  // The runtime supplies the seed and the flags.
  signature->takes_seed = findSeed(function) != nullptr;
  if (signature->takes_seed)
    signature->inputs.pop_back();
  if (function->hasAttr(kPartialOfAttr))
    signature->inputs.pop_back();
  return signature;
}

static void describeFetches(func::FuncOp function, manifest::SignatureT &signature) {
  for (StringRef name : getNames(function, kOperationsAttr))
    signature.operations.push_back(name.str());
  if (auto lists = function->getAttrOfType<ArrayAttr>(kSubgraphNeedsAttr))
    for (auto needs : lists.getAsRange<DenseI32ArrayAttr>())
      signature.subgraphs.emplace_back(std::make_unique<manifest::SubgraphT>())->needs =
          listOf(needs);
  signature.input_subgraphs = listOf(getNumbers(function, kInputSubgraphsAttr));
  signature.fetch_subgraphs = listOf(getNumbers(function, kFetchSubgraphsAttr));
  if (auto problem = function->getAttrOfType<StringAttr>(kPartialProblemAttr)) {
    signature.partial = std::make_unique<manifest::PartialProgramT>();
    signature.partial->problem = problem.getValue();
    signature.partial->skips = signature.fetch_subgraphs;
  }
}

static std::unique_ptr<manifest::PartialProgramT> describePartial(func::FuncOp function,
                                                                  size_t entry) {
  auto partial = std::make_unique<manifest::PartialProgramT>();
  partial->signature = describeProgram(function);
  partial->entry = entry;
  partial->skips = listOf(getNumbers(function, kSkipsAttr));
  partial->variable_subgraphs = getNumbers(function, kVariableSubgraphsAttr);
  return partial;
}

void tfaot::describeSignatures(ModuleOp lowered, manifest::ManifestT &manifest) {
  for (auto [entry, function] : llvm::enumerate(host::entriesOf(lowered))) {
    if (auto whole = function->getAttrOfType<IntegerAttr>(kPartialOfAttr)) {
      manifest.signatures[whole.getInt()]->partial = describePartial(function, entry);
      continue;
    }
    manifest::SignatureT &signature = *manifest.signatures.emplace_back(describeProgram(function));
    signature.input_order = lookUp(getNames(function, kInputOrderAttr), signature.inputs);
    signature.output_order = lookUp(getNames(function, kOutputOrderAttr), signature.outputs);
    describeFetches(function, signature);
  }
}

/// Returns the constant's size.
static uint64_t placeAt(uint64_t offset, ElementsAttr constant, std::vector<WeightPiece> &pieces) {
  ArrayRef<char> bytes = storedBytes(constant);
  uint64_t size = constant.getNumElements() * bytesPerElement(constant.getElementType());
  // Equal elements may be stored as one.
  if (size > 0)
    pieces.push_back({offset, bytes, size / bytes.size()});
  return size;
}

void tfaot::describeState(ModuleOp lowered, PackageContents &contents) {
  auto state = std::make_unique<manifest::StateT>();
  if (!contents.weights.empty())
    state->initial = contents.weights.back().end();
  uint64_t end = state->initial;
  auto checkpoint = lowered->getAttrOfType<IntegerAttr>(kFingerprintAttr);
  std::string identity = std::to_string(checkpoint ? checkpoint.getInt() : 0);
  func::FuncOp function = host::entriesOf(lowered).front();
  for (auto [number, type] : llvm::enumerate(function.getArgumentTypes())) {
    Port port = Port::fromAttributes(function.getArgAttrDict(number));
    if (!port.variable)
      continue;
    state->variables.push_back(describeTensor(type, port));
    end += placeAt(end, port.initial, contents.weights);
    identity += llvm::formatv("\n{0} {1} [{2}]", port.name, port.dtype,
                              llvm::make_range(state->variables.back()->shape.begin(),
                                               state->variables.back()->shape.end()));
  }
  state->fingerprint = llvm::xxh3_64bits(identity);
  if (!state->variables.empty())
    contents.manifest.state = std::move(state);
}

static std::unique_ptr<manifest::EntryT> describeEntry(func::FuncOp function, size_t number) {
  auto entry = std::make_unique<manifest::EntryT>();
  entry->function = number;
  function.walk([&](host::ArenaOp op) {
    entry->arena.resize(std::max<size_t>(entry->arena.size(), op.getSegment() + 1));
    uint64_t &size = entry->arena[op.getSegment()];
    size = std::max(size, op.getOffset() + op.getBytes());
  });
  if (function->hasAttr(kPartialOfAttr))
    return entry;
  Index work;
  bool loops = false;
  function.walk([&](host::LaunchOp op) {
    work += Index::of(op.getWork(), [](Value leaf) {
      auto dim = leaf.getDefiningOp<host::DimOp>();
      return dim && dim.getAxis() == 0 ? std::optional<Index>(1) : std::nullopt;
    });
    loops |= op->getParentOp() != function;
  });
  entry->work = loops ? -1 : work.constant().value_or(-1);
  return entry;
}

std::unique_ptr<manifest::PlanT> tfaot::describePlan(ModuleOp plan, size_t firstFunction) {
  auto described = std::make_unique<manifest::PlanT>();
  for (auto [number, function] : llvm::enumerate(host::entriesOf(plan)))
    described->entries.push_back(describeEntry(function, firstFunction + number));

  // Enough to recognize a kernel in a profile, without a copy of the graph in each artifact.
  constexpr size_t kMaxNodes = 16;
  DenseMap<StringRef, SetVector<StringRef>> nodes;
  DenseMap<StringRef, StringRef> shapes;
  plan.walk([&](host::LaunchOp op) {
    shapes.try_emplace(op.getKernel(), op.getShapes().value_or(""));
    op.getLoc()->walk([&](Location where) {
      if (auto node = dyn_cast<NameLoc>(where); node && nodes[op.getKernel()].size() < kMaxNodes)
        nodes[op.getKernel()].insert(node.getName());
      return WalkResult::advance();
    });
  });
  for (prim::KernelOp kernel : kernelsOf(plan)) {
    auto &entry = described->kernels.emplace_back(std::make_unique<manifest::KernelT>());
    entry->name = kernel.getSymName();
    entry->tensors = kernel.getTensors().size();
    entry->scalars = kernel.getScalars().size();
    entry->written = kernel.getPrimitive()->getNumResults();
    entry->shapes = shapes.lookup(kernel.getSymName());
    for (StringRef node : nodes[kernel.getSymName()])
      entry->nodes.push_back(node.str());
  }
  return described;
}

void tfaot::packTrials(PackageContents &contents) {
  std::vector<std::unique_ptr<manifest::TrialT>> packed;
  for (manifest::ManifestT &trial : contents.trials) {
    // A trial shares the kernels that have no candidate.
    for (const auto &variant : trial.cpu_variants)
      for (const auto &own : contents.manifest.cpu_variants)
        if (own->target == variant->target)
          variant->workspace_bytes = std::max(variant->workspace_bytes, own->workspace_bytes);
    manifest::ManifestT whole = contents.manifest;
    whole.cpu_variants = std::move(trial.cpu_variants);
    whole.gpu_binaries = std::move(trial.gpu_binaries);
    flatbuffers::FlatBufferBuilder builder;
    manifest::FinishManifestBuffer(builder, manifest::Manifest::Pack(builder, &whole));
    auto &words = packed.emplace_back(std::make_unique<manifest::TrialT>())->manifest;
    words.resize(llvm::divideCeil(builder.GetSize(), sizeof(uint64_t)));
    std::memcpy(words.data(), builder.GetBufferPointer(), builder.GetSize());
  }
  contents.manifest.trials = std::move(packed);
}

void tfaot::describeChecks(ModuleOp plan, manifest::ManifestT &manifest) {
  // Messages are numbered in this order, so a new one has the next number.
  plan.walk([&](prim::CheckOp op) {
    if (op.getNumber() < manifest.checks.size())
      return;
    manifest.checks.push_back(op.getMessage().str());
    if (op.getDeviceLimit())
      manifest.device_limit_checks.push_back(op.getNumber());
  });
}
