#include "compiler/lowering/State.h"

using namespace tfaot;

std::optional<size_t> State::find(llvm::StringRef name) const {
  auto found = std::ranges::lower_bound(settled, name, {}, &Persistent::name);
  if (found == settled.end() || found->name != name)
    return std::nullopt;
  return found - settled.begin();
}

bool State::settle() {
  bool hasGrown = all.size() > settled.size();
  settled.clear();
  llvm::append_range(settled, llvm::make_second_range(all));
  return hasGrown;
}
