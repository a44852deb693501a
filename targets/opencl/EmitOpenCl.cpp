#include "targets/opencl/EmitOpenCl.h"

#include "targets/gpu/LowerToAddresses.h"
#include "targets/opencl/PlainIR.h"
#include "targets/opencl/PrintOpenClC.h"
#include "targets/opencl/WriteSpir.h"
#include "targets/opencl/WriteSpirV.h"

using namespace mlir;
using namespace tfaot;
using manifest::BinaryFormat;

CodeImages tfaot::emitOpenClC(const BackendInput &input) {
  lowerToAddresses(input.scheduled);
  std::string source = printOpenClC(input.scheduled, input.usesFloat64);
  return std::vector<CodeImage>{{BinaryFormat::OpenClC, source + '\0'}};
}

static CodeImages
forBothAddressWidths(const BackendInput &input, BinaryFormat format,
                     function_ref<std::string(const llvm::Module &, unsigned)> write) {
  Backend backend("spirv64-unknown-unknown", /*processor=*/"", /*features=*/"");
  std::unique_ptr<llvm::Module> plain =
      opencl::lowerToPlainIR(input.scheduled, input.target, backend);
  std::vector<CodeImage> images;
  for (unsigned bits : {32, 64})
    images.push_back({format, write(*plain, bits), bits});
  return images;
}

CodeImages tfaot::emitSpir(const BackendInput &input) {
  return forBothAddressWidths(input, BinaryFormat::Spir,
                              [&](const llvm::Module &plain, unsigned bits) {
                                return opencl::writeSpir(plain, bits, input.usesFloat64);
                              });
}

CodeImages tfaot::emitSpirV(const BackendInput &input) {
  return forBothAddressWidths(input, BinaryFormat::SpirV, opencl::writeSpirV);
}
