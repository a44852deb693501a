foreach(stage import ops plan transforms package generate)
  add_subdirectory(${stage})
endforeach()

tfaot_library(tfaot_compiler LINK tfaot_import tfaot_ops tfaot_transforms tfaot_plan tfaot_generate)
