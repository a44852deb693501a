#include "targets/llvm/LoadedObject.h"

#include "llvm/ExecutionEngine/Orc/LLJIT.h"

using namespace llvm;
using namespace tfaot;

template <typename T>
static T orAbort(Expected<T> result) {
  if (!result)
    reportFatalInternalError(result.takeError());
  return std::move(*result);
}

LoadedObject::LoadedObject(StringRef object)
    : jit(orAbort(orc::LLJITBuilder().setPlatformSetUp(orc::setUpInactivePlatform).create())) {
  if (Error error = jit->addObjectFile(MemoryBuffer::getMemBufferCopy(object)))
    reportFatalInternalError(std::move(error));
}

LoadedObject::~LoadedObject() = default;

void *LoadedObject::lookUp(StringRef symbol) {
  return orAbort(jit->lookup(symbol)).toPtr<void *>();
}
