add_subdirectory(unit)
add_subdirectory(math)
add_subdirectory(import)
add_subdirectory(gpu)
