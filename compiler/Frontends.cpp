#include "compiler/Frontends.h"

#include "compiler/frontends/Errors.h"
#include "compiler/frontends/ForeignFormats.h"
#include "compiler/frontends/tensorflow/TensorFlowFrontend.h"
#include "compiler/frontends/tflite/TfLiteFrontend.h"

#include "llvm/Support/FileSystem.h"

#include <fstream>

/// A pipe can be read only once, so that is left to the front end.
static std::string readFileHeader(llvm::StringRef path) {
  if (!llvm::sys::fs::is_regular_file(path))
    return "";
  std::string header(tfaot::Frontend::kHeaderBytes, '\0');
  std::ifstream file(path.str(), std::ios::binary);
  header.resize(file.read(header.data(), std::ssize(header)).gcount());
  return header;
}

llvm::Expected<const tfaot::Frontend &> tfaot::findFrontend(llvm::StringRef path) {
  // TensorFlow's files have no magic number, so its front end stays last.
  const Frontend *const frontends[] = {&tfLiteFrontend(), &tensorFlowFrontend()};
  std::string header = readFileHeader(path);
  for (const Frontend *frontend : frontends)
    if (frontend->recognizes(header))
      return *frontend;
  return importer::refuse("{0} is {1}", importer::quote(path),
                          identifyForeignFormat(header).value_or("not a model"));
}
