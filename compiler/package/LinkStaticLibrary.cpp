// A static library has two members, the model and the runtime. Each is linked whole beforehand, so
// that only the names between them and those of the API stay global, and all those get the prefix.

#include "compiler/package/Header.h"
#include "compiler/package/Linking.h"
#include "compiler/package/ProgramObject.h"
#include "compiler/package/RuntimeFiles.h"
#include "llvm/ObjCopy/ConfigManager.h"
#include "llvm/ObjCopy/ObjCopy.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Object/ObjectFile.h"

using namespace llvm;

namespace tfaot {
namespace {

using Names = std::vector<std::string>;

std::unique_ptr<object::ObjectFile> readObject(StringRef bytes) {
  return cantFail(object::ObjectFile::createObjectFile({bytes, "a member"}));
}

/// Those of tfaot's own that an object does not define.
Names namesNeededBy(StringRef bytes) {
  constexpr uint32_t elsewhere = object::SymbolRef::SF_Undefined | object::SymbolRef::SF_Common;
  Names names;
  std::unique_ptr<object::ObjectFile> file = readObject(bytes);
  for (const object::SymbolRef &symbol : file->symbols())
    if (StringRef name = cantFail(symbol.getName());
        cantFail(symbol.getFlags()) & elsewhere && name.starts_with("tfaot_"))
      names.push_back(name.str());
  return names;
}

Expected<std::string> linkMember(Link &link, const Names &roots) {
  link.addFlags({"--relocatable", "--gc-sections", "--force-group-allocation"});
  for (const std::string &root : roots)
    link.addFlag("--undefined=" + root);
  return link.writeString();
}

std::string withOnly(StringRef bytes, const Names &global, const Packaging &packaging) {
  objcopy::ConfigManager configuration;
  objcopy::CommonConfig &settings = configuration.Common;
  Names renamed;
  renamed.reserve(global.size());
  for (const std::string &name : global) {
    cantFail(settings.SymbolsToKeepGlobal.addMatcher(objcopy::NameOrPattern::create(
        name, objcopy::MatchStyle::Literal, [](Error error) { return error; })));
    settings.SymbolsToRename[name] = renamed.emplace_back(withPrefix(name, packaging));
  }
  std::string result;
  raw_string_ostream stream(result);
  cantFail(objcopy::executeObjcopyOnBinary(configuration, *readObject(bytes), stream));
  return result;
}

} // namespace

Expected<std::string> linkStaticLibrary(const PackageContents &contents, StringRef program,
                                        StringRef path, OutputFiles &files) {
  const Packaging &packaging = contents.packaging;
  Names global{programSymbol.str(), driversSymbol.str()};
  Link modelLink;
  addModel(modelLink, contents, program);
  addRuntimeFiles(modelLink, packaging.platform, {"builtins"});
  Expected<std::string> model = linkMember(modelLink, global);
  if (!model)
    return model;

  Names roots = namesNeededBy(*model);
  for (StringRef function : apiFunctions(packaging.platform.os))
    roots.push_back(function.str());
  Link runtimeLink;
  addRuntimeFiles(runtimeLink, packaging.platform, {"runtime", "builtins"});
  Expected<std::string> runtime = linkMember(runtimeLink, roots);
  if (!runtime)
    return runtime;

  append_range(global, roots);
  *model = withOnly(*model, global, packaging);
  *runtime = withOnly(*runtime, global, packaging);
  const NewArchiveMember members[] = {MemoryBufferRef(*model, "model.o"),
                                      MemoryBufferRef(*runtime, "runtime.o")};
  std::unique_ptr<MemoryBuffer> archive = cantFail(
      writeArchiveToBuffer(members, SymtabWritingMode::NormalSymtab, object::Archive::K_GNU,
                           /*Deterministic=*/true, /*Thin=*/false));
  return files.stage(path, archive->getBuffer());
}

} // namespace tfaot
