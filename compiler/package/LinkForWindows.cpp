#include "compiler/package/Header.h"
#include "compiler/package/Linking.h"
#include "compiler/package/RuntimeFiles.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace tfaot {

Expected<std::string> linkForWindows(const PackageContents &contents, StringRef program,
                                     StringRef path, OutputFiles &files) {
  const Packaging &packaging = contents.packaging;
  Link link(Link::Format::Coff);
  addModel(link, contents, program);
  addRuntimeFiles(link, packaging.platform, {"runtime", "builtins", "system"});
  link.addFlags({"-lldmingw", "-lldignoreenv", "-nodefaultlib", "-auto-import:no",
                 "-runtime-pseudo-reloc:no", "-safeseh:no", "-largeaddressaware", "-opt:ref",
                 "-timestamp:0", "-subsystem:console,6.1"});
  link.addFlag("-machine:" + packaging.platform.architecture->windowsMachine);

  bool isLibrary = packaging.kind == ArtifactKind::SharedLibrary;
  if (isLibrary) {
    link.addFlags({"-dll", "-noentry"});
    for (StringRef function : apiFunctions(Os::Windows))
      link.addFlag("-export:" + withPrefix(function, packaging) + "=" + function);
  } else if (packaging.kind == ArtifactKind::LibTensorFlow) {
    addRuntimeFiles(link, packaging.platform, {"tensorflow"});
    // Its object exports the rest.
    link.addFlags({"-dll", "-noentry", "-export:TF_Version"});
  } else {
    link.addFlags({"-entry:tfaot_start", "-stack:0x200000"});
  }

  Expected<std::string> image = link.writeString(sys::path::filename(path));
  if (!image)
    return image;
  if (isLibrary) {
    Expected<std::string> imports = link.readImportLibrary();
    if (!imports)
      return imports;
    if (Error error = files.stage(companionPath(path, "lib"), *imports).takeError())
      return error;
  }
  return files.stage(path, *image, /*isExecutable=*/true);
}

} // namespace tfaot
