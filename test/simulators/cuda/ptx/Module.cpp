#include "test/simulators/cuda/ptx/Module.h"

#include "test/simulators/common/DeviceMemory.h"
#include "test/simulators/common/Violation.h"
#include "test/simulators/cuda/ptx/Type.h"

#include <algorithm>
#include <charconv>

namespace tfaot::simulator::ptx {

/// Removes the number that `text` starts with.
static unsigned takeNumber(std::string_view &text) {
  unsigned number = 0;
  text.remove_prefix(std::from_chars(text.begin(), text.end(), number).ptr - text.begin());
  return number;
}

static std::optional<Header> parseHeader(Lexer &lexer) {
  if (!lexer.accept(".version"))
    return std::nullopt;
  std::string_view version = lexer.next();
  unsigned major = takeNumber(version);
  if (!version.starts_with('.') || !lexer.accept(".target") || !lexer.peek().starts_with("sm_"))
    return std::nullopt;
  version.remove_prefix(1);
  std::string_view target = lexer.next().substr(3);
  return Header{10 * major + takeNumber(version), takeNumber(target),
                target.empty() ? '\0' : target.front()};
}

std::optional<Header> parseHeader(std::string_view text) {
  if (text.empty())
    return std::nullopt;
  Lexer lexer(text);
  return parseHeader(lexer);
}

static std::vector<uint8_t> parseInitializer(Lexer &lexer, Type type) {
  std::vector<uint8_t> contents;
  bool isList = lexer.accept("{");
  do {
    uint64_t value = lexer.literal();
    for (unsigned byte = 0; byte < type.bytes(); ++byte)
      contents.push_back(value >> 8 * byte);
  } while (isList && lexer.accept(","));
  if (isList)
    lexer.expect("}");
  return contents;
}

Declaration parseDeclaration(Lexer &lexer) {
  uint64_t alignment = lexer.accept(".align") ? lexer.literal() : 1;
  std::optional<Type> type = Type::named(lexer.peek());
  if (!type || type->kind == Type::Predicate)
    unknown("type", lexer.peek());
  lexer.next();
  if (lexer.accept(".ptr")) {
    lexer.accept(".global");
    if (lexer.accept(".align"))
      lexer.literal();
  }

  Declaration variable = {lexer.next(), type->bytes(),
                          std::max<uint64_t>(alignment, type->bytes())};
  if (lexer.accept("[")) {
    variable.size *= lexer.literal();
    lexer.expect("]");
  }
  if (lexer.accept("="))
    variable.contents = parseInitializer(lexer, *type);
  return variable;
}

static std::vector<Declaration> parseParameters(Lexer &lexer) {
  std::vector<Declaration> parameters;
  if (!lexer.accept("(") || lexer.accept(")"))
    return parameters;
  do {
    lexer.expect(".param");
    parameters.push_back(parseDeclaration(lexer));
  } while (lexer.accept(","));
  lexer.expect(")");
  return parameters;
}

static Extents parseExtents(Lexer &lexer) {
  Extents extents = {1, 1, 1};
  for (uint32_t &extent : extents) {
    extent = lexer.literal();
    if (!lexer.accept(","))
      break;
  }
  return extents;
}

static void parseTuningDirectives(Lexer &lexer, Kernel &kernel) {
  while (lexer.peek() != "{") {
    if (lexer.accept(".reqntid"))
      kernel.requiredBlock = parseExtents(lexer);
    else if (lexer.accept(".maxntid"))
      kernel.maxBlock = parseExtents(lexer);
    else if (lexer.accept(".minnctapersm") || lexer.accept(".maxnreg"))
      lexer.literal();
    else
      unknown("directive", lexer.peek());
  }
}

static void skipBlock(Lexer &lexer) {
  lexer.expect("{");
  while (!lexer.accept("}")) {
    if (lexer.peek() == "{")
      skipBlock(lexer);
    else
      lexer.next();
  }
}

void Module::parseFunction(Lexer &lexer, bool isKernel) {
  std::vector<Declaration> results = parseParameters(lexer);
  std::string_view name = lexer.next();
  std::vector<Declaration> parameters = parseParameters(lexer);
  if (isKernel) {
    kernels[name].name = name;
    parseTuningDirectives(lexer, kernels[name]);
  }
  lexer.accept(".noreturn");
  if (!isKernel && lexer.accept(";"))
    return;
  functions.try_emplace(name, Function{std::move(results), std::move(parameters), lexer});
  skipBlock(lexer);
}

void Module::parseGlobal(Lexer &lexer) {
  Declaration variable = parseDeclaration(lexer);
  lexer.expect(";");
  DeviceMemory &memory = DeviceMemory::get();
  Block *block = memory.allocate(variable.size);
  if (!block)
    violation("no room for a variable of %lu bytes", variable.size);
  // What the initializer leaves out is zero.
  variable.contents.resize(variable.size);
  std::ranges::copy(variable.contents, memory.write(block->address, variable.size));
  globalAddresses[variable.name] = block->address;
}

Module::Module(std::string_view source, Header header) : text(source), header(header) {
  Lexer lexer(text);
  Site site([&] { return "PTX at `" + std::string(lexer.statement()) + "`"; });
  parseHeader(lexer);
  lexer.expect(".address_size");
  lexer.expect("64");
  while (!lexer.peek().empty()) {
    std::string_view directive = lexer.next();
    if (directive == ".entry" || directive == ".func") {
      parseFunction(lexer, directive == ".entry");
    } else if (directive == ".global" || directive == ".const") {
      parseGlobal(lexer);
    } else if (directive == ".shared") {
      Declaration variable = parseDeclaration(lexer);
      sharedVariables[variable.name] = variable;
      lexer.expect(";");
    } else if (directive != ".visible" && directive != ".weak") {
      unknown("directive", directive);
    }
  }
  for (auto &[name, kernel] : kernels)
    decodeKernel(*this, functions.at(name), kernel);
}

Module::~Module() {
  for (auto [name, address] : globalAddresses)
    DeviceMemory::get().free(address);
}

} // namespace tfaot::simulator::ptx
