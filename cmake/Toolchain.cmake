# Language settings, and the packages that the compiler is built on.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_link_options(-fuse-ld=lld)

# The compiler spends its time inside LLVM, so more than -O1 only slows the build.
if(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O1)
endif()
add_compile_options(-Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers)

option(TFAOT_SANITIZE "Check memory and undefined behaviour, and build the fuzzers" OFF)
if(TFAOT_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize=vptr,function)
  add_compile_options(${sanitizers} -fno-sanitize-recover=all -gline-tables-only)
  add_link_options(${sanitizers})
endif()

option(TFAOT_JOIN_SOURCES "Compile files together: quicker from cold, slower after an edit" ON)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER
      ${CMAKE_COMMAND} -E env CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${CCACHE})
endif()

find_package(MLIR 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)
find_package(LLD REQUIRED CONFIG HINTS ${LLVM_LIBRARY_DIR}/cmake/lld)
