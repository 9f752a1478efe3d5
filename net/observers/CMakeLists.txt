rollcall_library(observers PUBLIC service)
