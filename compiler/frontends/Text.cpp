#include "compiler/frontends/Text.h"

#include "llvm/Support/ConvertUTF.h"

llvm::StringRef tfaot::decodeText(llvm::StringRef bytes, std::string &converted) {
  llvm::ArrayRef<char> raw(bytes.data(), bytes.size());
  if (llvm::hasUTF16ByteOrderMark(raw) && llvm::convertUTF16ToUTF8String(raw, converted))
    return converted;
  bytes.consume_front("\xef\xbb\xbf");
  return bytes;
}
