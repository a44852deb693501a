tfaot_library(tfaot_opencl tfaot_gpu)
