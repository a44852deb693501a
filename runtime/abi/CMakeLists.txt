# The manifest's C++ classes, for the compiler and the runtime.
# With --force-empty no string or vector is left out, so the runtime never tests one for null.

find_program(FLATC flatc REQUIRED)
set(folder ${PROJECT_BINARY_DIR}/generated/runtime/abi)
add_custom_command(OUTPUT ${folder}/Manifest_generated.h
  COMMAND ${FLATC} --cpp --gen-object-api --scoped-enums --force-empty --cpp-std c++17
          -o ${folder} ${CMAKE_CURRENT_SOURCE_DIR}/Manifest.fbs
  DEPENDS Manifest.fbs)
add_library(tfaot_abi INTERFACE ${folder}/Manifest_generated.h)
tfaot_export_headers(tfaot_abi INTERFACE)
target_include_directories(tfaot_abi SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/generated)
