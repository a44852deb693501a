tfaot_library(tfaot_support)
tfaot_enums(tfaot_support DType.td)
