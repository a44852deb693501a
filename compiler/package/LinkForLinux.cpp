#include "compiler/package/Header.h"
#include "compiler/package/Linking.h"
#include "compiler/package/RuntimeFiles.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace tfaot {

/// Gives the API its prefixed names. Returns a linker script that hides all others.
static std::string exportApi(Link &link, const Packaging &packaging) {
  std::string script = "VERSION { { global:";
  for (StringRef function : apiFunctions(Os::Linux)) {
    std::string name = withPrefix(function, packaging);
    link.addFlag(name == function ? "--undefined=" + name
                                  : "--defsym=" + name + "=" + function.str());
    script += " " + name + ";";
  }
  return script + " local: *; }; }";
}

/// Applications ask for TensorFlow's functions at the version that their library had. One that has
/// no version satisfies any, provided that the library defines it.
static std::string exportTensorFlow(Link &link, const Packaging &packaging) {
  addRuntimeFiles(link, packaging.platform, {"tensorflow"});
  link.addFlag("--undefined=TF_Version");
  return "VERSION { VERS_1.0 {}; tensorflow { local: [!T]*; }; }";
}

Expected<std::string> linkForLinux(const PackageContents &contents, StringRef program,
                                   StringRef path, OutputFiles &files) {
  const Packaging &packaging = contents.packaging;
  const Architecture &architecture = *packaging.platform.architecture;
  Link link;
  addModel(link, contents, program);
  addRuntimeFiles(link, packaging.platform,
                  {"runtime", "builtins", packaging.usesLibc ? "system" : "libc"});
  link.addFlags({"--as-needed", "--gc-sections", "--icf=all", "--eh-frame-hdr", "--hash-style=gnu",
                 "-znow", "-znoexecstack"});
  // A full disk is then an error, where writing to a mapping would raise a signal.
  link.addFlag("--no-mmap-output-file");
  // The loader then places the file so that the system can map its weights with huge pages.
  if (architecture.addressBits == 64)
    link.addFlag("-zmax-page-size=0x200000");

  std::string script;
  if (packaging.kind != ArtifactKind::Executable) {
    // The default entry would bring in `main`.
    link.addFlags({"-shared", "--entry=0", "-Bsymbolic", "--no-undefined", "--strip-all"});
    link.addFlag("-soname=" + sys::path::filename(path));
    script = packaging.hasHeader() ? exportApi(link, packaging) : exportTensorFlow(link, packaging);
    link.addInput("exports.ld", script);
  } else {
    // The names of the runtime's file-local functions take 20 kB. Kernels keep theirs, for
    // profilers.
    link.addFlag("--discard-all");
    if (packaging.usesLibc)
      link.addFlags({"-pie", "--export-dynamic-symbol=_IO_stdin_used",
                     ("--dynamic-linker=" + architecture.loader).str()});
  }

  // lld would take it for a pattern, in the name of its own temporary file.
  if (path.contains('%')) {
    Expected<std::string> image = link.writeString();
    return image ? files.stage(path, *image, /*isExecutable=*/true) : std::move(image);
  }
  Expected<std::string> staged = files.stage(path, "");
  if (!staged)
    return staged;
  if (Error error = link.writeFile(*staged))
    return error;
  return staged;
}

} // namespace tfaot
