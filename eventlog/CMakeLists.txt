rollcall_library(eventlog PUBLIC core PRIVATE RocksDB::rocksdb-shared PkgConfig::libzstd)
