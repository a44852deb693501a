#include "test/simulators/hsa/isa/Opcode.h"

#include <sstream>

namespace tfaot::simulator::hsa {

const OpcodeTable &OpcodeTable::get() {
  static const OpcodeTable table = [] {
    OpcodeTable all;
    for (auto addFamily : {addComparisons, addControl, addConversions, addDivision, addFloats,
                           addIntegers, addLanes, addMemory, addPacked, addScalars})
      addFamily(all);
    return all;
  }();
  return table;
}

const Opcode *OpcodeTable::find(const std::string &mnemonic) const {
  auto found = opcodes.find(mnemonic);
  return found == opcodes.end() ? nullptr : &found->second;
}

void OpcodeTable::add(const std::string &mnemonics, const Opcode &opcode) {
  std::istringstream words(mnemonics);
  for (std::string mnemonic; words >> mnemonic;)
    if (!opcodes.emplace(mnemonic, opcode).second)
      violation("the semantics of %s are defined twice", mnemonic.c_str());
}

} // namespace tfaot::simulator::hsa
