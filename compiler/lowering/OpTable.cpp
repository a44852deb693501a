#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

static std::vector<void (*)(OpTable &)> &families() {
  static std::vector<void (*)(OpTable &)> all;
  return all;
}

OpFamily::OpFamily(void (*addOps)(OpTable &)) { families().push_back(addOps); }

const OpTable &OpTable::get() {
  static const OpTable table = [] {
    OpTable ops;
    for (auto *addOps : families())
      addOps(ops);
    return ops;
  }();
  return table;
}

OpEntry &OpTable::add(StringRef kind, std::function<Results(const Node &)> lower) {
  auto [entry, isNew] = entries.emplace(kind, OpEntry{std::move(lower)});
  if (!isNew)
    llvm::report_fatal_error("two lowerings of " + kind);
  return entry->second;
}

const OpEntry *OpTable::find(StringRef kind) const {
  auto found = entries.find(std::string_view(kind));
  return found == entries.end() ? nullptr : &found->second;
}

void OpTable::addComplex(StringRef kind, std::function<Results(const Node &)> lower) {
  if (!complexLowerings.try_emplace(kind, std::move(lower)).second)
    llvm::report_fatal_error("two complex lowerings of " + kind);
}

std::function<Results(const Node &)> OpTable::findComplex(StringRef kind) const {
  return complexLowerings.lookup(kind);
}

std::vector<std::string> OpTable::kinds() const {
  auto names = llvm::make_first_range(entries);
  return {names.begin(), names.end()};
}
