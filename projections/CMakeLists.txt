rollcall_library(projections PUBLIC core PRIVATE PkgConfig::re2)
