tfaot_library(tfaot_graph tfaot_support)
tfaot_dialect(tfaot_graph Graph.td graph)
tfaot_tablegen(tfaot_graph Graph.td Attrs.h.inc -gen-attrdef-decls -attrdefs-dialect=graph)
tfaot_tablegen(tfaot_graph Graph.td Attrs.cpp.inc -gen-attrdef-defs -attrdefs-dialect=graph)
