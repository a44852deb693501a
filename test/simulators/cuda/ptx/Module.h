// The top level of a PTX text: its header, variables and functions.

#pragma once

#include "test/simulators/cuda/ptx/Kernel.h"
#include "test/simulators/cuda/ptx/Lexer.h"

#include <optional>

namespace tfaot::simulator::ptx {

struct Header {
  /// Ten times the major number plus the minor: 71 for `.version 7.1`, 86 for `sm_86`.
  unsigned version, target;
  /// `a` or `f` where the target uses features that later chips lack, else 0.
  char targetSuffix;
};

/// None if the text does not start as PTX does.
std::optional<Header> parseHeader(std::string_view text);

struct Declaration {
  std::string_view name;
  uint64_t size, alignment;
  /// Empty without an initializer.
  std::vector<uint8_t> contents;
};

/// Parses what follows a variable's state space.
Declaration parseDeclaration(Lexer &lexer);

struct Function {
  std::vector<Declaration> results, parameters;
  /// At the body's opening brace.
  Lexer body;
};

/// Loading decodes every kernel, and puts the module's variables in device memory.
class Module {
public:
  Module(std::string_view source, Header header);
  Module(const Module &) = delete;
  Module &operator=(const Module &) = delete;
  ~Module();

  /// Everything else points into it.
  const std::string text;
  const Header header;
  std::map<std::string_view, uint64_t> globalAddresses;
  std::map<std::string_view, Declaration> sharedVariables;
  std::map<std::string_view, Function> functions;
  std::map<std::string_view, Kernel> kernels;

private:
  void parseGlobal(Lexer &lexer);
  void parseFunction(Lexer &lexer, bool isKernel);
};

/// Fills in `kernel` from its body, with every call expanded in place.
void decodeKernel(const Module &module, const Function &function, Kernel &kernel);

} // namespace tfaot::simulator::ptx
