foreach(stage import original ops plan transforms package generate)
  add_subdirectory(${stage})
endforeach()

# Nothing refers to a family of ops by name, so the linker would leave it out.
tfaot_library(tfaot_compiler LINK
  tfaot_import $<LINK_LIBRARY:WHOLE_ARCHIVE,tfaot_ops> tfaot_transforms tfaot_plan tfaot_generate
  tfaot_original)
