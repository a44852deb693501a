tfaot_library(tfaot_host)
tfaot_dialect(tfaot_host Host.td host)
