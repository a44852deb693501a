# Builds the C example against an installed tfaot:
#
#   cmake -S examples/cmake -B /tmp/classify && cmake --build /tmp/classify

cmake_minimum_required(VERSION 3.20)
project(classify LANGUAGES C)

find_package(tfaot REQUIRED)
tfaot_add_model(shapes MODEL ../shapes/model.pb TARGETS x86-64)

add_executable(classify ../c/classify.c)
target_link_libraries(classify PRIVATE shapes)
