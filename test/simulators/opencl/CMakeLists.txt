file(GLOB sources CONFIGURE_DEPENDS *.cpp)
simulator_library(opencl_simulator haswell-icd ${sources})
target_compile_definitions(opencl_simulator PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_link_libraries(opencl_simulator PRIVATE ${CMAKE_DL_LIBS})

# The folder for OCL_ICD_VENDORS.
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/simulators/opencl/haswell.icd
  CONTENT "$<TARGET_FILE:opencl_simulator>\n")
