// The sections of a SPIR-V module, and its types and constants, each of which is declared once.

#pragma once

#include "targets/opencl/TypedPointers.h"

#include <map>
#include <set>
#include <spirv/unified1/spirv.hpp>

namespace tfaot::opencl {

using Words = llvm::SmallVector<uint32_t>;

class SpirVModule {
public:
  using Id = uint32_t;
  /// In the order that they stand.
  enum Section : uint8_t { Imports, EntryPoints, Modes, Names, Decorations, Declarations, Code };

  explicit SpirVModule(unsigned addressBits);

  Id freshId() { return bound++; }
  void add(Section section, spv::Op op, llvm::ArrayRef<uint32_t> operands);
  /// Adds an instruction with a fresh result, and returns that.
  Id addValue(Section section, spv::Op op, Id type, llvm::ArrayRef<uint32_t> operands);

  Id typeId(FullType full);
  Id pointerTypeId(spv::StorageClass storage, Id pointee);
  Id functionTypeId(llvm::ArrayRef<Id> resultAndParameters);
  Id constantId(const llvm::Constant *constant, FullType type);
  Id openClInstructions() const { return instructionSet; }

  Words finish() const;

  static Words literal(llvm::StringRef text, Words before = {});

private:
  /// A type has its result first, and a constant after its type.
  Id declare(spv::Op op, const Words &operands, size_t resultAt = 0);

  unsigned addressBits;
  Id bound = 1;
  Id instructionSet;
  std::set<spv::Capability> capabilities;
  std::array<Words, Code + 1> sections;
  std::map<std::pair<spv::Op, Words>, Id> declared;
};

} // namespace tfaot::opencl
