tfaot_library(tfaot_ops RECURSE LINK tfaot_dialects)
