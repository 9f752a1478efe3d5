rollcall_library(projections FOLDERS brief conversation counters erasure registry timeline PUBLIC core PRIVATE PkgConfig::re2)
target_sources(projections PRIVATE state.cc)
rollcall_library(history FOLDERS history PUBLIC core PRIVATE PkgConfig::sqlite3)
