tfaot_library(tfaot_vulkan tfaot_gpu)
