#include "compiler/lowering/Path.h"

using namespace mlir;
using namespace tfaot;

Path::Path(const Expr &predicate, bool value) {
  if (predicate.constant())
    isDead = predicate.isTrue() != value;
  else
    turns.push_back({predicate.value(), value});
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
  if (!own.isNever() || turns.size() != other.turns.size())
    return false;
  Path common;
  for (Turn turn : turns)
    if (llvm::is_contained(other.turns, turn))
      common.turns.push_back(turn);
  if (common.turns.size() + 1 != turns.size())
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
  for (Turn turn : turns) {
    if (llvm::is_contained(given.turns, turn.opposite()))
      return never();
    if (!llvm::is_contained(given.turns, turn))
      rest.turns.push_back(turn);
  }
  return rest;
}

Expr Path::isTaken() const {
  Expr taken = boolean(!isDead);
  for (Turn turn : turns)
    taken = taken & (turn.value ? Expr(turn.predicate) : !Expr(turn.predicate));
  return taken;
}

Path &Path::operator&=(const Path &other) {
  Path added = other.within(*this);
  isDead |= added.isDead;
  turns.append(added.turns);
  return *this;
}
