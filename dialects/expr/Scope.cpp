#include "dialects/expr/Scope.h"

using namespace mlir;
using namespace tfaot;

static thread_local BuildScope *innermost = nullptr;

BuildScope::BuildScope(const OpBuilder &builder, Location location)
    : opBuilder(builder), opLocation(location), outer(innermost) {
  innermost = this;
}

BuildScope::BuildScope(Block *block) : BuildScope(builder(), location()) {
  opBuilder.setInsertionPointToEnd(block);
}

BuildScope::~BuildScope() { innermost = outer; }

OpBuilder &tfaot::builder() { return innermost->opBuilder; }

Location tfaot::location() { return innermost->opLocation; }

Block *tfaot::addBlock(Region &region, TypeRange arguments) {
  Block &block = region.emplaceBlock();
  for (Type type : arguments)
    block.addArgument(type, location());
  return &block;
}
