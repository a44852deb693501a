tfaot_library(tfaot_nvptx tfaot_gpu)
