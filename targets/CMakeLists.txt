foreach(folder llvm math kernel cpu gpu amdgpu nvptx opencl vulkan)
  add_subdirectory(${folder})
endforeach()

tfaot_library(tfaot_targets tfaot_cpu tfaot_amdgpu tfaot_nvptx tfaot_opencl tfaot_vulkan)
