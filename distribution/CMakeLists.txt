# What is installed, by component. Every destination is relative, so the tree can be moved.
#
#   compiler   the program, linked to this machine's LLVM     cmake --install, the .deb
#   portable   the program with every library that it needs   the archive
#   support    the manual, examples and CMake package         all three
#   ptxas      NVIDIA's, which may not be passed on           cmake --install

set_target_properties(tfaot PROPERTIES INSTALL_RPATH ${LLVM_LIBRARY_DIR})
install(TARGETS tfaot DESTINATION bin COMPONENT compiler)
install(PROGRAMS ${PROJECT_BINARY_DIR}/libexec/ptxas DESTINATION libexec COMPONENT ptxas OPTIONAL)

set(portable COMPONENT portable EXCLUDE_FROM_ALL)
install(TARGETS tfaot DESTINATION lib/tfaot ${portable})
install(PROGRAMS launcher DESTINATION bin RENAME tfaot ${portable})
install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND
  \"${CMAKE_CURRENT_SOURCE_DIR}/carry-libraries\" \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}\")"
  ${portable})

# The man page and the completions are written from `tfaot --help`, so they cannot drift from it.
find_package(Python3 3.9 REQUIRED)
set(here ${CMAKE_CURRENT_BINARY_DIR})
set(described ${here}/tfaot.1 ${here}/tfaot.bash ${here}/_tfaot)
file(GLOB describers CONFIGURE_DEPENDS describe/*.py)
add_custom_command(OUTPUT ${described}
  COMMAND Python3::Interpreter -B -m describe $<TARGET_FILE:tfaot> ${here}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS tfaot ${describers}
  VERBATIM)
add_custom_target(tfaot-manual ALL DEPENDS ${described})

include(CMakePackageConfigHelpers)
write_basic_package_version_file(tfaotConfigVersion.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME support)
install(FILES ${here}/tfaot.1 DESTINATION share/man/man1)
install(FILES ${here}/tfaot.bash DESTINATION share/bash-completion/completions RENAME tfaot)
# Debian's zsh looks in the second folder under /usr, and in the first under /usr/local.
install(FILES ${here}/_tfaot DESTINATION share/zsh/site-functions)
install(FILES ${here}/_tfaot DESTINATION share/zsh/vendor-completions)
install(FILES tfaotConfig.cmake tfaotAddModel.cmake ${here}/tfaotConfigVersion.cmake
        DESTINATION share/cmake/tfaot)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/tfaot RENAME copyright)
install(FILES NOTICE DESTINATION share/doc/tfaot)
# Not under share/doc, which small images leave out.
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples DESTINATION share/tfaot
        PATTERN __pycache__ EXCLUDE)

include(Packages.cmake)
