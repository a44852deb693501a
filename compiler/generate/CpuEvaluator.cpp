#include "compiler/generate/CpuEvaluator.h"

#include "compiler/plan/Fusion.h"
#include "compiler/plan/Outliner.h"
#include "dialects/host/Host.h"
#include "runtime/abi/Program.h"
#include "targets/cpu/GenerateCpu.h"
#include "targets/llvm/LoadedObject.h"

#include "mlir/IR/Threading.h"

#include <deque>

using namespace mlir;
using namespace tfaot;

namespace {

struct alignas(host::kBufferAlignment) CacheLine {
  char bytes[host::kBufferAlignment];
};

class CpuEvaluator : public Evaluator {
public:
  explicit CpuEvaluator(MLIRContext *context)
      : kernels(ModuleOp::create(UnknownLoc::get(context))), outliner(*kernels) {}

  void fuse(ArrayRef<Operation *> primitives) override { inlineProducers(primitives); }
  std::vector<CompiledPrimitive> compile(ArrayRef<Operation *> primitives) override;

private:
  void loadNewKernels();
  bool launch(StringRef kernel, ArrayRef<const char *> buffers);

  OwningOpRef<ModuleOp> kernels;
  Outliner outliner;
  std::deque<LoadedObject> objects;
  llvm::StringMap<tfaot_cpu_kernel> loaded;
  std::vector<CacheLine> workspace;
};

} // namespace

std::vector<CompiledPrimitive> CpuEvaluator::compile(ArrayRef<Operation *> primitives) {
  std::vector<CompiledPrimitive> compiled;
  for (Operation *primitive : primitives) {
    KernelCall call = outliner.outline(primitive);
    auto run = [this, name = call.kernel.getSymName(), isEmpty = product(call.extents).is(0)](
                   ArrayRef<const char *> buffers) { return isEmpty || launch(name, buffers); };
    compiled.push_back({call.written, call.read, workOf(primitive).constant().value_or(0), run});
  }
  loadNewKernels();
  return compiled;
}

void CpuEvaluator::loadNewKernels() {
  std::vector<prim::KernelOp> all = kernelsOf(*kernels);
  auto pieces = cutIntoPieces(ArrayRef(all).drop_front(loaded.size()));
  std::vector<CpuCode> codes(pieces.size());
  parallelFor(kernels->getContext(), 0, pieces.size(), [&](size_t number) {
    codes[number] = generateForCpu(pieces[number], baselineCpu());
  });
  for (auto [piece, code] : llvm::zip_equal(pieces, codes)) {
    workspace.resize(std::max<size_t>(workspace.size(),
                                      llvm::divideCeil(code.workspaceBytes, sizeof(CacheLine))));
    LoadedObject &object = objects.emplace_back(code.object);
    for (prim::KernelOp kernel : piece)
      loaded[kernel.getSymName()] =
          object.function<tfaot_cpu_kernel>(cpuSymbol(kernel, baselineCpu()));
  }
}

bool CpuEvaluator::launch(StringRef kernel, ArrayRef<const char *> buffers) {
  SmallVector<int64_t> words;
  for (const char *buffer : buffers)
    words.append({reinterpret_cast<intptr_t>(buffer), /*offset=*/0});
  int32_t status = 0;
  tfaot_share whole{0, tfaot_whole_launch, nullptr};
  loaded.at(kernel)(words.data(), &status, workspace.data(), &whole);
  return status == 0;
}

std::unique_ptr<Evaluator> tfaot::createCpuEvaluator(MLIRContext *context) {
  return std::make_unique<CpuEvaluator>(context);
}
