# The runtime, and the stubs of glibc that artifacts are linked against. tfaot carries both.

add_subdirectory(abi)

file(GLOB sources CONFIGURE_DEPENDS
  support/*.cpp os/linux/*.cpp device/*.cpp device/*/*.cpp session/*.cpp main/*.cpp)
add_library(tfaot_runtime STATIC ${sources})
target_link_libraries(tfaot_runtime PUBLIC tfaot_schema)
# These flags hold whatever the build type, since the code runs on other machines than this one.
target_compile_options(tfaot_runtime PRIVATE
  -O2 -g0 -DNDEBUG -march=x86-64 -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections
  -fno-exceptions -fno-rtti -fno-stack-protector -fno-sanitize=all -U_FORTIFY_SOURCE
  -U_GLIBCXX_ASSERTIONS -Werror=global-constructors)

include(os/linux/Imports.cmake)
foreach(library ${glibc_libraries})
  set(stub ${CMAKE_CURRENT_BINARY_DIR}/stubs/${library})
  list(TRANSFORM ${library} REPLACE ".+" ".globl \\0\n.type \\0, @function\n\\0: ret\n"
       OUTPUT_VARIABLE definitions)
  list(JOIN definitions "" definitions)
  file(CONFIGURE OUTPUT ${stub}.s CONTENT "${definitions}" @ONLY)
  file(CONFIGURE OUTPUT ${stub}.map CONTENT "${glibc_version} { global: *; };\n")
  add_custom_command(OUTPUT ${stub}
    COMMAND ${CMAKE_C_COMPILER} --target=x86_64-linux-gnu -fuse-ld=lld -shared -nostdlib -s
            -Wl,-soname,${library},--version-script,${stub}.map ${stub}.s -o ${stub}
    DEPENDS ${stub}.s ${stub}.map)
  list(APPEND stubs ${stub})
endforeach()

add_custom_target(tfaot_runtime_files DEPENDS ${stubs})
add_dependencies(tfaot_runtime_files tfaot_runtime)
set_target_properties(tfaot_runtime_files PROPERTIES
  ARCHIVE ${CMAKE_CURRENT_BINARY_DIR}/libtfaot_runtime.a
  STUBS "${stubs}"
  STUB_FOLDER ${CMAKE_CURRENT_BINARY_DIR}/stubs)
