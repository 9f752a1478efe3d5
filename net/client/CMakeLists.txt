rollcall_library(client PUBLIC core)
