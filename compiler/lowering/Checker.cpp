#include "compiler/lowering/Checker.h"

using namespace tfaot;

std::string tfaot::describe(Indices shape) {
  auto text = [](const Index &size) {
    std::optional<int64_t> number = size.constant();
    return number ? std::to_string(*number) : "?";
  };
  return "[" + llvm::join(llvm::map_range(shape, text), ",") + "]";
}
