tfaot_library(tfaot_plan tfaot_gpu tfaot_host)
