tfaot_library(tfaot_graph tfaot_support)
tfaot_dialect(tfaot_graph Graph.td graph)
