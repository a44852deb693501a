#include "compiler/calibrate/Trial.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

using namespace llvm;
using namespace tfaot;

Expected<std::unique_ptr<ScratchFolder>> ScratchFolder::create() {
  auto scratch = std::make_unique<ScratchFolder>();
  if (std::error_code code = sys::fs::createUniqueDirectory("tfaot", scratch->folder)) {
    scratch->folder.clear();
    return createStringError("--calibrate cannot make a temporary folder: " + code.message() +
                             "; TMPDIR names another place");
  }
  return scratch;
}

ScratchFolder::~ScratchFolder() {
  if (!folder.empty())
    std::ignore = sys::fs::remove_directories(folder);
}

ArrayRef<float> TrialOutput::floats() const {
  return {reinterpret_cast<const float *>(bytes.data()), bytes.size() / sizeof(float)};
}

Error tfaot::writeFile(StringRef path, StringRef bytes) {
  return writeToOutput(path, [&](raw_ostream &stream) {
    stream << bytes;
    return Error::success();
  });
}

static Expected<std::string> takeFile(const Twine &path) {
  auto file = MemoryBuffer::getFile(path);
  if (!file)
    return createFileError(path, file.getError());
  std::ignore = sys::fs::remove(path);
  return (*file)->getBuffer().str();
}

Expected<Trial> Trial::compile(CompileOptions options, Probe probe, const ScratchFolder &scratch,
                               Reporter &reporter) {
  options.quantize.value().probe = probe;
  options.targets = cantFail(TargetList::parse("native"));
  options.packaging = {.platform = options.targets.platform};
  options.tuning = {};
  options.makesTuner = false;
  options.output = scratch.pathOf("trial" + Twine(static_cast<int>(probe)));
  options.dumpFolder.clear();
  Expected<Compiled> compiled = tfaot::compile(options, reporter);
  if (!compiled)
    return compiled.takeError();
  return Trial(options.output, std::move(*compiled));
}

Expected<TrialOutputs> Trial::run(ArrayRef<std::string> arguments) const {
  auto fileOf = [&](size_t output) { return path + "." + std::to_string(output) + ".raw"; };
  std::vector<std::string> words{path, "--device=cpu", "--seed=0", "--json"};
  append_range(words, arguments);
  for (auto [number, output] : enumerate(signature().outputs))
    append_range(words,
                 std::array<std::string, 2>{"--output", output->name + "=" + fileOf(number)});
  std::string reportFile = path + ".json";
  std::string errorFile = path + ".log";
  std::string problem;
  int status = sys::ExecuteAndWait(path, to_vector_of<StringRef>(words), std::nullopt,
                                   {StringRef(), reportFile, errorFile}, 0, 0, &problem);
  if (status < 0)
    return createStringError("cannot run '" + path + "': " + problem +
                             "; TMPDIR names another place for it");
  std::string report;
  std::string log;
  if (Error error =
          joinErrors(takeFile(reportFile).moveInto(report), takeFile(errorFile).moveInto(log)))
    return error;
  if (status != 0)
    return createStringError(StringRef(log).rsplit("error: ").second.trim());

  Expected<json::Value> parsed = json::parse(report);
  if (!parsed)
    return parsed.takeError();
  const json::Array &described = *parsed->getAsObject()->getArray("outputs");
  TrialOutputs outputs;
  for (auto [number, port] : enumerate(signature().outputs)) {
    TrialOutput &output = outputs.emplace_back(port->name, static_cast<DType>(port->type));
    for (const json::Value &size : *described[number].getAsObject()->getArray("shape"))
      output.shape.push_back(size.getAsInteger().value_or(0));
    if (Error error = takeFile(fileOf(number)).moveInto(output.bytes))
      return error;
  }
  return outputs;
}
