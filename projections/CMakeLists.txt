rollcall_library(projections PUBLIC core)
