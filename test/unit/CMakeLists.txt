find_package(GTest REQUIRED)

add_library(tfaot_handwritten_program OBJECT HandwrittenProgram.cpp)
target_include_directories(tfaot_handwritten_program PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(tfaot_handwritten_program PRIVATE -fPIC -fno-exceptions -fno-sanitize=all)

file(GLOB tests CONFIGURE_DEPENDS *Test.cpp)
add_executable(tfaot-unit-tests ${tests} HandwrittenModel.cpp Scratch.cpp)
# Not GTest::gtest_main: the runtime's archive has a main too.
target_sources(tfaot-unit-tests PRIVATE Main.cpp)
target_link_libraries(tfaot-unit-tests PRIVATE tfaot_package tfaot_runtime GTest::gmock)
target_compile_options(tfaot-unit-tests PRIVATE -O0)
target_compile_definitions(tfaot-unit-tests PRIVATE
  HANDWRITTEN_OBJECT="$<TARGET_OBJECTS:tfaot_handwritten_program>")
add_dependencies(tfaot-unit-tests tfaot_handwritten_program)
add_test(NAME unit COMMAND tfaot-unit-tests)
