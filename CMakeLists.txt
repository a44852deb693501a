cmake_minimum_required(VERSION 3.25)

find_program(CMAKE_C_COMPILER clang-22)
find_program(CMAKE_CXX_COMPILER clang++-22)
project(tfaot VERSION 0.1.0 LANGUAGES C CXX)

include(cmake/Toolchain.cmake)
include(cmake/Libraries.cmake)

foreach(folder runtime dialects targets compiler tools distribution)
  add_subdirectory(${folder})
endforeach()

option(BUILD_TESTING "Build the tests, which need more packages than the compiler" ON)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(test)
else()
  set_target_properties(tfaot-opt tfaot_runtime tfaot_runtime_tsan PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
