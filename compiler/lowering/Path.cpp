#include "compiler/lowering/Path.h"

using namespace mlir;
using namespace tfaot;

Path::Path(const Expr &predicate, bool value) {
  if (predicate.constant())
    isDead = predicate.isTrue() != value;
  else
    literals.push_back({predicate.value(), value});
}

Path Path::never() {
  Path path;
  path.isDead = true;
  return path;
}

bool Path::absorb(const Path &other) {
  if (other.implies(*this))
    return true;
  Path own = within(other);
  if (!own.isNever() || literals.size() != other.literals.size())
    return false;
  Path common;
  for (Literal literal : literals)
    if (llvm::is_contained(other.literals, literal))
      common.literals.push_back(literal);
  if (common.literals.size() + 1 != literals.size())
    return false;
  *this = common;
  return true;
}

Path Path::anyOf(ArrayRef<Path> paths) {
  SmallVector<Path> apart;
  for (Path path : paths) {
    // What has absorbed one may now absorb another, as the arms of a Case do.
    for (size_t next = 0; next < apart.size();) {
      if (path.absorb(apart[next])) {
        apart.erase(apart.begin() + next);
        next = 0;
      } else {
        ++next;
      }
    }
    if (!path.isNever())
      apart.push_back(path);
  }
  if (apart.size() == 1)
    return apart.front();
  Expr any = boolean(false);
  for (const Path &path : apart)
    any = any | path.isTaken();
  return {any, true};
}

bool Path::implies(const Path &other) const { return isDead || other.within(*this).isAlways(); }

Path Path::within(const Path &given) const {
  Path rest;
  rest.isDead = isDead;
  for (Literal literal : literals) {
    if (llvm::is_contained(given.literals, literal.negated()))
      return never();
    if (!llvm::is_contained(given.literals, literal))
      rest.literals.push_back(literal);
  }
  return rest;
}

Expr Path::isTaken() const {
  Expr taken = boolean(!isDead);
  for (Literal literal : literals)
    taken = taken & (literal.value ? Expr(literal.predicate) : !Expr(literal.predicate));
  return taken;
}

Path &Path::operator&=(const Path &other) {
  Path added = other.within(*this);
  isDead |= added.isDead;
  literals.append(added.literals);
  return *this;
}
