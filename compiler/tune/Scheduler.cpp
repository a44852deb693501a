#include "compiler/tune/Scheduler.h"

#include "targets/cpu/ChooseSchedules.h"
#include "targets/gpu/ChooseSchedules.h"
#include "targets/kernel/Kernel.h"

#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace tfaot;

/// Each costs the tuner a copy of the kernel, and the user the time to measure it.
constexpr size_t kMaxCandidates = 8;
/// Of those, for the tiles that the cost model ranks next.
constexpr size_t kMaxOtherTiles = 6;

static constexpr void (*kCpuVariations[])(CpuTarget &) = {
    [](CpuTarget &cpu) { cpu.cacheBytes *= 2; },
    [](CpuTarget &cpu) { cpu.cacheBytes /= 2; },
    [](CpuTarget &cpu) { cpu.minWinogradGain = INFINITY; },
    [](CpuTarget &cpu) { cpu.minWinogradGain = 0.8; },
    [](CpuTarget &cpu) { cpu.maxTileVectors = 2; },
    [](CpuTarget &cpu) { cpu.maxTileVectors = 3; },
    [](CpuTarget &cpu) { cpu.maxTileRows = 4; },
    [](CpuTarget &cpu) { cpu.maxTileRows = 6; },
    [](CpuTarget &cpu) { cpu.cacheBytes *= 8; },
    [](CpuTarget &cpu) { cpu.cacheBytes /= 8; },
    [](CpuTarget &cpu) { cpu.maxTileVectors = 4; },
    [](CpuTarget &cpu) { cpu.maxTileVectors = 1; },
};

static constexpr void (*kGpuVariations[])(GpuTarget &) = {
    [](GpuTarget &gpu) { gpu.computeUnits *= 4; },
    [](GpuTarget &gpu) { gpu.computeUnits = 1; },
    [](GpuTarget &gpu) { gpu.groupSize = std::min<int64_t>(gpu.groupSize, 128); },
    [](GpuTarget &gpu) { gpu.groupSize = 64; },
    [](GpuTarget &gpu) { gpu.registers = kLeanRegisters; },
};

std::string tfaot::keyOf(prim::KernelOp kernel) {
  OwningOpRef<prim::KernelOp> nameless = kernel.clone();
  nameless->setSymName("kernel");
  std::string text;
  llvm::raw_string_ostream stream(text);
  nameless->print(stream, OpPrintingFlags().printGenericOpForm().useLocalScope());
  return llvm::formatv("{0:x-16}", llvm::xxh3_64bits(text));
}

std::vector<std::string> tfaot::spell(const Schedule &schedule) {
  std::vector<std::string> configs;
  for (Attribute config : schedule)
    configs.push_back(llvm::formatv("{0}", config));
  return configs;
}

Scheduler::Scheduler(const CpuTarget &target) : targetName(target.name) {
  auto chooserFor = [](const CpuTarget &cpu) -> Chooser {
    return [cpu](ModuleOp module) { return chooseCpuSchedules(module, cpu); };
  };
  choose = chooserFor(target);
  variationsFor = [=](prim::KernelOp) {
    std::vector<Chooser> choosers;
    for (auto *vary : kCpuVariations) {
      CpuTarget varied = target;
      vary(varied);
      choosers.push_back(chooserFor(varied));
    }
    return choosers;
  };
}

Scheduler::Scheduler(const GpuTarget &target, StringRef tile)
    : targetName(target.name.str() + (target.variant.empty() ? "" : ".") + target.variant.str()) {
  auto chooserFor = [](const GpuTarget &gpu, const std::string &name) -> Chooser {
    return [gpu, name](ModuleOp module) { return chooseGpuSchedules(module, gpu, name); };
  };
  choose = chooserFor(target, tile.str());
  variationsFor = [=](prim::KernelOp kernel) {
    std::vector<Chooser> choosers;
    if (auto product = dyn_cast<prim::ContractOp>(kernel.getPrimitive());
        product && isGemm(product))
      for (const std::string &name : rankTiles(product, target))
        if (choosers.size() <= kMaxOtherTiles)
          choosers.push_back(chooserFor(target, name));
    for (auto *vary : kGpuVariations) {
      GpuTarget varied = target;
      vary(varied);
      choosers.push_back(chooserFor(varied, ""));
    }
    return choosers;
  };
}

/// Calls `visit` with each primitive that has a config.
static void forConfigured(Operation *root, function_ref<void(Operation *)> visit) {
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (prim::isPrimitive(op) && codegen::getConfig(op))
      visit(op);
  });
}

std::vector<Schedule> Scheduler::candidatesFor(prim::KernelOp kernel) const {
  auto isHeavy = [](Operation *op) {
    return isa<prim::ContractOp, prim::ReduceOp>(op) ? WalkResult::interrupt()
                                                     : WalkResult::advance();
  };
  if (!kernel.walk(isHeavy).wasInterrupted())
    return {};
  std::vector<Chooser> choosers = variationsFor(kernel);
  choosers.insert(choosers.begin(), choose);
  std::vector<Schedule> schedules;
  for (const Chooser &chooser : choosers) {
    OwningOpRef<ModuleOp> copy = cloneKernels(kernel, kernel.getContext());
    Schedule schedule;
    if (succeeded(chooser(*copy)))
      forConfigured(*copy, [&](Operation *op) { schedule.push_back(codegen::getConfig(op)); });
    if (!llvm::is_contained(schedules, schedule) && schedules.size() <= kMaxCandidates)
      schedules.push_back(schedule);
  }
  schedules.erase(schedules.begin());
  return schedules;
}

void Scheduler::apply(const Schedule &schedule, prim::KernelOp kernel) const {
  OwningOpRef<ModuleOp> copy = cloneKernels(kernel, kernel.getContext());
  // The default shows which primitives have a config.
  (void)choose(*copy);
  const Attribute *config = schedule.begin();
  forConfigured(*copy, [&](Operation *op) { codegen::setConfig(op, *config++); });
  kernel.getBody().takeBody(kernelsOf(*copy).front().getBody());
}
