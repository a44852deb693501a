// Every supported TensorFlow op. An entry holds an op's defaults, its shape rule and its lowering,
// and knows no target.

#pragma once

#include "compiler/lowering/Node.h"

#include <functional>
#include <map>

namespace tfaot {

struct OpEntry {
  /// Says that an input must have this rank, which gives one to a placeholder without a shape.
  OpEntry &needsRank(size_t input, int64_t rank) {
    inputRanks[input] = rank;
    return *this;
  }
  /// Says that the result has the rank of its highest input, so such a need passes through it.
  OpEntry &keepsRank() {
    passesRank = true;
    return *this;
  }
  /// Says that it neither computes nor fails, so it need not stand within its branch.
  OpEntry &doesNoWork() {
    isFree = true;
    return *this;
  }
  /// Says that it needs halves as they are stored, rather than as float32.
  OpEntry &readsBits() {
    readsStoredBits = true;
    return *this;
  }

  std::function<Results(const Node &)> lower;
  std::map<size_t, int64_t> inputRanks;
  bool passesRank = false;
  bool isFree = false;
  bool readsStoredBits = false;
};

class OpTable {
public:
  static const OpTable &get();

  OpEntry &add(llvm::StringRef kind, std::function<Results(const Node &)> lower);
  /// Null if the op is not supported.
  const OpEntry *find(llvm::StringRef kind) const;
  /// Gives an op, which may be another family's, its lowering for complex numbers. One that only
  /// moves or adds them needs none: see `Parts.h`.
  void addComplex(llvm::StringRef kind, std::function<Results(const Node &)> lower);
  /// Empty if there is none.
  std::function<Results(const Node &)> findComplex(llvm::StringRef kind) const;
  /// In alphabetical order.
  std::vector<std::string> kinds() const;

private:
  std::map<std::string, OpEntry, std::less<>> entries;
  llvm::StringMap<std::function<Results(const Node &)>> complexLowerings;
};

/// Each file in families/ defines one of these, which adds its ops to the table.
struct OpFamily {
  explicit OpFamily(void (*addOps)(OpTable &));
};

} // namespace tfaot
