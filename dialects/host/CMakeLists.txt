tfaot_library(tfaot_host)
tfaot_dialect(tfaot_host Host.td host)
tfaot_enums(tfaot_host Host.td)
