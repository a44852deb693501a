#pragma once

#include "compiler/frontends/Frontend.h"
#include "compiler/generate/Generate.h"
#include "compiler/media/DescribeMedia.h"
#include "compiler/quantize/Quantize.h"

#include "mlir/Pass/PassManager.h"

namespace tfaot {

/// All that a stage depends on beside the module.
struct StageOptions {
  TargetList targets;
  bool avoidsWinograd = false;
  /// Those of the plans that were made before.
  std::vector<std::string> checkMessages;
  /// Both are null unless the model is to be quantized.
  const QuantizeOptions *quantize = nullptr;
  QuantizedLayers *quantized = nullptr;
};

/// A named run of passes, after which the IR is verified and can be dumped and replayed.
struct Stage {
  llvm::StringRef name, summary;
  void (*addPasses)(mlir::OpPassManager &, const StageOptions &);
};

extern const Stage kLower, kSimplify, kPlanCpu, kPlanGpu;

/// Runs a stage. An error is a sentence for the user.
llvm::Error runStage(const Stage &stage, mlir::ModuleOp module, const StageOptions &options = {});

struct CompileOptions {
  std::string model, output;
  ImportOptions import;
  MediaOptions media;
  TargetList targets;
  Packaging packaging;
  /// Each may be empty.
  std::string ptxas, gpuTile, dumpFolder;
  /// The compiler's name and version, for the manifest.
  std::string compiler;
  /// No convolution uses Winograd's algorithm.
  bool avoidsWinograd = false;
  std::optional<QuantizeOptions> quantize;
  Tuning tuning;
  /// The artifact is the program that measures schedules.
  bool makesTuner = false;
  bool deflates = true;
};

struct Compiled {
  manifest::ManifestT manifest;
  QuantizedLayers quantized;
};

/// Compiles a model into an artifact.
llvm::Expected<Compiled> compile(const CompileOptions &options, Reporter &reporter);

} // namespace tfaot
