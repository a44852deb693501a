// An executable that is compiled for this machine, and run on the user's inputs. So calibration
// reads files exactly as the artifact will.

#pragma once

#include "compiler/Pipeline.h"
#include "dialects/support/DType.h"

namespace tfaot {

/// A temporary folder.
class ScratchFolder {
public:
  static llvm::Expected<std::unique_ptr<ScratchFolder>> create();
  ~ScratchFolder();

  std::string pathOf(const llvm::Twine &name) const { return (folder + "/" + name).str(); }

private:
  llvm::SmallString<128> folder;
};

struct TrialOutput {
  std::string name;
  DType dtype;
  std::vector<int64_t> shape;
  std::string bytes;

  /// Only for float32.
  llvm::ArrayRef<float> floats() const;
};
using TrialOutputs = std::vector<TrialOutput>;

/// The executable's arguments for one set of inputs.
using Sample = std::vector<std::string>;

class Trial {
public:
  static llvm::Expected<Trial> compile(CompileOptions options, Probe probe,
                                       const ScratchFolder &scratch, Reporter &reporter);

  /// An error is the executable's own message.
  llvm::Expected<TrialOutputs> run(llvm::ArrayRef<std::string> arguments) const;

  const manifest::SignatureT &signature() const { return *compiled.manifest.signatures.front(); }
  llvm::ArrayRef<std::string> layers() const { return compiled.quantized.names; }

private:
  Trial(std::string path, Compiled compiled)
      : path(std::move(path)), compiled(std::move(compiled)) {}

  std::string path;
  Compiled compiled;
};

llvm::Error writeFile(llvm::StringRef path, llvm::StringRef bytes);

} // namespace tfaot
