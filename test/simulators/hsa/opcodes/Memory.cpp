// Loads and stores: scalar, flat, global and local. Flat addresses never lie in local memory here.

#include "test/simulators/common/DeviceMemory.h"
#include "test/simulators/hsa/opcodes/Lanewise.h"

#include <algorithm>
#include <bit>

namespace tfaot::simulator::hsa {

static constexpr unsigned wordBytes = 4;

namespace {
/// Where in a register a byte or a halfword goes. The halves keep the rest of the register.
enum Part : unsigned { Whole, LowHalf, HighHalf };
} // namespace

template <unsigned Count>
using Words = std::array<U32, Count>;

/// Puts `T`, a small integer or some `Words`, in one lane of the registers from `index`.
template <typename T>
static void deposit(Wave &wave, unsigned index, unsigned lane, const uint8_t *bytes,
                    unsigned part) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  if constexpr (std::is_integral_v<T>) {
    U32 &word = wave.vector(index)[lane];
    Field field = part == Whole ? Field{} : Field{uint8_t(part == HighHalf ? 16 : 0), 16};
    word = (word & ~field.mask()) | (U32(value) << field.shift & field.mask());
  } else {
    for (U32 word : value)
      wave.vector(index++)[lane] = word;
  }
}

template <typename T>
static void withdraw(const Wave &wave, unsigned index, unsigned lane, uint8_t *bytes,
                     unsigned part) {
  T value;
  if constexpr (std::is_integral_v<T>)
    value = T(wave.vector(index)[lane] >> (part == HighHalf ? 16 : 0));
  else
    for (U32 &word : value)
      word = wave.vector(index++)[lane];
  std::memcpy(bytes, &value, sizeof value);
}

static void loadScalars(Wave &wave, const Instruction &instruction) {
  const Operand &result = instruction.result(), &offset = instruction.source(1);
  U64 address = wave.readScalar<U64>(instruction.source(0)) + instruction.offset +
                wave.readScalar<I64>(offset);
  unsigned size = result.count * wordBytes;
  // LLVM loads a word for a byte, and four for three.
  const uint8_t *bytes = DeviceMemory::get().readWidened(address, size, wordBytes,
                                                         size == wordBytes ? 1 : size / 2 + 1);
  std::memcpy(&wave.scalar(result.index), bytes, size);
  wave.scoreboard.issue(Scoreboard::ScalarMemory, result);
  // What lies on the host is the kernel's arguments.
  if (wave.counter && DeviceMemory::get().find(address)->placement == Placement::Device)
    wave.counter->accessGlobal({&address, 1}, /*mask=*/1, size);
}

/// A vector of addresses, or a vector of 32-bit offsets from the scalar that is source `base`.
static Lanes<U64> globalAddresses(const Wave &wave, const Instruction &instruction, unsigned base) {
  Lanes<U64> addresses;
  U64 start = I64(instruction.offset);
  if (instruction.source(0).count == 2) {
    addresses = wave.read<U64>(instruction, 0);
  } else {
    std::ranges::copy(wave.vector(instruction.source(0).index), addresses.begin());
    start += wave.readScalar<U64>(instruction.source(base));
  }
  for (U64 &address : std::span(addresses).first(wave.size))
    address += start;
  return addresses;
}

template <typename T>
static void loadGlobal(Wave &wave, const Instruction &instruction) {
  Lanes<U64> addresses = globalAddresses(wave, instruction, 1);
  if (wave.counter)
    wave.counter->accessGlobal(addresses, wave.exec(), sizeof(T));
  const DeviceMemory &memory = DeviceMemory::get();
  unsigned index = instruction.result().index, part = instruction.opcode->variant;
  wave.forEachActive([&](unsigned lane) {
    deposit<T>(wave, index, lane, memory.read(addresses[lane], sizeof(T), alignof(T)), part);
  });
  wave.scoreboard.issue(Scoreboard::VectorMemory, instruction.result());
}

template <typename T>
static void storeGlobal(Wave &wave, const Instruction &instruction) {
  Lanes<U64> addresses = globalAddresses(wave, instruction, 2);
  if (wave.counter)
    wave.counter->accessGlobal(addresses, wave.exec(), sizeof(T));
  const DeviceMemory &memory = DeviceMemory::get();
  unsigned index = instruction.source(1).index, part = instruction.opcode->variant;
  wave.forEachActive([&](unsigned lane) {
    withdraw<T>(wave, index, lane, memory.write(addresses[lane], sizeof(T), alignof(T)), part);
  });
  // RDNA counts stores apart.
  if (wave.chip.generation == Generation::Gcn3)
    wave.scoreboard.issue(Scoreboard::VectorMemory);
}

static void countLocal(const Wave &wave, const Lanes<U32> &bases, U32 offset, unsigned size) {
  Lanes<U64> addresses;
  wave.forEachActive([&](unsigned lane) { addresses[lane] = bases[lane] + offset; });
  wave.counter->accessLocal(addresses, wave.exec(), size);
}

/// Calls `access(lane, address, item)` for each active lane.
template <typename T, typename Access>
static void accessLocal(const Wave &wave, const Lanes<U32> &bases, U32 offset, Access access) {
  if (wave.counter)
    countLocal(wave, bases, offset, std::bit_ceil(sizeof(T)));
  U64 limit = wave.chip.generation == Generation::Gcn3 ? wave.scalar(reg::m0) : ~U64{0};
  wave.forEachActive([&](unsigned lane) {
    U32 address = bases[lane] + offset;
    if (address + sizeof(T) > limit)
      violation("out-of-bounds access at offset %u of local memory, which M0 limits to %lu bytes",
                address, limit);
    // A compiler drops the barriers of a group that is one wave, so its lanes cannot race.
    access(lane, address, wave.isWholeGroup ? 0 : wave.firstItem + lane);
  });
}

template <typename T>
static void readLocal(Wave &wave, const Lanes<U32> &bases, U32 offset, unsigned index,
                      unsigned part) {
  accessLocal<T>(wave, bases, offset, [&](unsigned lane, U32 address, unsigned item) {
    deposit<T>(wave, index, lane, wave.local.read<sizeof(T)>(address, item), part);
  });
}

template <typename T>
static void writeLocal(Wave &wave, const Lanes<U32> &bases, U32 offset, unsigned index,
                       unsigned part) {
  accessLocal<T>(wave, bases, offset, [&](unsigned lane, U32 address, unsigned item) {
    withdraw<T>(wave, index, lane, wave.local.write<sizeof(T)>(address, item), part);
  });
}

template <typename T>
static void loadLocal(Wave &wave, const Instruction &instruction) {
  readLocal<T>(wave, wave.read<U32>(instruction, 0), instruction.offset, instruction.result().index,
               instruction.opcode->variant);
  wave.scoreboard.issue(Scoreboard::Local, instruction.result());
}

template <typename T>
static void storeLocal(Wave &wave, const Instruction &instruction) {
  writeLocal<T>(wave, wave.read<U32>(instruction, 0), instruction.offset,
                instruction.source(1).index, instruction.opcode->variant);
  wave.scoreboard.issue(Scoreboard::Local);
}

/// The offsets of a pair count in units of the opcode's variant.
template <typename T>
static void loadLocalPair(Wave &wave, const Instruction &instruction) {
  Lanes<U32> bases = wave.read<U32>(instruction, 0);
  unsigned unit = instruction.opcode->variant, index = instruction.result().index;
  readLocal<T>(wave, bases, instruction.offset * unit, index, Whole);
  readLocal<T>(wave, bases, instruction.secondOffset * unit, index + sizeof(T) / wordBytes, Whole);
  wave.scoreboard.issue(Scoreboard::Local, instruction.result());
}

template <typename T>
static void storeLocalPair(Wave &wave, const Instruction &instruction) {
  Lanes<U32> bases = wave.read<U32>(instruction, 0);
  unsigned unit = instruction.opcode->variant;
  writeLocal<T>(wave, bases, instruction.offset * unit, instruction.source(1).index, Whole);
  writeLocal<T>(wave, bases, instruction.secondOffset * unit, instruction.source(2).index, Whole);
  wave.scoreboard.issue(Scoreboard::Local);
}

static Opcode load(Handler run, unsigned variant = Whole) {
  return {.run = run, .modifiers = Offsets, .variant = variant, .loads = true};
}

static Opcode store(Handler run, unsigned variant = Whole) {
  return {.run = run, .modifiers = Offsets, .results = 0, .variant = variant};
}

template <typename T>
static void addGlobal(OpcodeTable &table, const std::string &loaded, const std::string &stored = "",
                      Part part = Whole) {
  table.add(spell("flat_load_# global_load_#", loaded), load(loadGlobal<T>, part));
  if (!stored.empty())
    table.add(spell("flat_store_# global_store_#", stored), store(storeGlobal<T>, part));
}

template <typename T>
static void addLocal(OpcodeTable &table, const std::string &loaded, const std::string &stored = "",
                     Part part = Whole) {
  table.add("ds_read_" + loaded, load(loadLocal<T>, part));
  if (!stored.empty())
    table.add("ds_write_" + stored, store(storeLocal<T>, part));
}

template <typename T>
static void addLocalPairs(OpcodeTable &table, const std::string &type) {
  table.add("ds_read2_" + type, load(loadLocalPair<T>, sizeof(T)));
  table.add("ds_read2st64_" + type, load(loadLocalPair<T>, 64 * sizeof(T)));
  table.add("ds_write2_" + type, store(storeLocalPair<T>, sizeof(T)));
  table.add("ds_write2st64_" + type, store(storeLocalPair<T>, 64 * sizeof(T)));
}

void addMemory(OpcodeTable &table) {
  table.add("s_load_dword s_load_dwordx2 s_load_dwordx4 s_load_dwordx8 s_load_dwordx16",
            {loadScalars, Offsets});

  addGlobal<uint8_t>(table, "ubyte", "byte");
  addGlobal<uint8_t>(table, "ubyte_d16", "", LowHalf);
  addGlobal<uint8_t>(table, "ubyte_d16_hi", "byte_d16_hi", HighHalf);
  addGlobal<int8_t>(table, "sbyte");
  addGlobal<int8_t>(table, "sbyte_d16", "", LowHalf);
  addGlobal<int8_t>(table, "sbyte_d16_hi", "", HighHalf);
  addGlobal<U16>(table, "ushort", "short");
  addGlobal<U16>(table, "short_d16", "", LowHalf);
  addGlobal<U16>(table, "short_d16_hi", "short_d16_hi", HighHalf);
  addGlobal<I16>(table, "sshort");
  addGlobal<Words<1>>(table, "dword", "dword");
  addGlobal<Words<2>>(table, "dwordx2", "dwordx2");
  addGlobal<Words<3>>(table, "dwordx3", "dwordx3");
  addGlobal<Words<4>>(table, "dwordx4", "dwordx4");

  addLocal<uint8_t>(table, "u8", "b8");
  addLocal<uint8_t>(table, "u8_d16", "", LowHalf);
  addLocal<uint8_t>(table, "u8_d16_hi", "b8_d16_hi", HighHalf);
  addLocal<int8_t>(table, "i8");
  addLocal<int8_t>(table, "i8_d16", "", LowHalf);
  addLocal<int8_t>(table, "i8_d16_hi", "", HighHalf);
  addLocal<U16>(table, "u16", "b16");
  addLocal<U16>(table, "u16_d16", "", LowHalf);
  addLocal<U16>(table, "u16_d16_hi", "b16_d16_hi", HighHalf);
  addLocal<I16>(table, "i16");
  addLocal<Words<1>>(table, "b32", "b32");
  addLocal<Words<2>>(table, "b64", "b64");
  addLocal<Words<3>>(table, "b96", "b96");
  addLocal<Words<4>>(table, "b128", "b128");
  addLocalPairs<Words<1>>(table, "b32");
  addLocalPairs<Words<2>>(table, "b64");
}

} // namespace tfaot::simulator::hsa
