tfaot_library(tfaot_dialects RECURSE)
tfaot_dialect(tfaot_dialects graph/Graph.td graph)
