#include "compiler/package/Header.h"

#include "compiler/package/BareLayout.h"
#include "compiler/package/RuntimeFiles.h"
#include "compiler/package/Tensors.h"
#include "runtime/abi/BareProgram.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace tfaot {
namespace {

constexpr StringLiteral firstLine = "/* Written by tfaot, which will replace it.\n";

bool isInWord(char character) { return isAlnum(character) || character == '_'; }

/// Takes a word, or else one character.
StringRef takeToken(StringRef &text) {
  StringRef token = text.take_front(std::max<size_t>(text.take_while(isInWord).size(), 1));
  text = text.drop_front(token.size());
  return token;
}

/// In quotes, and with nothing that could end a comment, begin one or join lines.
std::string quoted(StringRef name) {
  std::string text = "\"";
  for (char character : name) {
    bool isPlain = isPrint(character) && !StringRef("*\"\\").contains(character) &&
                   (character != '?' || text.back() != '?');
    text += isPlain ? std::string(1, character) : "\\x" + toHex(StringRef(&character, 1));
  }
  return text + "\"";
}

/// Calls `visit` with "input" or "output", the number, and the tensor.
template <typename Visit>
void forEachTensor(const manifest::SignatureT &signature, Visit visit) {
  for (auto [number, tensor] : enumerate(signature.inputs))
    visit(StringRef("input"), number, *tensor);
  for (auto [number, tensor] : enumerate(signature.outputs))
    visit(StringRef("output"), number, *tensor);
}

std::string describeModel(const manifest::ManifestT &manifest) {
  std::string text = formatv("{0} *\n * {1}, for {2} on {3}\n", firstLine, quoted(manifest.model),
                             join(manifest.targets, ", "), manifest.platform);
  for (auto [number, signature] : enumerate(manifest.signatures)) {
    text += formatv(" *\n * signature {0} {1}\n", number, quoted(signature->name));
    forEachTensor(*signature, [&](StringRef role, size_t place, const manifest::TensorT &tensor) {
      text += formatv(" *   {0} {1} {2}: {3}\n", role, place, quoted(tensor.name),
                      describeType(tensor));
    });
    for (auto [place, name] : enumerate(signature->operations))
      text += formatv(" *   operation {0} {1}\n", place, quoted(name));
  }
  return text + " */\n\n";
}

/// The sizes that are known when compiling.
std::string defineSizes(const PackageContents &contents) {
  std::string text = "\n";
  auto define = [&](const Twine &name, uint64_t value) {
    text += formatv("#define {0}_{1} {2}\n", StringRef(contents.packaging.prefix).upper(),
                    StringRef(name.str()).upper(), value);
  };
  if (contents.packaging.platform.os == Os::None) {
    define("arena_bytes", layOutArena(contents).bytes);
    define("arena_alignment", bare::arenaAlignment);
  }
  const auto &signatures = contents.manifest.signatures;
  for (auto [number, signature] : enumerate(signatures)) {
    std::string stem = signatures.size() > 1 ? formatv("signature{0}_", number).str() : "";
    define(stem + "input_count", signature->inputs.size());
    define(stem + "output_count", signature->outputs.size());
    forEachTensor(*signature, [&](StringRef role, size_t place, const manifest::TensorT &tensor) {
      if (!isDynamic(tensor))
        define(stem + role + Twine(place) + "_bytes", bytesOf(tensor));
    });
  }
  return text;
}

StringRef stemOf(StringRef libraryPath) {
  StringRef name = sys::path::filename(libraryPath);
  size_t version = name.find(".so.");
  return version == StringRef::npos ? sys::path::stem(name) : name.take_front(version);
}

} // namespace

std::vector<StringRef> apiFunctions(Os os) {
  std::vector<StringRef> functions;
  for (StringRef text = apiHeader(os); !text.empty();)
    if (StringRef token = takeToken(text); token.starts_with("tfaot_") && text.starts_with("("))
      functions.push_back(token);
  return functions;
}

std::string withPrefix(StringRef name, const Packaging &packaging) {
  return packaging.prefix + name.substr(name.find('_')).str();
}

std::string defaultPrefix(StringRef libraryPath) {
  StringRef stem = stemOf(libraryPath);
  stem.consume_front("lib");
  std::string prefix = stem.str();
  std::ranges::replace_if(prefix, std::not_fn(isAlnum), '_');
  prefix = StringRef(prefix).trim('_').str();
  return prefix.empty() ? "model" : isDigit(prefix.front()) ? "model_" + prefix : prefix;
}

std::string companionPath(StringRef libraryPath, StringRef ending) {
  StringRef folder = libraryPath.drop_back(sys::path::filename(libraryPath).size());
  return (folder + stemOf(libraryPath) + "." + ending).str();
}

std::string generateHeader(const PackageContents &contents) {
  const Packaging &packaging = contents.packaging;
  std::vector<StringRef> own = apiFunctions(packaging.platform.os);
  own.emplace_back("tfaot_session");
  std::string header = describeModel(contents.manifest);
  for (StringRef line : split(apiHeader(packaging.platform.os).rtrim(), '\n')) {
    if (line.contains("NOLINT") || (line.empty() && StringRef(header).ends_with("\n\n")))
      continue;
    for (StringRef left = line; !left.empty();) {
      StringRef token = takeToken(left);
      header += token == "TFAOT_H"         ? "TFAOT_MODEL_" + packaging.prefix + "_H"
                : is_contained(own, token) ? withPrefix(token, packaging)
                                           : token.str();
    }
    header += "\n" + (line == "#define TFAOT_H" ? defineSizes(contents) : "");
  }
  return header;
}

bool isGeneratedHeader(StringRef path) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> file = MemoryBuffer::getFile(path);
  // A checkout on Windows may have changed the ends of its lines.
  return file && (*file)->getBuffer().starts_with(firstLine.rtrim());
}

} // namespace tfaot
