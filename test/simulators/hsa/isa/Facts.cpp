#include "test/simulators/hsa/isa/Facts.h"

#include <algorithm>

namespace tfaot::simulator::hsa {

static bool startsWithAny(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
}

static InstructionClass classOf(std::string_view mnemonic) {
  using enum InstructionClass;
  auto is = [&](auto... prefixes) { return startsWithAny(mnemonic, {prefixes...}); };
  auto has = [&](std::string_view type) { return mnemonic.find(type) != std::string_view::npos; };
  if (is("s_barrier", "s_waitcnt", "s_nop", "v_nop", "buffer_wbinv", "buffer_gl"))
    return Wait;
  if (is("s_"))
    return Scalar;
  if (is("flat_", "global_"))
    return has("_load") ? GlobalLoad : GlobalStore;
  if (is("ds_"))
    return has("_read") ? LocalLoad : LocalStore;
  if (!has("_f16") && !has("_f32") && !has("_f64"))
    return Integer;
  return is("v_mac", "v_mad", "v_fma", "v_pk_fma") ? MultiplyAdd : Float;
}

LaunchFacts factsOf(const Launch &launch, uint64_t groups) {
  const Descriptor &descriptor = launch.descriptor;
  LaunchFacts facts = {.kernel = launch.program.kernelName(),
                       .groups = groups,
                       .groupSize = uint64_t{launch.group[0]} * launch.group[1] * launch.group[2],
                       .waveSize = descriptor.waveSize,
                       .localBytes = launch.localBytes,
                       .registers = {{descriptor.vectorRegisters, descriptor.scalarRegisters,
                                      descriptor.scratchBytes}}};
  for (const Instruction &instruction : launch.program) {
    std::string_view text = instruction.text;
    facts.instructions.push_back(
        {.text = text,
         .kind = classOf(text.substr(0, text.find(' '))),
         .fallsThrough = !startsWithAny(text, {"s_branch", "s_setpc", "s_endpgm"})});
  }
  return facts;
}

} // namespace tfaot::simulator::hsa
