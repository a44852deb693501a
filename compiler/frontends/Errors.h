// A front end's errors, each a sentence for the user.

#pragma once

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

#include <string>

namespace tfaot::importer {

template <typename... Args>
llvm::Error refuse(const char *format, Args &&...args) {
  return llvm::createStringError(llvm::formatv(format, std::forward<Args>(args)...).str());
}

/// Names come from the file, so control characters are kept off the terminal.
inline std::string printable(llvm::StringRef name) {
  std::string text;
  for (char c : name)
    text += llvm::isPrint(c) || !llvm::isASCII(c) ? c : '?';
  return text;
}

inline std::string quote(llvm::StringRef name) { return "'" + printable(name) + "'"; }

/// The names in quotes, in order.
template <typename Range>
std::string quoteAll(const Range &names) {
  llvm::SmallVector<std::string> quoted;
  for (llvm::StringRef name : names)
    quoted.push_back(quote(name));
  llvm::sort(quoted);
  return quoted.empty() ? "none" : llvm::join(quoted, ", ");
}

} // namespace tfaot::importer
