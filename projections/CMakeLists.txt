rollcall_library(projections FOLDERS brief counters erasure registry PUBLIC core PRIVATE PkgConfig::re2)
target_sources(projections PRIVATE state.cc)
rollcall_library(history FOLDERS history PUBLIC core PRIVATE PkgConfig::sqlite3)
