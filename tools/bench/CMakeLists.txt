add_executable(rollcall-bench main.cc dialects.cc load.cc probes.cc storage.cc traffic.cc)
target_link_libraries(rollcall-bench PRIVATE handlers RocksDB::rocksdb-shared)
rollcall_warnings(rollcall-bench)

add_library(rollcall-allocations MODULE allocations.cc)
set_target_properties(rollcall-allocations PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
rollcall_warnings(rollcall-allocations)
add_dependencies(rollcall-bench rollcall-allocations)
