add_subdirectory(common)

# Ops register themselves. Nothing refers to them by name, so the linker would leave them out.
add_library(tfaot_tensorflow_ops INTERFACE)
foreach(family array image linalg math nn quantized random sparse state)
  add_subdirectory(${family})
  target_link_libraries(tfaot_tensorflow_ops INTERFACE
    $<LINK_LIBRARY:WHOLE_ARCHIVE,tfaot_${family}_ops>)
endforeach()
