#include "compiler/package/RuntimeFiles.h"

#include "dialects/support/Embed.h"

EMBED_FILE(runtime, RUNTIME_ARCHIVE);
EMBED_FILE(libc, STUB_FOLDER "/libc.so.6");
EMBED_FILE(libm, STUB_FOLDER "/libm.so.6");
EMBED_FILE(libpthread, STUB_FOLDER "/libpthread.so.0");
EMBED_FILE(libdl, STUB_FOLDER "/libdl.so.2");
EMBED_FILE(librt, STUB_FOLDER "/librt.so.1");

std::span<const tfaot::RuntimeFile> tfaot::runtimeFiles() {
  static const RuntimeFile files[] = {
      {"runtime.a", {runtimeBegin, runtimeEnd}},
      {"libc.so.6", {libcBegin, libcEnd}},
      {"libm.so.6", {libmBegin, libmEnd}},
      {"libpthread.so.0", {libpthreadBegin, libpthreadEnd}},
      {"libdl.so.2", {libdlBegin, libdlEnd}},
      {"librt.so.1", {librtBegin, librtEnd}},
  };
  return files;
}
