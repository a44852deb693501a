#include "compiler/lowering/OpTable.h"

#include "llvm/Support/Path.h"

using namespace mlir;
using namespace tfaot;

namespace {

struct RegisteredFamily {
  std::string name;
  void (*addOps)(OpTable &);
};

} // namespace

static std::vector<RegisteredFamily> &families() {
  static std::vector<RegisteredFamily> all;
  return all;
}

OpFamily::OpFamily(void (*addOps)(OpTable &), std::source_location where) {
  namespace path = llvm::sys::path;
  StringRef file = where.file_name();
  families().push_back(
      {(path::filename(path::parent_path(file)) + "/" + path::stem(file)).str(), addOps});
}

const OpTable &OpTable::get() {
  static const OpTable table = [] {
    OpTable ops;
    for (const RegisteredFamily &registered : families()) {
      ops.family = registered.name;
      registered.addOps(ops);
    }
    return ops;
  }();
  return table;
}

OpEntry &OpTable::add(StringRef kind, Lowering lower) {
  auto [entry, isNew] = entries.emplace(kind, OpEntry{std::move(lower), family});
  if (!isNew)
    llvm::report_fatal_error("two lowerings of " + kind);
  return entry->second;
}

const OpEntry *OpTable::find(StringRef kind) const {
  auto found = entries.find(std::string_view(kind));
  return found == entries.end() ? nullptr : &found->second;
}

void OpTable::addComplex(StringRef kind, Lowering lower) {
  if (!complexLowerings.try_emplace(kind, std::move(lower)).second)
    llvm::report_fatal_error("two complex lowerings of " + kind);
}

Lowering OpTable::findComplex(StringRef kind) const { return complexLowerings.lookup(kind); }

std::vector<std::string> OpTable::kinds() const {
  auto names = llvm::make_first_range(entries);
  return {names.begin(), names.end()};
}
