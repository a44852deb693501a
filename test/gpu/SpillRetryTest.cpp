#include "dialects/Dialects.h"
#include "targets/TargetList.h"
#include "targets/gpu/GenerateGpu.h"
#include "targets/gpu/WorkGroup.h"

#include "mlir/Parser/Parser.h"

#include <gmock/gmock.h>

using namespace tfaot;

/// A large map, for which a work-item takes a vec4 unless registers are scarce.
static std::string fillKernel(const std::string &name) {
  return "prim.kernel @" + name + R"((%out: tensor<?xf32>, %x: f32) {
    %size = arith.constant 1048576 : index
    %0 = prim.map [%size] into %out : tensor<?xf32> -> tensor<?xf32> {
    ^bb0(%i: index):
      prim.yield %x : f32 at [%i]
    }
    prim.yield %0 : tensor<?xf32>
  })";
}

/// A back end for which the kernel @greedy spills unless each work-item takes one element.
static CodeImages spillIfVectorized(const BackendInput &input) {
  mlir::ModuleOp scheduled = input.scheduled;
  Launch launch = Launch::of(scheduled.lookupSymbol<mlir::func::FuncOp>("greedy"));
  if (launch.tile[2] == launch.groupSize)
    return std::vector<CodeImage>{{manifest::BinaryFormat::Hsaco}};
  input.spilling.insert("greedy");
  return llvm::createStringError("it spills");
}

static llvm::Expected<GpuCode> generateWithSpills(const GpuTools &tools) {
  std::unique_ptr<mlir::MLIRContext> context = makeContext();
  auto module = mlir::parseSourceString<mlir::ModuleOp>(fillKernel("greedy") + fillKernel("modest"),
                                                        context.get());
  TargetList targets = llvm::cantFail(TargetList::parse("gfx803"));
  return generateForGpu(*module, *targets.gpus.front(), spillIfVectorized, tools);
}

TEST(SpillRetry, OnlyTheKernelThatSpillsGetsALeanSchedule) {
  GpuCode code = llvm::cantFail(generateWithSpills({}));
  const auto &launches = code.front().launches;
  EXPECT_EQ(launches[0]->tile[2], 256U);
  EXPECT_EQ(launches[1]->tile[2], 1024U);
}

TEST(SpillRetry, ANamedTileIsNotReplaced) {
  EXPECT_THAT(llvm::toString(generateWithSpills({.tile = "64x64-4x4-256"}).takeError()),
              testing::HasSubstr("choose another --gpu-tile"));
}
