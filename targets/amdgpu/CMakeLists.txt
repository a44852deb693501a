tfaot_library(tfaot_amdgpu tfaot_gpu)
