// What the CPU's emitters rely on, for configs that were written by hand.

#include "dialects/prim/Formulas.h"
#include "targets/cpu/ChooseSchedules.h"
#include "targets/cpu/Int8Winograd.h"
#include "targets/cpu/Schedules.h"
#include "targets/kernel/SlidingWindow.h"
#include "targets/kernel/Uniformity.h"
#include "targets/kernel/Winograd.h"

using namespace mlir;
using namespace tfaot;

static ConfigProblem checkLanes(int64_t lanes) {
  return lanes <= prim::kPanelWidth ? "" : "its vectors are wider than a panel";
}

static ConfigProblem checkConfig(prim::ReduceOp op, codegen::CpuWindowAttr config) {
  return config.getUnrolledAxes() <= countUnrollableAxes(op) ? "" : kDynamicUnrolling;
}

static ConfigProblem checkConfig(prim::SerialOp op, codegen::CpuSerialAttr config) {
  if (config.getLanes() == 1)
    return "";
  size_t rank = op.getExtents().size();
  return rank > 0 &&
                 (isFormula(op) || Uniformity(op.getBody().getArgument(rank - 1)).allowsVectors())
             ? ""
             : "neighbouring points must have the same loops, and neighbouring loads and stores";
}

static ConfigProblem checkConfig(prim::MapOp op, codegen::CpuCollapsedMapAttr) {
  return stridesOfAccesses(op) ? "" : "its indices may serve only for strided reads and writes";
}

static ConfigProblem checkConfig(prim::Nest op, codegen::CpuNarrowAttr config) {
  if (isa<prim::ContractOp>(*op))
    return kOtherKindOfConfig;
  std::optional<int64_t> channels = Index::of(op.getExtents().back()).constant();
  return op.getExtents().size() > 1 && channels > 1 && channels <= prim::kPanelWidth
             ? checkLanes(config.getLanes())
             : "it needs two axes, of which the last is static and short";
}

static ConfigProblem checkConfig(prim::MapOp op, codegen::CpuTransposeAttr config) {
  if (config.getAxis() + 1 >= std::ssize(op.getExtents()))
    return "its axis must come before the last";
  return config.getBlock() >= config.getLanes() ? checkLanes(config.getLanes())
                                                : "a block must hold whole vectors";
}

static ConfigProblem checkConfig(prim::ContractOp op, codegen::CpuGemvAttr config) {
  return product(ContractionAxes(op).rowShape).is(1) ? checkLanes(config.getLanes())
                                                     : "a GEMV has one row";
}

static ConfigProblem checkConfig(prim::ContractOp op, codegen::CpuGemmAttr config) {
  if (config.getTapsPerStep() > 1 &&
      !Index::of(op.getReduction().back()).is(config.getDepthPerStep()))
    return "a step with several taps must have the whole depth";
  if (config.getFollowsLines() && ContractionAxes(op).rowAxes.size() < 2)
    return "only rows with several axes have lines to follow";
  int64_t gemvLanes = config.getGemv() ? config.getGemv().getLanes() : 1;
  return checkLanes(std::max(config.getMicrokernel().getLanes(), gemvLanes));
}

static ConfigProblem checkConfig(prim::ContractOp op, codegen::CpuInt8GemmAttr config,
                                 const CpuTarget &target) {
  int64_t lanes = config.getMicrokernel().getLanes();
  if (config.getWinograd() && !(countWinogradPairs(op) && runsInt8Winograd(op, target, lanes)))
    return "Winograd's algorithm needs three taps, whole vectors of channels, and 16-bit products";
  if (config.getUnrollsEpilogue() &&
      !(ContractionAxes(op).columns % (lanes * config.getMicrokernel().getVectors())).is(0))
    return "only whole strips of columns can unroll their epilogue";
  return lanes > 1 ? checkLanes(lanes) : "dot products need vectors";
}

static ConfigProblem checkConfig(prim::ContractOp op, codegen::CpuWinogradAttr config) {
  std::optional<SlidingWindow> window = SlidingWindow::find(op);
  if (!window ||
      (product(window->planes) * window->channels * window->contraction.columns).constant() <= 0)
    return "this is no convolution with static weights that allows Winograd's algorithm";
  if (!Winograd::exists(config.getHeight(), window->axes[0].taps) ||
      !Winograd::exists(config.getWidth(), window->axes[1].taps))
    return "there is no algorithm with that many points for this window";
  codegen::MicrokernelAttr microkernel = config.getMicrokernel();
  if (config.getTilesPerBlock() % microkernel.getRows() != 0 ||
      config.getChannelsPerStep() % microkernel.getLanes() != 0)
    return "a block and a step must be multiples of the microkernel's rows and lanes";
  return checkLanes(microkernel.getLanes());
}

template <typename Op, typename... Arguments>
static ConfigProblem checkAs(Operation *primitive, const Arguments &...arguments) {
  auto op = dyn_cast<Op>(primitive);
  return op ? checkConfig(op, arguments...) : kOtherKindOfConfig;
}

ConfigProblem tfaot::checkCpuConfig(Operation *primitive, Attribute config,
                                    const CpuTarget &target) {
  using namespace codegen;
  auto require = [](bool isRightKind) {
    return isRightKind ? ConfigProblem() : kOtherKindOfConfig;
  };
  if (auto op = dyn_cast<prim::ContractOp>(primitive);
      op && op.getQuads() != isa<CpuInt8GemmAttr>(config))
    return kOtherKindOfConfig;
  return llvm::TypeSwitch<Attribute, ConfigProblem>(config)
      .Case([&](CpuMapAttr) { return require(isa<prim::MapOp>(primitive)); })
      .Case([&](CpuNarrowAttr typed) { return checkAs<prim::Nest>(primitive, typed); })
      .Case<CpuCollapsedMapAttr, CpuTransposeAttr>(
          [&](auto typed) { return checkAs<prim::MapOp>(primitive, typed); })
      .Case([&](CpuRowReductionAttr) { return require(isa<prim::ReduceOp>(primitive)); })
      .Case([&](CpuWindowAttr typed) { return checkAs<prim::ReduceOp>(primitive, typed); })
      .Case([&](CpuSerialAttr typed) { return checkAs<prim::SerialOp>(primitive, typed); })
      .Case([&](CpuInt8GemmAttr typed) {
        return checkAs<prim::ContractOp>(primitive, typed, target);
      })
      .Case<CpuGemmAttr, CpuGemvAttr, CpuWinogradAttr>(
          [&](auto typed) { return checkAs<prim::ContractOp>(primitive, typed); })
      .Default(kOtherKindOfConfig);
}
