find_library(TFAOT_SPIRV_TOOLS SPIRV-Tools REQUIRED)
tfaot_library(tfaot_opencl tfaot_gpu ${TFAOT_SPIRV_TOOLS})
