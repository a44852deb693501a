# The settings of CPack, which makes the .deb and the archive.

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_OUTPUT_FILE_PREFIX ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/PackageContents.cmake)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_MONOLITHIC_INSTALL ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME tfaot-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The tfaot project" CACHE STRING "The Maintainer of the .deb")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "ahead-of-time compiler for TensorFlow graphs")
set(CPACK_PACKAGE_DESCRIPTION
    "tfaot compiles a TensorFlow graph into one executable or library that carries\n"
    "machine code for CPUs and GPUs, and needs neither TensorFlow nor Python.")
list(JOIN CPACK_PACKAGE_DESCRIPTION "" CPACK_PACKAGE_DESCRIPTION)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, cmake")

include(CPack)
