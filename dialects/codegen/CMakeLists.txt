tfaot_library(tfaot_codegen)
tfaot_dialect(tfaot_codegen Codegen.td codegen)
tfaot_tablegen(tfaot_codegen Codegen.td Attrs.h.inc -gen-attrdef-decls -attrdefs-dialect=codegen)
tfaot_tablegen(tfaot_codegen Codegen.td Attrs.cpp.inc -gen-attrdef-defs -attrdefs-dialect=codegen)
