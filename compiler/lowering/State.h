// What calls change, and later calls see. It is found as a fixed point: the signatures are lowered
// on the hope that every variable is a constant, and again without those that were assigned to.

#pragma once

#include "compiler/lowering/Edge.h"

#include <map>

namespace tfaot {

class State {
public:
  /// In the order of their names. They are the first resources of every signature.
  llvm::ArrayRef<Persistent> variables() const { return settled; }
  std::optional<size_t> find(llvm::StringRef name) const;

  /// It joins the variables at the next `settle`.
  void add(const Persistent &variable) { all.try_emplace(variable.name, variable); }
  /// Returns whether any were added.
  bool settle();

private:
  std::map<llvm::StringRef, Persistent> all;
  std::vector<Persistent> settled;
};

} // namespace tfaot
