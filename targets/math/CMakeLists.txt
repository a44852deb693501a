tfaot_library(tfaot_math tfaot_expr)
