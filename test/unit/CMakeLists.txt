find_package(GTest REQUIRED)

add_library(tfaot_handwritten_program OBJECT HandwrittenProgram.cpp)
target_include_directories(tfaot_handwritten_program PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(tfaot_handwritten_program PRIVATE -fPIC -fno-exceptions -fno-sanitize=all)

file(GLOB tests CONFIGURE_DEPENDS *Test.cpp)
# Main.cpp, and not GTest's own, because the runtime's archive has a main too.
add_executable(tfaot-unit-tests ${tests} HandwrittenModel.cpp Main.cpp Scratch.cpp)
target_link_libraries(tfaot-unit-tests PRIVATE
  tfaot_handwritten_program tfaot_package tfaot_runtime GTest::gmock)
target_compile_options(tfaot-unit-tests PRIVATE -O0)
target_compile_definitions(tfaot-unit-tests PRIVATE
  HANDWRITTEN_OBJECT="$<TARGET_OBJECTS:tfaot_handwritten_program>")
tfaot_join(tfaot-unit-tests ${tests})
add_test(NAME unit COMMAND tfaot-unit-tests)

foreach(language c89 c++98)
  string(REGEX REPLACE "[0-9]+" "" kind ${language})
  add_test(NAME header-is-${language}
    COMMAND ${CMAKE_C_COMPILER} -x ${kind} -std=${language} -pedantic-errors -Wall -Wextra -Werror
            -fsyntax-only ${PROJECT_SOURCE_DIR}/runtime/include/tfaot.h)
endforeach()
