# CPack reads this once for each generator. No package has the component ptxas.

list(GET CPACK_INSTALL_CMAKE_PROJECTS 0 build)
set(program portable)
if(CPACK_GENERATOR STREQUAL "DEB")
  set(program compiler)
endif()
set(CPACK_INSTALL_CMAKE_PROJECTS "${build};tfaot;${program};/" "${build};tfaot;support;/")
