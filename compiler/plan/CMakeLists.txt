tfaot_library(tfaot_plan LINK tfaot_dialects)
