// What some fetches of a signature depend on.

#pragma once

#include "runtime/abi/Manifest_generated.h"
#include "runtime/os/Array.h"

namespace tfaot::runtime {

/// Its outputs and its operations.
size_t countFetches(const manifest::Signature &signature);

class Needs {
public:
  /// `fetched` has a flag for each fetch, or is null for a run of everything. Returns false if
  /// memory runs out.
  [[nodiscard]] bool find(const manifest::Signature &chosen, const unsigned char *fetched);

  bool hasInput(size_t input) const {
    return flags.empty() || flags[signature->input_subgraphs()->Get(input)];
  }
  /// Null if the signature's own program does no more than is needed.
  const manifest::PartialProgram *findPartialProgram() const;
  /// 1 for each subgraph that is needed, else 0. Empty for a run of everything.
  const Array<char> &getFlags() const { return flags; }

private:
  const manifest::Signature *signature = nullptr;
  Array<char> flags;
};

} // namespace tfaot::runtime
