// An artifact and its manifest, as `tfaot inspect` and `tfaot extract` read them.

#include "compiler/package/Artifact.h"
#include "test/fuzz/Fuzzer.h"
#include "tools/tfaot/Commands.h"

#include "llvm/Support/FileSystem.h"

using namespace tfaot;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzz::writeFile("artifact", fuzz::asText(data, size));
  auto manifest = llvm::expectedToOptional(readManifest("artifact"));
  if (!manifest)
    return 0;
  for (bool isJson : {false, true})
    llvm::cantFail(runInspect({.file = "artifact", .json = isJson}));
  consumeError(extractBinaries(*manifest, "binaries"));
  fuzz::require(!llvm::sys::fs::remove_directories("binaries"));
  return 0;
}
