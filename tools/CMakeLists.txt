foreach(tool tfaot tfaot-opt)
  file(GLOB sources CONFIGURE_DEPENDS ${tool}/*.cpp)
  add_executable(${tool} ${sources})
  target_link_libraries(${tool} PRIVATE tfaot_calibrate)
  target_include_directories(${tool} PRIVATE ${PROJECT_SOURCE_DIR})
  tfaot_use_llvm(${tool})
  tfaot_join(${tool} ${sources})
endforeach()

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/tools/tfaot/Version.h
     CONTENT "#pragma once\n#define TFAOT_VERSION \"@PROJECT_VERSION@\"\n")
