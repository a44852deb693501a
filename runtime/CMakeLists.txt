# The runtime: once for this machine's tests, and once for each platform that artifacts run on.

add_subdirectory(abi)
include_directories(${PROJECT_SOURCE_DIR})

# These flags hold whatever the build type, since the code runs on other machines than this one.
set(runtime_flags
  -Os -g0 -DNDEBUG -fvisibility=hidden -ffunction-sections -fdata-sections -fno-exceptions -fno-rtti
  -fno-stack-protector -fno-sanitize=all -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS
  -Werror=global-constructors)

file(GLOB core_sources CONFIGURE_DEPENDS support/*.cpp device/*.cpp device/*/*.cpp session/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/(X86|Arm|Inflate).cpp$")
file(GLOB library_sources CONFIGURE_DEPENDS library/*.cpp)
file(GLOB main_sources CONFIGURE_DEPENDS main/*.cpp main/formats/*.cpp)
foreach(os linux windows)
  file(GLOB ${os}_sources CONFIGURE_DEPENDS os/${os}/*.cpp)
  list(FILTER ${os}_sources EXCLUDE REGEX "/Start.cpp$")
endforeach()
file(GLOB libc_sources CONFIGURE_DEPENDS libc/*.cpp)
file(GLOB tensorflow_sources CONFIGURE_DEPENDS tensorflow/*.cpp)

add_library(tfaot_runtime STATIC ${core_sources} ${library_sources} ${main_sources}
                                 ${linux_sources} device/cpu/X86.cpp support/Inflate.cpp)
target_link_libraries(tfaot_runtime PUBLIC tfaot_abi)
target_compile_options(tfaot_runtime PRIVATE ${runtime_flags} -fPIC)
# Tests and fuzzers bring their own main.
set(joinable ${core_sources} ${main_sources} ${linux_sources})
list(FILTER joinable EXCLUDE REGEX "/(Main|Png|Stb).cpp$")
tfaot_join(tfaot_runtime ${joinable})
if(TFAOT_SANITIZE)
  list(JOIN sanitizers " " again)
  target_compile_options(tfaot_runtime PRIVATE "SHELL:${again} -g1 -O1 -UNDEBUG")
  set_source_files_properties(main/formats/Stb.cpp PROPERTIES
                              COMPILE_OPTIONS "-fwrapv;-fno-sanitize=shift")
endif()

# It is never built. It tells the linter these files' flags.
add_library(tfaot_runtime_tensorflow OBJECT EXCLUDE_FROM_ALL ${tensorflow_sources})
target_link_libraries(tfaot_runtime_tensorflow PRIVATE tfaot_abi)
target_compile_options(tfaot_runtime_tensorflow PRIVATE ${runtime_flags})

# A file that includes `ARGN`. As one unit the runtime compiles in a tenth of the time.
function(tfaot_join_sources file)
  list(TRANSFORM ARGN REPLACE ".+" "#include \"\\0\"\n")
  list(JOIN ARGN "" includes)
  file(CONFIGURE OUTPUT ${file} CONTENT "@includes@" @ONLY)
endfunction()

# A test puts this in the place of a static library's own.
tfaot_join_sources(${CMAKE_CURRENT_BINARY_DIR}/Sanitized.cpp ${core_sources} ${linux_sources}
                   ${CMAKE_CURRENT_SOURCE_DIR}/device/cpu/X86.cpp)
add_library(tfaot_runtime_tsan STATIC ${CMAKE_CURRENT_BINARY_DIR}/Sanitized.cpp support/Inflate.cpp)
target_link_libraries(tfaot_runtime_tsan PRIVATE tfaot_abi)
target_compile_options(tfaot_runtime_tsan PRIVATE ${runtime_flags} -fPIC -fsanitize=thread)

include(Platforms.cmake)
