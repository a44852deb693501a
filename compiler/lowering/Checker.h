// How an algorithm reports operands that it cannot take, without knowing which op called it.

#pragma once

#include "dialects/expr/Index.h"

namespace tfaot {

/// Whoever implements it names the op in each message.
class Checker {
public:
  virtual ~Checker() = default;

  /// Stops compiling the model.
  [[noreturn]] virtual void refuse(const llvm::Twine &reason) const = 0;
  /// Refuses now if `condition` is known to be false, and otherwise checks it at run time, on the
  /// host or in the kernel. On the host, two `values` may replace {0} and {1} in `reason`.
  virtual void require(const Expr &condition, const llvm::Twine &reason,
                       Indices values = {}) const = 0;
  /// Requires two sizes to be equal, and returns the better known. `what` is a plural, such as
  /// "the inner dimensions".
  virtual Index unify(const Index &a, const Index &b, const llvm::Twine &what) const = 0;
};

/// A shape for a message, as in [1,?,?,3].
std::string describe(Indices shape);

} // namespace tfaot
