cmake_minimum_required(VERSION 3.25)

find_program(CMAKE_C_COMPILER clang-22)
find_program(CMAKE_CXX_COMPILER clang++-22)
project(tfaot VERSION 0.1.0 LANGUAGES C CXX)

include(cmake/Toolchain.cmake)
include(cmake/Libraries.cmake)

enable_testing()
foreach(folder runtime dialects targets compiler tools test)
  add_subdirectory(${folder})
endforeach()
