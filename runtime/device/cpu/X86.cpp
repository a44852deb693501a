#include "runtime/abi/Manifest_generated.h"
#include "runtime/device/cpu/Processor.h"

#include <cpuid.h>
#include <emmintrin.h>

namespace tfaot::runtime::cpu {
namespace {

using manifest::CpuFeature;

/// The registers that the OS saves, in XCR0: XMM and YMM; and those with the masks and ZMM.
constexpr uint32_t avxState = 0x06;
constexpr uint32_t avx512State = 0xE6;
constexpr uint32_t avx512Bits =
    bit_AVX512F | bit_AVX512CD | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL;

/// MXCSR's bit for reading denormals as zero, if the processor has it. Every 64-bit one does.
uint32_t denormalsAreZero() {
  constexpr uint32_t bit = 0x40;
  if (sizeof(void *) == sizeof(uint64_t))
    return bit;
  constexpr size_t allowedBitsWord = 7;
  // The first Pentium 4s, which lack the bit, leave that word unwritten.
  alignas(16) uint32_t state[128] = {};
  asm("fxsave %0" : "+m"(state));
  return state[allowedBitsWord] & bit;
}

struct Leaf {
  uint32_t eax = 0, ebx = 0, ecx = 0, edx = 0;
};

/// A leaf that the processor lacks reads as zeros.
Leaf readLeaf(uint32_t number, uint32_t subleaf = 0) {
  Leaf leaf;
  __get_cpuid_count(number, subleaf, &leaf.eax, &leaf.ebx, &leaf.ecx, &leaf.edx);
  return leaf;
}

uint32_t savedState() {
  uint32_t low = 0;
  uint32_t high = 0;
  asm volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}

bool hasAll(uint32_t bits, uint32_t wanted) { return (bits & wanted) == wanted; }

} // namespace

uint32_t supportedFeatures() {
  Leaf basic = readLeaf(1);
  // Without OSXSAVE, xgetbv is itself an illegal instruction.
  if (!hasAll(basic.ecx, bit_OSXSAVE | bit_AVX) || !hasAll(savedState(), avxState))
    return 0;
  Leaf extended = readLeaf(7);
  CpuFeature features = CpuFeature::Avx;
  if (hasAll(basic.ecx, bit_FMA))
    features |= CpuFeature::Fma;
  if (hasAll(basic.ecx, bit_F16C))
    features |= CpuFeature::F16c;
  if (hasAll(extended.ebx, bit_AVX2))
    features |= CpuFeature::Avx2;
  if (hasAll(extended.ebx, avx512Bits) && hasAll(savedState(), avx512State))
    features |= CpuFeature::Avx512;
  if (hasAll(extended.ecx, bit_AVX512VNNI))
    features |= CpuFeature::Avx512Vnni;
  // The leaf's first word is the number of its last subleaf.
  if (extended.eax >= 1 && hasAll(readLeaf(7, 1).eax, bit_AVXVNNI))
    features |= CpuFeature::AvxVnni;
  return static_cast<uint32_t>(features);
}

Text<64> processorName() {
  constexpr uint32_t firstNameLeaf = 0x80000002;
  Leaf leaves[] = {readLeaf(firstNameLeaf), readLeaf(firstNameLeaf + 1),
                   readLeaf(firstNameLeaf + 2), Leaf()};
  // Vendors pad it with spaces, on either side.
  std::string_view padded = reinterpret_cast<const char *>(leaves);
  padded.remove_prefix(std::min(padded.find_first_not_of(' '), padded.size()));
  padded.remove_suffix(padded.size() - (padded.find_last_not_of(' ') + 1));
  Text<64> name;
  name.append("%.*s", static_cast<int>(padded.size()), padded.data());
  return name;
}

void relax() { _mm_pause(); }

KernelFloatMode::KernelFloatMode() : saved(_mm_getcsr()) {
  _mm_setcsr(_MM_MASK_MASK | _MM_ROUND_NEAREST | _MM_FLUSH_ZERO_ON | denormalsAreZero());
}

KernelFloatMode::~KernelFloatMode() { _mm_setcsr(saved); }

} // namespace tfaot::runtime::cpu
