tfaot_library(tfaot_package tfaot_cpu lldCOFF lldELF lldCommon)
target_include_directories(tfaot_package SYSTEM PRIVATE ${LLD_INCLUDE_DIRS})

get_target_property(bundle tfaot_runtime_files BUNDLE)
add_dependencies(tfaot_package tfaot_runtime_files)
set_source_files_properties(RuntimeFiles.cpp PROPERTIES
  COMPILE_DEFINITIONS "RUNTIME_BUNDLE=\"${bundle}\""
  OBJECT_DEPENDS ${bundle}
  SKIP_PRECOMPILE_HEADERS ON)

# FlatBuffers' verifier lets a vector of 64-bit numbers lie on 4 bytes, which x86-64 reads all the same.
if(TFAOT_SANITIZE)
  set_source_files_properties(Artifact.cpp PROPERTIES
    COMPILE_OPTIONS -fno-sanitize=alignment
    SKIP_PRECOMPILE_HEADERS ON)
endif()
