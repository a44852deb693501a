// Loads, stores and the conversion of addresses.

#include "test/simulators/common/Violation.h"
#include "test/simulators/cuda/ptx/Instruction.h"

#include <algorithm>

namespace tfaot::simulator::ptx {

/// The generic addresses of the spaces that are not global. No host address is this high.
static constexpr uint64_t windowSize = uint64_t{1} << 32;
static constexpr uint64_t sharedWindow = uint64_t{0xa} << 60, localWindow = uint64_t{0xb} << 60;

static Space spaceAt(uint64_t genericAddress) {
  if (genericAddress - sharedWindow < windowSize)
    return Space::Shared;
  return genericAddress - localWindow < windowSize ? Space::Local : Space::Global;
}

static void checkRange(const char *space, bool writes, uint64_t address, unsigned size,
                       uint64_t limit) {
  if (address % size || address >= limit || address + size > limit)
    violation("%s %s of %u bytes at offset %lu of %lu bytes of %s space",
              address % size ? "misaligned" : "out-of-bounds", writes ? "write" : "read", size,
              address, limit, space);
}

static uint8_t *locateLocal(Warp &warp, bool writes, unsigned lane, uint64_t address,
                            unsigned size) {
  uint64_t limit = warp.launch.kernel->localBytes;
  checkRange(".local", writes, address, size, limit);
  uint8_t *marks = &warp.localWritten[lane * limit + address];
  if (writes)
    std::fill_n(marks, size, 1);
  else if (std::count(marks, marks + size, 0))
    violation("read of memory never written, at offset %lu of .local space", address);
  return &warp.local[lane * limit + address];
}

template <bool Writes>
using Bytes = std::conditional_t<Writes, uint8_t *, const uint8_t *>;

/// The `Size` bytes that `lane` means by `address`, once all checks have passed.
template <Space In, unsigned Size, bool Writes>
[[gnu::always_inline]] static inline Bytes<Writes> locate(Warp &warp, unsigned lane,
                                                          uint64_t address) {
  if constexpr (In == Space::Generic) {
    if (spaceAt(address) == Space::Shared)
      return locate<Space::Shared, Size, Writes>(warp, lane, address);
    if (spaceAt(address) == Space::Local)
      return locate<Space::Local, Size, Writes>(warp, lane, address);
    return locate<Space::Global, Size, Writes>(warp, lane, address);
  } else if constexpr (In == Space::Local) {
    return locateLocal(warp, Writes, lane, address % windowSize, Size);
  } else if constexpr (In == Space::Shared && Writes) {
    return warp.shared.write<Size>(address % windowSize, warp.firstThread + lane);
  } else if constexpr (In == Space::Shared && Size == 16) {
    return warp.shared.readWidened(address % windowSize, warp.firstThread + lane);
  } else if constexpr (In == Space::Shared) {
    return warp.shared.read<Size>(address % windowSize, warp.firstThread + lane);
  } else if constexpr (In == Space::Global && Writes) {
    return warp.global.write(address, Size, Size);
  } else if constexpr (In == Space::Global && (Size == 4 || Size == 16)) {
    // LLVM loads four bytes or words for three.
    return warp.global.readWidened(address, Size, Size, Size / 4 * 3);
  } else if constexpr (In == Space::Global) {
    return warp.global.read(address, Size, Size);
  } else if constexpr (Writes) {
    violation("write to a kernel's parameter");
  } else {
    checkRange(".param", Writes, address, Size, warp.launch.parameters.size());
    return &warp.launch.parameters[address];
  }
}

static void countTransfer(Warp &warp, const Step &step, Mask mask, Space space, unsigned size) {
  Lanes addresses = warp[step.rows[0]];
  Mask shared = 0, global = 0;
  forEachLane(mask, [&](unsigned lane) {
    addresses[lane] += step.immediate;
    Space target = space == Space::Generic ? spaceAt(addresses[lane]) : space;
    if (target == Space::Shared)
      addresses[lane] %= windowSize;
    shared |= Mask{target == Space::Shared} << lane;
    global |= Mask{target == Space::Global} << lane;
  });
  warp.counter->accessLocal(addresses, shared, size);
  warp.counter->accessGlobal(addresses, global, size);
}

/// Moves `Count` elements of the unsigned type `T` for each lane.
template <Space In, typename T, unsigned Count, bool Writes>
static void transfer(Warp &warp, const Step &step, Mask mask) {
  if (warp.counter)
    countTransfer(warp, step, mask, In, Count * sizeof(T));
  const Lanes &bases = warp[step.rows[0]];
  uint64_t offset = step.immediate;
  std::array<Lanes *, Count> data;
  for (unsigned i = 0; i < Count; ++i)
    data[i] = &warp[step.rows[i + 1]];
  forEachLane(mask, [&](unsigned lane) {
    Bytes<Writes> bytes = locate<In, Count * sizeof(T), Writes>(warp, lane, bases[lane] + offset);
    for (unsigned i = 0; i < Count; ++i, bytes += sizeof(T)) {
      if constexpr (Writes)
        *reinterpret_cast<T *>(bytes) = (*data[i])[lane];
      else
        (*data[i])[lane] = *reinterpret_cast<const T *>(bytes);
    }
  });
}

template <typename T, unsigned Count, bool Writes>
static Step::Handler transferIn(Space space) {
  constexpr Step::Handler handlers[] = {
      transfer<Space::Generic, T, Count, Writes>, transfer<Space::Global, T, Count, Writes>,
      transfer<Space::Shared, T, Count, Writes>, transfer<Space::Local, T, Count, Writes>,
      transfer<Space::Parameter, T, Count, Writes>};
  return handlers[static_cast<size_t>(space)];
}

static Space takeSpace(Instruction &in) {
  constexpr Space spaces[] = {Space::Global, Space::Global, Space::Shared, Space::Local,
                              Space::Parameter};
  std::optional<size_t> choice = in.takeOneOf({".global", ".const", ".shared", ".local", ".param"});
  return choice ? spaces[*choice] : Space::Generic;
}

/// The space that an access goes to. If it names a variable, that must be the variable's.
static Space takeSpaceOf(Instruction &in, const Operand &address) {
  Space space = takeSpace(in);
  if (space == Space::Parameter && address.space == Space::Local)
    return Space::Local;
  if (address.space != Space::Generic && address.space != space)
    violation("the variable is in another state space");
  return space;
}

/// Every access takes effect at once, which is all that these could ask for.
static void takeOrdering(Instruction &in) {
  if (in.takeOneOf({".relaxed", ".acquire", ".release"})) {
    in.requireTarget(70);
    in.requireOneOf({".cta", ".gpu", ".sys"});
  } else {
    in.takeOneOf({".weak", ".volatile"});
  }
}

template <bool Writes>
static void decodeTransfer(Instruction &in) {
  if (in.operands.size() != 2 || in.operands[Writes ? 0 : 1].kind != Operand::Address)
    violation("unknown instruction: expected an address and a value");
  const Operand &address = in.operands[Writes ? 0 : 1], &value = in.operands[Writes ? 1 : 0];
  std::vector<Row> data = value.kind == Operand::Vector ? value.elements : std::vector{value.row};
  unsigned count = in.take(".v4") ? 4 : in.take(".v2") ? 2 : 1;
  if (data.size() != count)
    violation("unknown instruction: expected %u elements", count);
  Space space = takeSpaceOf(in, address);
  takeOrdering(in);
  if (!Writes && space == Space::Global && in.take(".nc"))
    in.requireTarget(32);
  Type type = in.takeType("busf", 8);
  if (count * type.bits > 128)
    in.requireTarget(100);

  Step::Rows rows = {address.row};
  std::ranges::copy(data, rows.begin() + 1);
  withInteger(type, [&]<typename T>(T) {
    using U = std::make_unsigned_t<T>;
    auto choose = count == 4   ? transferIn<U, 4, Writes>
                  : count == 2 ? transferIn<U, 2, Writes>
                               : transferIn<U, 1, Writes>;
    in.emit(choose(space), rows, address.offset);
    if (!Writes && std::is_signed_v<T>)
      for (Row row : data)
        in.compute([](T a) { return a; }, {row, row});
  });
}

static void decodeCvta(Instruction &in) {
  in.requireOneOf({".u64"});
  Space space = takeSpace(in);
  if (space == Space::Generic || space == Space::Parameter)
    violation("unknown instruction: no window is simulated for that space");
  uint64_t window = space == Space::Shared ? sharedWindow : space == Space::Local ? localWindow : 0;
  Step::Rows rows = in.scalars(2);
  rows[2] = in.constant(in.take(".to") ? -window : window);
  in.compute([](uint64_t address, uint64_t shift) { return address + shift; }, rows);
}

Decoders memoryDecoders() {
  return {{"ld", decodeTransfer<false>}, {"st", decodeTransfer<true>}, {"cvta", decodeCvta}};
}

} // namespace tfaot::simulator::ptx
