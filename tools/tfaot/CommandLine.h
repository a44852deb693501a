#pragma once

#include "compiler/frontends/Frontend.h"
#include "compiler/media/DescribeMedia.h"
#include "compiler/package/Package.h"
#include "compiler/quantize/Quantize.h"

namespace tfaot {

struct CommandLine {
  enum class Command : uint8_t { Compile, Tune, Inspect, Extract, Targets, Ops, Help, Version };

  /// An error is wrong usage.
  static llvm::Expected<CommandLine> parse(llvm::ArrayRef<const char *> words);
  static llvm::StringRef usage();

  Command command = Command::Compile;
  std::string file, output, targets = "x86-64", ptxas, gpuTile, dumpFolder, calibration;
  std::optional<QuantizeMode> quantize;
  std::vector<std::string> keptFloat, tuningFiles;
  ImportOptions import;
  MediaOptions media;
  /// Its architecture is not known yet, nor perhaps its prefix.
  Packaging packaging;
  bool json = false, avoidsWinograd = false, deflates = true;
};

} // namespace tfaot
