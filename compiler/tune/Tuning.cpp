#include "compiler/tune/Tuning.h"

#include "compiler/frontends/Text.h"
#include "runtime/abi/Manifest_generated.h"
#include "targets/kernel/Kernel.h"

#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace mlir;
using namespace tfaot;
namespace json = llvm::json;

/// Far more than the kernels of any model.
constexpr uint64_t kMaxFileBytes = 16 << 20;
/// The file nests four deep, and the parser recurses.
constexpr int64_t kMaxNesting = 64;

static bool isShallow(StringRef text) {
  int64_t depth = 0;
  return llvm::all_of(text, [&](char c) {
    depth = std::max<int64_t>(depth + StringRef("[{").contains(c) - StringRef("]}").contains(c), 0);
    return depth <= kMaxNesting;
  });
}

static llvm::Expected<json::Value> readJson(StringRef path) {
  auto file = llvm::MemoryBuffer::getFile(path);
  if (!file)
    return llvm::errorCodeToError(file.getError());
  if ((*file)->getBufferSize() > kMaxFileBytes)
    return llvm::createStringError("it has over 16 MiB");
  std::string converted;
  StringRef text = decodeText((*file)->getBuffer(), converted);
  if (!isShallow(text))
    return llvm::createStringError("its brackets nest too deeply");
  return json::parse(text);
}

llvm::Error Tuning::read(StringRef path) {
  auto refuse = [&](const Twine &cause) {
    return llvm::createStringError("cannot use '" + path + "' for --tuning: " + cause +
                                   "; the program that 'tfaot tune' makes writes such a file");
  };
  llvm::Expected<json::Value> file = readJson(path);
  if (!file)
    return refuse(llvm::toString(file.takeError()));
  const json::Object *root = file->getAsObject();
  const json::Array *schedules = root ? root->getArray("schedules") : nullptr;
  if (!schedules || !root->getInteger("format_version"))
    return refuse("it lacks format_version or schedules");
  if (root->getInteger("format_version") != llvm::to_underlying(manifest::TuningVersion::Current))
    return refuse("it has another format version than this tfaot reads");
  for (const json::Value &schedule : *schedules) {
    json::Path::Root where("a schedule");
    json::ObjectMapper fields(schedule, where);
    std::string target, key;
    Entry entry;
    if (!fields || !fields.map("target", target) || !fields.map("key", key) ||
        !fields.map("configs", entry.configs))
      return refuse(llvm::toString(where.getError()));
    entries[target][key] = entry;
  }
  return llvm::Error::success();
}

void Tuning::apply(ModuleOp module, const Scheduler &scheduler) {
  auto own = entries.find(scheduler.name());
  if (own == entries.end())
    return;
  for (Entry &entry : llvm::make_second_range(own->second))
    entry.fate = Fate::OtherKernel;
  for (prim::KernelOp kernel : kernelsOf(module)) {
    auto found = own->second.find(keyOf(kernel));
    if (found == own->second.end())
      continue;
    // Only what a tuner would offer is taken, so no file can make a kernel wrong.
    std::vector<Schedule> candidates = scheduler.candidatesFor(kernel);
    auto chosen = std::ranges::find(candidates, found->second.configs, spell);
    found->second.fate = chosen == candidates.end() ? Fate::Unsuitable : Fate::Applied;
    if (chosen != candidates.end())
      scheduler.apply(*chosen, kernel);
  }
}

std::string Tuning::describeIgnored() const {
  std::map<Fate, size_t> counts;
  size_t total = 0;
  for (const auto &own : llvm::make_second_range(entries))
    for (const Entry &entry : llvm::make_second_range(own)) {
      ++counts[entry.fate];
      ++total;
    }
  constexpr std::pair<Fate, StringLiteral> kCauses[] = {
      {Fate::OtherTarget, "for another target"},
      {Fate::OtherKernel, "for a kernel that this model, compiled in this way, does not have"},
      {Fate::Unsuitable, "with configs that are not among its kernel's candidates"}};
  SmallVector<std::string> causes;
  for (auto [fate, cause] : kCauses)
    if (counts[fate] > 0)
      causes.push_back(llvm::formatv("{0} {1}", counts[fate], cause));
  if (causes.empty())
    return "";
  return llvm::formatv("ignored {0} of the {1} tuned schedules: {2}", total - counts[Fate::Applied],
                       total, llvm::join(causes, "; "));
}
