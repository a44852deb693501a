foreach(folder support graph host prim codegen expr)
  add_subdirectory(${folder})
endforeach()

tfaot_library(tfaot_dialects tfaot_graph tfaot_host tfaot_codegen tfaot_expr)
