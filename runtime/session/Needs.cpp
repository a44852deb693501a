#include "runtime/session/Needs.h"

namespace tfaot::runtime {

size_t countFetches(const manifest::Signature &signature) {
  return signature.outputs()->size() + flatbuffers::VectorLength(signature.operations());
}

bool Needs::find(const manifest::Signature &chosen, const unsigned char *fetched) {
  signature = &chosen;
  if (!flags.resize(fetched ? flatbuffers::VectorLength(chosen.subgraphs()) : 0))
    return false;
  if (flags.empty())
    return true;
  std::ranges::fill(flags, 0);
  for (uint32_t fetch = 0; fetch < chosen.fetch_subgraphs()->size(); ++fetch)
    if (fetched[fetch])
      flags[chosen.fetch_subgraphs()->Get(fetch)] = 1;
  for (uint32_t subgraph = 0; subgraph < flags.size(); ++subgraph)
    if (flags[subgraph])
      for (uint32_t needed : *chosen.subgraphs()->Get(subgraph)->needs())
        flags[needed] = 1;
  return true;
}

const manifest::PartialProgram *Needs::findPartialProgram() const {
  const manifest::PartialProgram *partial = flags.empty() ? nullptr : signature->partial();
  if (partial)
    for (uint32_t subgraph : *partial->skips())
      if (!flags[subgraph])
        return partial;
  return nullptr;
}

} // namespace tfaot::runtime
