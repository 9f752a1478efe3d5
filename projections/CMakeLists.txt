rollcall_library(projections FOLDERS audit brief conversation counters erasure registry timeline PUBLIC core)
target_sources(projections PRIVATE state.cc)
rollcall_library(history FOLDERS history PUBLIC core PRIVATE PkgConfig::sqlite3)
