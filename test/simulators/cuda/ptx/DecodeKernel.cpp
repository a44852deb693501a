// Walks a kernel's statements, resolves their names, and hands each instruction to its decoder.

#include "test/simulators/common/Violation.h"
#include "test/simulators/cuda/ptx/Instruction.h"
#include "test/simulators/cuda/ptx/Module.h"

#include <algorithm>
#include <deque>
#include <limits>

namespace tfaot::simulator::ptx {
namespace {

/// A register's row; or a variable's address, in a constant row, and its space.
using Scope = std::map<std::string, Operand, std::less<>>;

/// Decodes one function, or one call of it.
class BodyDecoder {
public:
  BodyDecoder(const Module &module, Kernel &kernel, Scope &kernelScope, const Function &function,
              Scope parameters, const BodyDecoder *caller)
      : module(module), kernel(kernel), kernelScope(kernelScope), function(function),
        caller(caller), lexer(function.body), scopes{std::move(parameters)} {}

  void decode();

private:
  void parseStatement();
  void parseUpToSemicolon(std::string_view first, Step common);
  void parseBlock();
  void parseRegisters();
  void parseVariable(Space space);
  void parseLabel(std::string_view name);
  void parseInstruction(std::string_view opcode, Step common);
  void parseIndexedBranch(Instruction &instruction);
  void parseCall(Instruction &instruction);
  std::vector<Operand> parseArguments();
  Operand parseOperand();
  Operand lookUp(std::string_view name);
  uint32_t label(std::string_view name);

  const Module &module;
  Kernel &kernel;
  /// The special registers, and the module's shared variables that were used so far.
  Scope &kernelScope;
  const Function &function;
  const BodyDecoder *caller;
  Lexer lexer;
  std::string_view statement;
  std::deque<Scope> scopes;
  std::map<std::string_view, uint32_t> labels;
  std::map<std::string_view, std::vector<uint32_t>> branchTables;
};

} // namespace

static constexpr uint32_t unplaced = std::numeric_limits<uint32_t>::max();
/// Where `ret` goes. No label of the text can have this name.
static constexpr std::string_view endLabel = "<end>";

/// Puts `variable` at the end of a space that has `used` bytes, and returns its address.
static uint64_t place(const Declaration &variable, uint64_t &used) {
  uint64_t address = (used + variable.alignment - 1) / variable.alignment * variable.alignment;
  used = address + variable.size;
  return address;
}

void BodyDecoder::decode() {
  Site site([&] { return describeSite(kernel, statement); });
  lexer.expect("{");
  parseBlock();
  kernel.stepOfLabel[label(endLabel)] = kernel.steps.size();
  for (auto [name, number] : labels)
    if (kernel.stepOfLabel[number] == unplaced)
      unknown("label", name);
}

void BodyDecoder::parseBlock() {
  scopes.emplace_front();
  while (!lexer.accept("}"))
    parseStatement();
  scopes.pop_front();
}

void BodyDecoder::parseStatement() {
  statement = lexer.statement();
  Step common = {.guard = sinkRow, .text = statement};
  if (lexer.accept("@")) {
    common.guardIsNegated = lexer.accept("!");
    common.guard = lookUp(lexer.next()).row;
  }
  std::string_view first = lexer.next();
  if (first == "{")
    parseBlock();
  else if (lexer.accept(":"))
    parseLabel(first);
  else
    parseUpToSemicolon(first, common);
}

void BodyDecoder::parseUpToSemicolon(std::string_view first, Step common) {
  if (first == ".reg")
    parseRegisters();
  else if (first == ".shared")
    parseVariable(Space::Shared);
  else if (first == ".local" || first == ".param")
    parseVariable(Space::Local);
  else if (first == ".pragma")
    lexer.next();
  else
    parseInstruction(first, common);
  lexer.expect(";");
}

void BodyDecoder::parseRegisters() {
  if (std::string_view type = lexer.next(); !Type::named(type))
    unknown("type", type);
  do {
    std::string name(lexer.next());
    if (!lexer.accept("<")) {
      scopes.front()[name] = {.row = kernel.rowCount++};
      continue;
    }
    for (uint64_t i = 0, count = lexer.literal(); i < count; ++i)
      scopes.front()[name + std::to_string(i)] = {.row = kernel.rowCount++};
    lexer.expect(">");
  } while (lexer.accept(","));
}

void BodyDecoder::parseVariable(Space space) {
  Declaration variable = parseDeclaration(lexer);
  uint64_t address =
      place(variable, space == Space::Shared ? kernel.sharedBytes : kernel.localBytes);
  scopes.front()[std::string(variable.name)] = {.row = kernel.constant(address), .space = space};
}

void BodyDecoder::parseLabel(std::string_view name) {
  if (lexer.accept(".branchtargets")) {
    do
      branchTables[name].push_back(label(lexer.next()));
    while (lexer.accept(","));
    lexer.expect(";");
    return;
  }
  uint32_t number = label(name);
  if (kernel.stepOfLabel[number] != unplaced)
    violation("the label is defined twice");
  kernel.stepOfLabel[number] = kernel.steps.size();
}

void BodyDecoder::parseInstruction(std::string_view opcode, Step common) {
  Instruction instruction(opcode, common, module.header, kernel);
  std::string_view name = instruction.name;
  if (name == "bra" || name == "ret") {
    emitJump(instruction, label(name == "ret" ? endLabel : lexer.next()));
  } else if (name == "brx") {
    parseIndexedBranch(instruction);
  } else if (name == "call") {
    parseCall(instruction);
  } else {
    if (lexer.peek() != ";")
      do
        instruction.operands.push_back(parseOperand());
      while (lexer.accept(","));
    decodeInstruction(instruction);
  }
  instruction.checkAllTaken();
}

void BodyDecoder::parseIndexedBranch(Instruction &instruction) {
  Row index = parseOperand().row;
  lexer.expect(",");
  std::string_view table = lexer.next();
  if (!branchTables.contains(table))
    unknown("branch table", table);
  emitIndexedJump(instruction, index, branchTables[table]);
}

std::vector<Operand> BodyDecoder::parseArguments() {
  std::vector<Operand> arguments;
  if (!lexer.accept("(") || lexer.accept(")"))
    return arguments;
  do
    arguments.push_back(lookUp(lexer.next()));
  while (lexer.accept(","));
  lexer.expect(")");
  return arguments;
}

void BodyDecoder::parseCall(Instruction &instruction) {
  instruction.take(".uni");
  std::vector<Operand> results = parseArguments();
  lexer.accept(",");
  auto callee = module.functions.find(lexer.peek());
  if (callee == module.functions.end())
    unknown("function", lexer.peek());
  lexer.next();
  lexer.accept(",");
  std::vector<Operand> arguments = parseArguments();
  if (instruction.isGuarded())
    violation("a guarded call is not simulated");
  for (const BodyDecoder *active = this; active; active = active->caller)
    if (&active->function == &callee->second)
      violation("recursion is not simulated");

  // The callee's parameters are the caller's variables under other names.
  Scope parameters;
  auto bind = [&](const std::vector<Declaration> &formals, const std::vector<Operand> &actuals) {
    if (formals.size() != actuals.size())
      violation("%zu values are passed for %zu", actuals.size(), formals.size());
    for (size_t i = 0; i < formals.size(); ++i)
      parameters[std::string(formals[i].name)] = actuals[i];
  };
  bind(callee->second.results, results);
  bind(callee->second.parameters, arguments);
  BodyDecoder(module, kernel, kernelScope, callee->second, std::move(parameters), this).decode();
}

Operand BodyDecoder::parseOperand() {
  if (lexer.accept("{")) {
    Operand vector = {.kind = Operand::Vector};
    do
      vector.elements.push_back(parseOperand().row);
    while (lexer.accept(","));
    lexer.expect("}");
    return vector;
  }
  if (lexer.accept("[")) {
    Operand address = parseOperand();
    address.kind = Operand::Address;
    address.offset = lexer.accept("+") ? lexer.literal() : 0;
    lexer.expect("]");
    return address;
  }
  return lexer.atLiteral() ? Operand{.row = kernel.constant(lexer.literal())}
                           : lookUp(lexer.next());
}

Operand BodyDecoder::lookUp(std::string_view name) {
  for (const Scope &scope : scopes)
    if (auto found = scope.find(name); found != scope.end())
      return found->second;
  if (auto found = kernelScope.find(name); found != kernelScope.end())
    return found->second;
  if (auto found = module.globalAddresses.find(name); found != module.globalAddresses.end())
    return {.row = kernel.constant(found->second), .space = Space::Global};
  auto shared = module.sharedVariables.find(name);
  if (shared == module.sharedVariables.end())
    unknown("name", name);
  Row address = kernel.constant(place(shared->second, kernel.sharedBytes));
  return kernelScope[std::string(name)] = {.row = address, .space = Space::Shared};
}

uint32_t BodyDecoder::label(std::string_view name) {
  auto [entry, isNew] = labels.try_emplace(name, kernel.stepOfLabel.size());
  if (isNew)
    kernel.stepOfLabel.push_back(unplaced);
  return entry->second;
}

static Scope specialRegisters() {
  Scope scope = {{"_", {.row = sinkRow}}};
  for (auto [name, first] : {std::pair("%tid.", threadIdRow), std::pair("%ntid.", blockSizeRow),
                             std::pair("%ctaid.", blockIdRow), std::pair("%nctaid.", gridSizeRow)})
    for (Row axis = 0; axis < 3; ++axis)
      scope[std::string(name) + "xyz"[axis]] = {.row = first + axis};
  return scope;
}

void decodeKernel(const Module &module, const Function &function, Kernel &kernel) {
  Scope parameters, kernelScope = specialRegisters();
  for (const Declaration &parameter : function.parameters) {
    uint64_t offset = place(parameter, kernel.parameterBytes);
    kernel.parameters.push_back({offset, parameter.size});
    parameters[std::string(parameter.name)] = {.row = kernel.constant(offset),
                                               .space = Space::Parameter};
  }
  BodyDecoder(module, kernel, kernelScope, function, std::move(parameters), nullptr).decode();
}

} // namespace tfaot::simulator::ptx
