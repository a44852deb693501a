// Folds constants by running their primitives: they are compiled like any kernel, for the baseline
// CPU so that the result is the same on every machine. No op has a second implementation.

#include "compiler/transforms/FoldConstants.h"

#include "compiler/plan/Fusion.h"
#include "compiler/plan/Outliner.h"
#include "compiler/transforms/ConstantAnalysis.h"
#include "compiler/transforms/Passes.h"
#include "dialects/host/Host.h"
#include "dialects/prim/DeadOps.h"
#include "dialects/prim/Fork.h"
#include "dialects/support/Elements.h"
#include "dialects/support/SimplePass.h"
#include "runtime/abi/Program.h"
#include "targets/cpu/GenerateCpu.h"
#include "targets/llvm/LoadedObject.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace tfaot;

/// A result may outgrow its sources by this much. Beyond it, as with a large Fill or Tile, running
/// the primitive costs less than storing it.
constexpr int64_t kMaxGrowth = 2 * prim::kPanelWidth;
constexpr int64_t kAlwaysStoredElements = 16384;
/// What a whole model may spend, beyond which its primitives are left to run time. The work is
/// seconds of a baseline core, and does not count the little that any weight may need.
constexpr int64_t kMaxWork = int64_t{1} << 34;
constexpr int64_t kFreeWorkPerElement = 256;
/// The constants may grow by this factor, as bytes do when they become floats, and by this much
/// more.
constexpr int64_t kMaxWidening = 4;
constexpr int64_t kMaxAddedBytes = int64_t{1} << 28;

static int64_t sizeOf(Value tensor) { return product(shapeOf(tensor)).constant().value_or(0); }

/// Its operands, and what its regions capture.
static SetVector<Value> usedBy(Operation *op) {
  SetVector<Value> used(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), used);
  return used;
}

static bool isWorthFolding(Operation *primitive) {
  Index sources;
  for (Value value : usedBy(primitive))
    if (isa<RankedTensorType>(value.getType()))
      sources += sizeOf(value);
  int64_t size = sizeOf(primitive->getResult(0));
  return size <= kAlwaysStoredElements || size / kMaxGrowth <= sources.constant();
}

namespace {

struct alignas(host::kBufferAlignment) CacheLine {
  char bytes[host::kBufferAlignment];
};

class Folder {
public:
  Folder(ModuleOp module, bool keepsSources)
      : keepsSources(keepsSources), kernels(ModuleOp::create(module.getLoc())), outliner(*kernels) {
    module.walk([&](arith::ConstantOp op) {
      if (auto elements = dyn_cast<ElementsAttr>(op.getValue())) {
        countUses(op);
        bytesLeft += kMaxWidening * static_cast<int64_t>(storedBytes(elements).size());
      }
    });
  }

  void add(Operation *primitive) { jobs.emplace_back(primitive, outliner.outline(primitive)); }
  void run();
  void replaceResults();
  ElementsAttr elementsOf(Value tensor) const;
  /// Every blob that was made.
  SetVector<ElementsAttr> made;

private:
  bool isReady(Value tensor) const;
  bool canAfford(Operation *primitive, const KernelCall &call);
  void fill(MutableArrayRef<char> bytes, Value initial) const;
  void evaluate(Operation *primitive, const KernelCall &call, tfaot_cpu_kernel kernel);
  void countUses(Value tensor);
  void releaseSources(Operation *primitive);

  bool keepsSources;
  OwningOpRef<ModuleOp> kernels;
  Outliner outliner;
  std::vector<std::pair<Operation *, KernelCall>> jobs;
  llvm::MapVector<Value, ElementsAttr> results;
  DenseMap<ElementsAttr, size_t> usesLeft;
  int64_t workLeft = kMaxWork, bytesLeft = kMaxAddedBytes;
  std::vector<CacheLine> workspace;
};

} // namespace

ElementsAttr Folder::elementsOf(Value tensor) const {
  tensor = prim::withoutReshapes(tensor);
  ElementsAttr elements = results.lookup(tensor);
  matchPattern(tensor, m_Constant(&elements));
  return elements;
}

/// Not so if it comes from a primitive that was not worth folding, or whose check failed.
bool Folder::isReady(Value tensor) const {
  return elementsOf(tensor) || prim::withoutReshapes(tensor).getDefiningOp<prim::EmptyOp>();
}

/// If so, it takes the cost off what is left.
bool Folder::canAfford(Operation *primitive, const KernelCall &call) {
  auto bytesOf = [](Value tensor) {
    return sizeOf(tensor) * bytesPerElement(getElementTypeOrSelf(tensor));
  };
  int64_t bytes = llvm::sum_of(llvm::map_range(primitive->getResults(), bytesOf));
  int64_t elements = sizeOf(primitive->getResult(0));
  // A source of equal elements is spelled out while the kernel runs.
  int64_t spelledOut = 0;
  for (Value source : call.read) {
    elements += sizeOf(source);
    spelledOut +=
        isa_and_present<DenseResourceElementsAttr>(elementsOf(source)) ? 0 : bytesOf(source);
  }
  if (bytes + spelledOut > bytesLeft)
    return false;
  int64_t work = workOf(primitive).constant().value_or(0) - kFreeWorkPerElement * elements;
  if (work > workLeft)
    return false;
  workLeft -= std::max<int64_t>(work, 0);
  bytesLeft -= bytes;
  return true;
}

/// Copies the elements of `initial`, or clears the bytes if it has none.
void Folder::fill(MutableArrayRef<char> bytes, Value initial) const {
  ElementsAttr elements = initial ? elementsOf(initial) : ElementsAttr();
  ArrayRef<char> stored = elements ? storedBytes(elements) : ArrayRef<char>();
  if (stored.empty())
    return llvm::fill(bytes, 0);
  for (size_t at = 0; at < bytes.size(); at += stored.size())
    llvm::copy(stored, bytes.begin() + at);
}

void Folder::evaluate(Operation *primitive, const KernelCall &call, tfaot_cpu_kernel kernel) {
  auto ready = [&](Value tensor) { return !tensor || isReady(tensor); };
  if (!llvm::all_of(llvm::concat<const Value>(call.written, call.read), ready) ||
      !canAfford(primitive, call))
    return;
  SmallVector<int64_t> words(2 * call.written.size());
  std::vector<std::vector<char>> copies;
  for (Value source : call.read) {
    ElementsAttr elements = elementsOf(source);
    bool isBlob = isa_and_present<DenseResourceElementsAttr>(elements);
    if (!isBlob)
      fill(copies.emplace_back(sizeOf(source) * bytesPerElement(getElementTypeOrSelf(source))),
           source);
    const char *bytes = isBlob ? storedBytes(elements).data() : copies.back().data();
    words.append({reinterpret_cast<intptr_t>(bytes), 0});
  }

  // The kernel writes straight into the new constants, so it runs while all of them are open.
  int32_t status = 0;
  std::function<void(size_t)> open = [&](size_t number) {
    if (number == call.written.size()) {
      tfaot_share whole{0, tfaot_whole_launch, nullptr};
      if (!product(call.extents).is(0))
        kernel(words.data(), &status, workspace.data(), &whole);
      return;
    }
    Value result = primitive->getResult(number);
    RankedTensorType type = tensorType(shapeOf(result), getElementTypeOrSelf(result));
    ElementsAttr elements = makeElements(type, [&](MutableArrayRef<char> bytes) {
      fill(bytes, call.written[number]);
      words[2 * number] = reinterpret_cast<intptr_t>(bytes.data());
      open(number + 1);
    });
    made.insert(elements);
    if (status == 0)
      results[result] = elements;
  };
  open(0);
  if (status != 0 || keepsSources)
    return;
  for (Value result : primitive->getResults())
    countUses(result);
  releaseSources(primitive);
}

void Folder::countUses(Value tensor) {
  usesLeft[elementsOf(tensor)] += prim::usesThroughReshapes(tensor).size();
}

/// Frees what only folded primitives use, so that the weights are never all there twice.
void Folder::releaseSources(Operation *primitive) {
  primitive->walk([&](Operation *op) {
    for (Value operand : op->getOperands())
      if (ElementsAttr elements = elementsOf(operand); elements && --usesLeft[elements] == 0) {
        bytesLeft += static_cast<int64_t>(storedBytes(elements).size());
        releaseElements(elements);
      }
  });
}

void Folder::replaceResults() {
  for (auto [tensor, elements] : results) {
    BuildScope scope(tensor.getDefiningOp());
    Value constant = constantTensor(elements, Tensor(tensor).dtype()).value();
    if (constant.getType() != tensor.getType())
      constant = create<prim::ReshapeOp>(tensor.getType(), constant, valuesOf(shapeOf(tensor)));
    tensor.replaceAllUsesWith(constant);
  }
}

void Folder::run() {
  if (jobs.empty())
    return;
  CpuCode generated = generateForCpu(Kernel::allIn(*kernels), baselineCpu());
  workspace.resize(llvm::divideCeil(generated.workspaceBytes, sizeof(CacheLine)));
  LoadedObject code(generated.object);
  for (const auto &[primitive, call] : jobs)
    evaluate(primitive, call,
             code.function<tfaot_cpu_kernel>(cpuSymbol(call.kernel, baselineCpu())));
}

static SetVector<ElementsAttr> constantsIn(ModuleOp module) {
  SetVector<ElementsAttr> found;
  module.walk([&](arith::ConstantOp op) {
    if (auto elements = dyn_cast<ElementsAttr>(op.getValue()))
      found.insert(elements);
  });
  return found;
}

/// A fill reads nothing, so it needs no kernel of its own unless a constant is written into it.
static bool isBareFill(Operation *op) {
  auto map = dyn_cast<prim::MapOp>(op);
  auto isRead = [](OpOperand *use) { return isa<prim::ReadOp>(use->getOwner()); };
  return map && !map.getDest() &&
         matchPattern(prim::yieldOf(map.getEpilogue()).getValues()[0], m_Constant()) &&
         llvm::all_of(prim::usesThroughReshapes(map), isRead);
}

/// They will run on this CPU.
static void resolveConstantForks(ModuleOp module) {
  SmallVector<scf::IfOp> forks = prim::forksIn(module);
  if (forks.empty())
    return;
  ConstantAnalysis constants(module);
  for (scf::IfOp fork : forks)
    if (constants.isConstant(fork.getResult(0)))
      prim::resolveFork(fork, /*isWide=*/false);
}

static LogicalResult foldConstants(ModuleOp module) {
  SetVector<ElementsAttr> blobs = constantsIn(module);
  resolveConstantForks(module);
  auto constantPrimitives = [&] {
    ConstantAnalysis constants(module);
    SmallVector<Operation *> found;
    module.walk([&](Operation *op) {
      if (prim::isPrimitive(op) && constants.isConstant(op->getResult(0)))
        found.push_back(op);
    });
    return found;
  };
  // Fusing first leaves fewer kernels to compile and fewer copies of the weights.
  inlineProducers(constantPrimitives());
  eraseDeadOps(module);

  Folder folder(module, /*keepsSources=*/false);
  for (Operation *primitive : constantPrimitives())
    if (isWorthFolding(primitive) && !isBareFill(primitive))
      folder.add(primitive);
  folder.run();
  folder.replaceResults();
  eraseDeadOps(module);

  blobs.set_union(folder.made);
  blobs.set_subtract(constantsIn(module));
  llvm::for_each(blobs, releaseElements);
  return success();
}

SmallVector<bool> tfaot::evaluateConditions(ModuleOp module, ArrayRef<Value> conditions) {
  SetVector<Operation *> needed;
  for (Value condition : conditions)
    needed.insert(condition.getDefiningOp());
  for (size_t next = 0; next < needed.size(); ++next)
    for (Value value : usedBy(needed[next]))
      needed.insert(value.getDefiningOp());

  Folder folder(module, /*keepsSources=*/true);
  module.walk([&](Operation *op) {
    if (needed.contains(op) && prim::isPrimitive(op) && isWorthFolding(op))
      folder.add(op);
  });
  folder.run();
  SmallVector<bool> answers = llvm::map_to_vector(conditions, [&](Value condition) {
    ElementsAttr elements = folder.elementsOf(condition);
    return elements && storedBytes(elements).front() != 0;
  });
  llvm::for_each(folder.made, releaseElements);
  return answers;
}

std::unique_ptr<Pass> tfaot::createFoldConstants() {
  return modulePass<foldConstants>("fold-constants", "Run the primitives that need no input");
}
