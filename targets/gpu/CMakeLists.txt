find_library(TFAOT_SPIRV_TOOLS SPIRV-Tools REQUIRED)
tfaot_library(tfaot_gpu tfaot_kernel tfaot_math tfaot_llvm_backend tfaot_abi ${TFAOT_SPIRV_TOOLS})

# The GPU vendors' math libraries are built into the compiler.
find_file(TFAOT_OCML ocml.bc REQUIRED PATH_SUFFIXES amdgcn/bitcode
  PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE} /usr/lib64 ENV ROCM_PATH /opt/rocm
  DOC "ocml.bc, from the ROCm device libraries")

set(cache "$ENV{XDG_CACHE_HOME}")
if(NOT cache)
  set(cache "$ENV{HOME}/.cache")
endif()
set(TFAOT_LIBDEVICE ${cache}/tfaot/libdevice.10.bc CACHE FILEPATH "CUDA's libdevice")
# As a glob, so that the build notices when tools/setup has fetched it.
file(GLOB libdevice CONFIGURE_DEPENDS ${TFAOT_LIBDEVICE})
if(NOT libdevice)
  message(WARNING "There is no ${TFAOT_LIBDEVICE}, so sm_* targets will use tfaot's own "
                  "elementary functions. Run tools/setup, or set TFAOT_LIBDEVICE.")
  set(libdevice ${PROJECT_BINARY_DIR}/generated/empty.bc)
  file(CONFIGURE OUTPUT ${libdevice} CONTENT "")
endif()

set_source_files_properties(MathLibrary.cpp PROPERTIES
  COMPILE_DEFINITIONS "OCML_FILE=\"${TFAOT_OCML}\";LIBDEVICE_FILE=\"${libdevice}\""
  OBJECT_DEPENDS "${TFAOT_OCML};${libdevice}")
