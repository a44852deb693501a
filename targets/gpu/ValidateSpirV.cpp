#include "targets/gpu/ValidateSpirV.h"

#include "llvm/ADT/Twine.h"
#include "llvm/Support/ErrorHandling.h"

#include <spirv-tools/libspirv.hpp>

void tfaot::validateSpirV(llvm::ArrayRef<uint32_t> words, spv_target_env environment) {
  spvtools::SpirvTools tools(environment);
  std::string problem;
  tools.SetMessageConsumer([&](spv_message_level_t, const char *, const spv_position_t &,
                               const char *message) { problem += message; });
  if (!tools.Validate(words.data(), words.size()))
    llvm::report_fatal_error("invalid SPIR-V: " + llvm::Twine(problem));
}
