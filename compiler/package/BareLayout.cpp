#include "compiler/package/BareLayout.h"

#include "runtime/abi/BareProgram.h"
#include "llvm/Support/MathExtras.h"

namespace tfaot {

BareLayout layOutArena(const PackageContents &contents) {
  const manifest::ManifestT &manifest = contents.manifest;
  uint64_t end = 0;
  auto take = [&](uint64_t bytes) {
    return std::exchange(end, llvm::alignTo(end + bytes, bare::arenaAlignment));
  };
  size_t words = bare::headerWords + 2 * (manifest.state ? manifest.state->variables.size() : 0);
  take(words * contents.packaging.platform.architecture->addressBits / 8 + contents.blocks.size());
  // Signatures run one at a time, and the CPU's plan has one segment at most.
  uint64_t tensors = 0;
  for (const auto &entry : manifest.cpu_plan->entries)
    tensors = std::max(tensors, llvm::sum_of(entry->arena));
  return {take(tensors), take(manifest.cpu_variants.front()->workspace_bytes),
          take(llvm::sum_of(contents.blocks)), end};
}

} // namespace tfaot
