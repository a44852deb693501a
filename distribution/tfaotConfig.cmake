# What find_package(tfaot) reads. It lies in <prefix>/share/cmake/tfaot, wherever that has moved.

if(CMAKE_VERSION VERSION_LESS 3.20)
  set(tfaot_FOUND FALSE)
  set(tfaot_NOT_FOUND_MESSAGE "tfaot needs CMake 3.20 or later")
  return()
endif()

if(NOT TARGET tfaot::tfaot)
  get_filename_component(_tfaot_folder "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
  get_filename_component(_tfaot_program "${_tfaot_folder}/../../../bin/tfaot" ABSOLUTE)
  add_executable(tfaot::tfaot IMPORTED)
  set_target_properties(tfaot::tfaot PROPERTIES IMPORTED_LOCATION "${_tfaot_program}")
  unset(_tfaot_folder)
  unset(_tfaot_program)
endif()

include("${CMAKE_CURRENT_LIST_DIR}/tfaotAddModel.cmake")
