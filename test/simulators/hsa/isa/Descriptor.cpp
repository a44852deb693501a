#include "test/simulators/hsa/isa/Descriptor.h"

#include "test/simulators/hsa/isa/Instruction.h"

#include "llvm/Support/AMDHSAKernelDescriptor.h"

#include <cstring>

using namespace llvm::amdhsa;

namespace tfaot::simulator::hsa {

Descriptor::Descriptor(const Chip &chip, const void *encoded) {
  kernel_descriptor_t raw;
  static_assert(sizeof raw == bytes);
  std::memcpy(&raw, encoded, bytes);
  uint32_t first = raw.compute_pgm_rsrc1, second = raw.compute_pgm_rsrc2;
  bool isRdna = chip.generation == Generation::Rdna2;

  localBytes = raw.group_segment_fixed_size;
  scratchBytes = raw.private_segment_fixed_size;
  kernargBytes = raw.kernarg_size;
  entryOffset = raw.kernel_code_entry_byte_offset;
  properties = raw.kernel_code_properties;

  waveSize = isRdna && properties & KERNEL_CODE_PROPERTY_ENABLE_WAVEFRONT_SIZE32 ? 32 : 64;
  unsigned vectorGranules =
      1 + AMDHSA_BITS_GET(first, COMPUTE_PGM_RSRC1_GRANULATED_WORKITEM_VGPR_COUNT);
  unsigned scalarGranules =
      1 + AMDHSA_BITS_GET(first, COMPUTE_PGM_RSRC1_GRANULATED_WAVEFRONT_SGPR_COUNT);
  vectorRegisters = vectorGranules * (waveSize == 32 ? 8 : 4);
  // An RDNA wave always has them all.
  scalarRegisters = isRdna ? reg::vcc : scalarGranules * 8;

  mode = AMDHSA_BITS_GET(first, COMPUTE_PGM_RSRC1_FLOAT_ROUND_MODE_32) |
         AMDHSA_BITS_GET(first, COMPUTE_PGM_RSRC1_FLOAT_ROUND_MODE_16_64) << 2 |
         AMDHSA_BITS_GET(first, COMPUTE_PGM_RSRC1_FLOAT_DENORM_MODE_32) << 4 |
         AMDHSA_BITS_GET(first, COMPUTE_PGM_RSRC1_FLOAT_DENORM_MODE_16_64) << 6 |
         AMDHSA_BITS_GET(first, COMPUTE_PGM_RSRC1_GFX6_GFX11_ENABLE_DX10_CLAMP) << 8 |
         AMDHSA_BITS_GET(first, COMPUTE_PGM_RSRC1_GFX6_GFX11_ENABLE_IEEE_MODE) << 9;

  userRegisters = AMDHSA_BITS_GET(second, COMPUTE_PGM_RSRC2_GFX6_GFX120_USER_SGPR_COUNT);
  wantsGroupId = {static_cast<bool>(second & COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_X),
                  static_cast<bool>(second & COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_Y),
                  static_cast<bool>(second & COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_Z)};
  itemIdDimensions = 1 + AMDHSA_BITS_GET(second, COMPUTE_PGM_RSRC2_ENABLE_VGPR_WORKITEM_ID);
}

} // namespace tfaot::simulator::hsa
