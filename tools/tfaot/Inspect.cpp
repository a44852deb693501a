// What a model needs, or what an artifact carries. The report is built as JSON, and the text is
// printed from that, so the two cannot differ.

#include "compiler/Frontends.h"
#include "compiler/Pipeline.h"
#include "compiler/generate/Describe.h"
#include "compiler/lowering/LowerGraph.h"
#include "compiler/package/Artifact.h"
#include "dialects/Dialects.h"
#include "dialects/graph/Graph.h"
#include "tools/tfaot/Commands.h"

#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace tfaot;

std::string tfaot::describeBytes(uint64_t bytes) {
  auto size = static_cast<double>(bytes);
  return size < 1e6 ? formatv("{0:F1} kB", size / 1e3) : formatv("{0:F1} MB", size / 1e6);
}

/// Names in a model need not be UTF-8.
static json::Value text(StringRef name) {
  return json::isUTF8(name) ? name.str() : json::fixUTF8(name);
}

static json::Value describeTensor(StringRef name, DType dtype,
                                  std::optional<ArrayRef<int64_t>> shape) {
  return json::Object{{"name", text(name)},
                      {"type", stringifyDType(dtype)},
                      {"shape", shape ? json::Value(json::Array(*shape)) : nullptr}};
}

static json::Array describeAll(ArrayRef<std::unique_ptr<manifest::TensorT>> tensors) {
  return json::Array(map_range(tensors, [](const auto &tensor) {
    return describeTensor(tensor->name, static_cast<DType>(tensor->type), tensor->shape);
  }));
}

static json::Array describeVariables(const manifest::ManifestT &manifest) {
  return manifest.state ? describeAll(manifest.state->variables) : json::Array();
}

static json::Array describeAll(const manifest::ManifestT &manifest) {
  return json::Array(map_range(manifest.signatures, [&](const auto &signature) {
    return json::Value(json::Object{{"name", text(signature->name)},
                                    {"inputs", describeAll(signature->inputs)},
                                    {"outputs", describeAll(signature->outputs)}});
  }));
}

/// Before lowering, nothing is known of an output but its name.
static json::Array describeAll(mlir::ModuleOp imported) {
  json::Array signatures;
  for (auto signature : imported.getOps<graph::SignatureOp>()) {
    json::Array inputs;
    json::Array outputs;
    for (auto input : signature.getOps<graph::InputOp>())
      inputs.push_back(describeTensor(input.getName(), input.getDtype(), input.getShape()));
    for (StringRef name : signature.getOutputNames().getAsValueRange<mlir::StringAttr>())
      outputs.push_back(json::Object{{"name", text(name)}, {"type", nullptr}, {"shape", nullptr}});
    signatures.push_back(json::Object{{"name", text(signature.getSymName())},
                                      {"inputs", std::move(inputs)},
                                      {"outputs", std::move(outputs)}});
  }
  return signatures;
}

static Expected<json::Object> inspectModel(const CommandLine &line) {
  Expected<const Frontend &> frontend = findFrontend(line.file);
  if (!frontend)
    return frontend.takeError();
  std::unique_ptr<mlir::MLIRContext> context = makeContext();
  mlir::OwningOpRef<mlir::ModuleOp> module;
  if (Error error = frontend->importModel(line.file, line.import, *context).moveInto(module))
    return error;
  json::Array unsupported;
  for (const UnsupportedOp &op : findUnsupportedOps(*module))
    unsupported.push_back(
        json::Object{{"op", text(op.kind)}, {"count", op.count}, {"node", text(op.exampleNode)}});
  json::Object report{{"signatures", describeAll(*module)}};

  if (Error error = runStage(kLower, *module)) {
    std::string reason = toString(std::move(error));
    if (unsupported.empty())
      report["refusal"] = text(reason);
  } else {
    PackageContents contents;
    describeSignatures(*module, contents.manifest);
    describeState(*module, contents);
    report["signatures"] = describeAll(contents.manifest);
    report["state"] = describeVariables(contents.manifest);
    // They stand in branches that are never taken.
    unsupported.clear();
  }
  report["unsupported_ops"] = std::move(unsupported);
  return report;
}

/// Signatures run one at a time, so they share the segments.
static uint64_t arenaBytes(const manifest::PlanT &plan) {
  std::vector<uint64_t> segments;
  for (const auto &entry : plan.entries) {
    segments.resize(std::max(segments.size(), entry->arena.size()));
    for (auto [largest, bytes] : zip(segments, entry->arena))
      largest = std::max(largest, bytes);
  }
  return sum_of(segments);
}

/// For each of a tuner's trials, its candidates as a tuning file would have them.
static json::Array describeTrials(const manifest::ManifestT &tuner) {
  json::Array trials;
  for (const manifest::ManifestT &trial : unpackTrials(tuner)) {
    json::Array schedules;
    auto add = [&](const auto &codes) {
      for (const auto &code : codes)
        for (const auto &candidate : code->candidates)
          schedules.push_back(
              json::Object{{"target", text(candidate->target)},
                           {"key", text(candidate->key)},
                           {"configs", json::Array(map_range(candidate->configs, text))}});
    };
    add(trial.cpu_variants);
    add(trial.gpu_binaries);
    trials.push_back(std::move(schedules));
  }
  return trials;
}

static Expected<json::Object> inspectArtifact(const CommandLine &line) {
  Expected<manifest::ManifestT> manifest = readManifest(line.file);
  if (!manifest)
    return manifest.takeError();
  json::Array binaries;
  for (const auto &variant : manifest->cpu_variants)
    binaries.push_back(json::Object{{"target", text(variant->target)}});
  for (const auto &binary : manifest->gpu_binaries)
    binaries.push_back(json::Object{
        {"target", text(binary->target)},
        {"file", text(binaryFileName(*binary))},
        {"bytes", binary->inflated_bytes ? binary->inflated_bytes : binary->code.size()}});
  uint64_t weights = 0;
  for (const manifest::Segment &segment : manifest->weights)
    weights += segment.size();
  json::Object report{
      {"model", text(manifest->model)},
      {"compiler", text(manifest->compiler)},
      {"platform", text(manifest->platform.empty() ? Platform().name() : manifest->platform)},
      {"format_version", static_cast<uint32_t>(manifest->version)},
      {"signatures", describeAll(*manifest)},
      {"state", describeVariables(*manifest)},
      {"weight_bytes", weights},
      {"gpu_arena_bytes", manifest->gpu_plan ? arenaBytes(*manifest->gpu_plan) : 0},
      {"binaries", std::move(binaries)}};
  if (manifest->is_tuner)
    report["trials"] = describeTrials(*manifest);
  return report;
}

static void forEachIn(const json::Object &object, StringRef key,
                      function_ref<void(const json::Object &)> print) {
  if (const json::Array *list = object.getArray(key))
    for (const json::Value &item : *list)
      print(*item.getAsObject());
}

static StringRef stringIn(const json::Object &object, StringRef key) {
  return object.getString(key).value_or("");
}

static void printTensor(StringRef role, const json::Object &tensor) {
  outs() << formatv("  {0,-7}{1}  {2}", role, stringIn(tensor, "name"), stringIn(tensor, "type"));
  if (const json::Array *shape = tensor.getArray("shape")) {
    auto size = [](const json::Value &dim) {
      int64_t number = dim.getAsInteger().value_or(-1);
      return number < 0 ? "?" : std::to_string(number);
    };
    outs() << " " << (shape->empty() ? "scalar" : join(map_range(*shape, size), "x"));
  }
  outs() << "\n";
}

static void print(const json::Object &report) {
  auto bytes = [](const json::Object &object, StringRef key) {
    return describeBytes(object.getInteger(key).value_or(0));
  };
  if (report.get("model"))
    outs() << formatv("{0}, compiled by {1} for {2}, with {3} of weights\n",
                      stringIn(report, "model"), stringIn(report, "compiler"),
                      stringIn(report, "platform"), bytes(report, "weight_bytes"));
  forEachIn(report, "signatures", [](const json::Object &signature) {
    outs() << "signature " << stringIn(signature, "name") << "\n";
    forEachIn(signature, "inputs", [](const auto &tensor) { printTensor("input", tensor); });
    forEachIn(signature, "outputs", [](const auto &tensor) { printTensor("output", tensor); });
  });
  if (const json::Array *state = report.getArray("state"); state && !state->empty())
    outs() << "calls change\n";
  forEachIn(report, "state", [](const auto &tensor) { printTensor("state", tensor); });
  forEachIn(report, "binaries", [&](const json::Object &binary) {
    outs() << "carries " << stringIn(binary, "target");
    if (binary.get("file"))
      outs() << formatv(": {0}, {1}", stringIn(binary, "file"), bytes(binary, "bytes"));
    outs() << "\n";
  });
  forEachIn(report, "unsupported_ops", [](const json::Object &op) {
    outs() << formatv("unsupported: {0} ({1}, such as '{2}')\n", stringIn(op, "op"),
                      op.getInteger("count").value_or(0), stringIn(op, "node"));
  });
  if (report.get("refusal"))
    outs() << "does not compile as it is: " << stringIn(report, "refusal") << "\n";
}

/// It may be an artifact that is cut short.
static bool holdsCode(StringRef path) {
  file_magic kind = file_magic::unknown;
  return sys::fs::is_regular_file(path) && !identify_magic(path, kind) &&
         is_contained({file_magic::elf_executable, file_magic::elf_shared_object,
                       file_magic::pecoff_executable, file_magic::archive},
                      file_magic::Impl(kind));
}

Error tfaot::runInspect(const CommandLine &line) {
  Expected<json::Object> report =
      isArtifact(line.file) || holdsCode(line.file) ? inspectArtifact(line) : inspectModel(line);
  if (!report)
    return report.takeError();
  if (line.json)
    outs() << formatv("{0:2}\n", json::Value(std::move(*report)));
  else
    print(*report);
  return Error::success();
}
