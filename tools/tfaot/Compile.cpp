#include "compiler/Frontends.h"
#include "compiler/Pipeline.h"
#include "compiler/calibrate/Calibrate.h"
#include "compiler/package/Artifact.h"
#include "compiler/package/Header.h"
#include "compiler/package/OutputFiles.h"
#include "tools/tfaot/Commands.h"
#include "tools/tfaot/Version.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

#include <chrono>
#include <mutex>

using namespace llvm;
using namespace tfaot;

namespace {

/// Progress is one line that rewrites itself, and only on a terminal.
class Terminal : public Reporter {
public:
  ~Terminal() override { show(""); }
  void progress(const Twine &activity) override { show("tfaot: " + activity); }
  void note(const Twine &sentence) override {
    show("");
    errs() << "note: " << sentence << "\n";
  }

private:
  void show(const Twine &text) {
    std::scoped_lock lock(mutex);
    if (errs().is_displayed())
      errs() << ("\r\x1b[K" + text).str();
  }

  std::mutex mutex;
};

} // namespace

static StringRef extensionOf(const Packaging &packaging) {
  bool isWindows = packaging.platform.os == Os::Windows;
  if (packaging.kind == ArtifactKind::Executable)
    return isWindows ? ".exe" : "";
  return packaging.kind == ArtifactKind::StaticLibrary ? ".a" : isWindows ? ".dll" : ".so";
}

/// The library has libtensorflow's name, and must not replace the real one unasked.
static Expected<std::string> chooseLibTensorFlowPath(const CommandLine &line) {
  SmallString<128> path(line.output);
  bool isWindows = line.packaging.platform.os == Os::Windows;
  sys::path::append(path, isWindows ? "tensorflow.dll" : "libtensorflow.so");
  if (sys::fs::exists(path) && !isArtifact(path))
    return cannotWrite(path, "it is there already, and tfaot did not write it");
  return std::string(path);
}

static Expected<std::string> chooseOutput(const CommandLine &line, const Frontend &frontend) {
  if (line.packaging.kind == ArtifactKind::LibTensorFlow &&
      (line.output.empty() || sys::fs::is_directory(line.output)))
    return chooseLibTensorFlowPath(line);
  auto isModel = [&](StringRef path) {
    return frontend.belongsToModel(path, line.file, line.import);
  };
  if (line.output.empty()) {
    SmallString<128> model(line.file);
    std::ignore = sys::fs::make_absolute(model);
    sys::path::remove_dots(model, /*remove_dot_dot=*/true);
    StringRef suffix = line.command == CommandLine::Command::Tune ? "-tuner" : "";
    std::string path = (sys::path::stem(model) + suffix + extensionOf(line.packaging)).str();
    return path.empty() || sys::fs::is_directory(path) || isModel(path) ? path + ".run" : path;
  }
  // Found out now, rather than after all the work.
  StringRef folder = sys::path::parent_path(line.output);
  if (!folder.empty() && !sys::fs::is_directory(folder))
    return createStringError("cannot write '" + line.output + "': there is no folder '" + folder +
                             "'");
  if (sys::fs::is_directory(line.output))
    return createStringError("cannot write '" + line.output + "': it is a folder");
  return line.output;
}

/// The one that set-up put beside tfaot comes before the machine's, which may be too new for the
/// user's driver.
static Expected<std::string> findPtxas(const CommandLine &line, StringRef self) {
  if (line.ptxas == "none")
    return "";
  if (!line.ptxas.empty()) {
    if (!sys::fs::can_execute(line.ptxas))
      return createStringError("--ptxas: '" + line.ptxas + "' is not a program");
    return line.ptxas;
  }
  SmallVector<std::string> candidates{(sys::path::parent_path(self) + "/../libexec/ptxas").str()};
  if (ErrorOr<std::string> onPath = sys::findProgramByName("ptxas"))
    candidates.push_back(*onPath);
  if (std::optional<std::string> home = sys::Process::GetEnv("CUDA_HOME"))
    candidates.push_back(*home + "/bin/ptxas");
  for (const std::string &path : candidates)
    if (sys::fs::can_execute(path))
      return path;
  return "";
}

static Error choosePackaging(const CommandLine &line, const Frontend &frontend,
                             CompileOptions &options) {
  Packaging &packaging = options.packaging = line.packaging;
  packaging.platform = options.targets.platform;
  if (packaging.prefix.empty())
    packaging.prefix = defaultPrefix(options.output);
  if (!packaging.usesLibc && !options.targets.gpus.empty())
    return createStringError(
        "--no-libc is for CPUs alone, since a GPU's driver needs the C library");
  // The other files that come with a library replace only what tfaot wrote.
  bool hasImports = packaging.hasHeader() && packaging.platform.os == Os::Windows;
  for (const std::string &path :
       {options.output, hasImports ? companionPath(options.output, "lib") : ""})
    if (frontend.belongsToModel(path, line.file, line.import))
      return cannotWrite(path, "it is the model itself, or a part of it");
  return checkPackaging(packaging, options.output);
}

static void summarize(const CompileOptions &options, const manifest::ManifestT &made,
                      double seconds) {
  uint64_t size = 0;
  if (sys::fs::file_size(options.output, size))
    size = 0;
  uint64_t weights =
      made.weights.empty() ? 0 : made.weights.back().offset() + made.weights.back().size();
  size_t kernels = (made.cpu_plan ? made.cpu_plan : made.gpu_plan)->kernels.size();
  errs() << formatv("made {0} for {1}: {2}, with {3} of weights and {4} kernel{5}, in {6:F1} s\n",
                    options.output, join(made.targets, ", "), describeBytes(size),
                    describeBytes(weights), kernels, kernels == 1 ? "" : "s", seconds);
}

static std::string describeQuantization(const QuantizedLayers &layers) {
  size_t count = layers.names.size();
  if (count == 0)
    return "--quantize changed nothing, since it found no layer that it can quantize";
  std::string text = formatv("quantized the weights of {0} layer{1}", count, count == 1 ? "" : "s");
  if (layers.withInt8Inputs > 0)
    text += formatv(", and the inputs of {0}", layers.withInt8Inputs);
  if (!layers.withoutRange.empty())
    text += formatv("; the inputs of {0} stay float32, since they were all 0 or not finite, first "
                    "that of '{1}'",
                    layers.withoutRange.size(), layers.withoutRange.front());
  return text;
}

static Expected<Compiled> compileOnTerminal(const CommandLine &line, CompileOptions &options) {
  Terminal terminal;
  if (!line.calibration.empty()) {
    if (Error error = calibrate(line.calibration, options, terminal))
      return error;
  } else if (line.packaging.kind != ArtifactKind::Executable &&
             (line.media.pixels.isGiven() || line.media.sampleRate)) {
    terminal.note("the options for images and audio apply to the files that an executable "
                  "reads; a library passes its caller's numbers to the model unchanged");
  }
  Expected<Compiled> made = compile(options, terminal);
  if (made && options.quantize)
    terminal.note(describeQuantization(made->quantized));
  return made;
}

Error tfaot::runCompile(const CommandLine &line, StringRef self) {
  auto start = std::chrono::steady_clock::now();
  CompileOptions options{.model = line.file,
                         .import = line.import,
                         .media = line.media,
                         .gpuTile = line.gpuTile,
                         .dumpFolder = line.dumpFolder,
                         .compiler = "tfaot " TFAOT_VERSION,
                         .avoidsWinograd = line.avoidsWinograd,
                         .makesTuner = line.command == CommandLine::Command::Tune,
                         .deflates = line.deflates};
  for (const std::string &file : line.tuningFiles)
    if (Error error = options.tuning.read(file))
      return error;
  if (Error error =
          TargetList::parse(line.targets, line.packaging.platform.os).moveInto(options.targets))
    return error;
  Expected<const Frontend &> frontend = findFrontend(line.file);
  if (!frontend)
    return frontend.takeError();
  if (Error error = chooseOutput(line, *frontend).moveInto(options.output))
    return error;
  if (Error error = choosePackaging(line, *frontend, options))
    return error;
  if (Error error = findPtxas(line, self).moveInto(options.ptxas))
    return error;

  if (line.quantize)
    options.quantize = {*line.quantize, line.keptFloat};

  Expected<Compiled> made = compileOnTerminal(line, options);
  if (!made)
    return made.takeError();
  summarize(options, made->manifest,
            std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  return Error::success();
}
