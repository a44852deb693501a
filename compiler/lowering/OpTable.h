// Every supported op. An entry holds an op's lowering and its traits, and knows no target.

#pragma once

#include "compiler/lowering/Node.h"

#include <functional>
#include <map>
#include <source_location>

namespace tfaot {

/// What an op does to the numbers in its inputs. It decides how halves and complex numbers are
/// lowered.
enum class Arithmetic : uint8_t {
  /// Halves are computed as float32. Complex numbers need a lowering of their own.
  General,
  /// Each number in a result is a sum of those in the inputs, with real weights. So it serves the
  /// real and the imaginary part in turn.
  Linear,
  /// Each number in a result is one from the inputs, or 0. So it serves every type as it is stored.
  None
};

using Lowering = std::function<Results(const Node &)>;

struct OpEntry {
  /// Says that an input must have this rank, which gives one to a placeholder without a shape.
  OpEntry &needsRank(size_t input, int64_t rank) {
    inputRanks[input] = rank;
    return *this;
  }
  /// Says that input 0 must have the rank of the shape in this attribute, if it holds one.
  OpEntry &needsRankOf(llvm::StringRef attribute) {
    rankAttribute = attribute;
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

  /// Says that it hands its inputs to another op, which sees to halves and complex numbers.
  OpEntry &delegates() {
    isDelegating = true;
    return *this;
  }

  OpEntry &does(Arithmetic what) {
    arithmetic = what;
    return *this;
  }
  OpEntry &movesData() { return does(Arithmetic::None); }
  OpEntry &linear() { return does(Arithmetic::Linear); }
  /// Says that its first result is the value of its first input.
  OpEntry &returnsInput() {
    isIdentity = true;
    return *this;
  }

  Lowering lower;
  /// The source file that adds it, by its folder and stem, as in "array/Pad".
  std::string family;
  std::map<size_t, int64_t> inputRanks;
  llvm::StringRef rankAttribute;
  Arithmetic arithmetic = Arithmetic::General;
  bool passesRank = false;
  bool isIdentity = false;
  /// Whether it is a function of one element, without attributes.
  bool isUnary = false;
  bool isFree = false;
  bool readsStoredBits = false;
  bool isDelegating = false;
};

class OpTable {
public:
  static const OpTable &get();

  OpEntry &add(llvm::StringRef kind, Lowering lower);
  /// For a lowering that several ops share. `variant` is what tells this one from the others.
  template <typename Variant>
  OpEntry &add(llvm::StringRef kind, Results (*lower)(const Node &, Variant), Variant variant) {
    return add(kind, [=](const Node &node) { return lower(node, variant); });
  }
  /// Null if the op is not supported.
  const OpEntry *find(llvm::StringRef kind) const;
  /// Gives an op, which may be another family's, its lowering for complex numbers. One that only
  /// moves or adds them needs none: see `Parts.h`.
  void addComplex(llvm::StringRef kind, Lowering lower);
  /// Empty if there is none.
  Lowering findComplex(llvm::StringRef kind) const;
  /// In alphabetical order.
  std::vector<std::string> kinds() const;

private:
  std::map<std::string, OpEntry, std::less<>> entries;
  llvm::StringMap<Lowering> complexLowerings;
  /// The family whose ops are being added.
  std::string family;
};

/// Each source file of ops defines one of these, which adds them to the table.
struct OpFamily {
  explicit OpFamily(void (*addOps)(OpTable &),
                    std::source_location where = std::source_location::current());
};

} // namespace tfaot
