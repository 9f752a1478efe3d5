find_package(GTest REQUIRED)
include(GoogleTest)

# One program, unoptimised and with a precompiled header: the tests take far longer to build than
# to run. A new tests/FOLDER/NAME_test.cc is picked up by itself.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS
  core/*_test.cc eventlog/*_test.cc faults/*_test.cc net/*_test.cc projections/*_test.cc)
file(GLOB support CONFIGURE_DEPENDS support/*.cc faults/faulty_disk.cc)
add_executable(rollcall_tests ${sources} ${support})
target_link_libraries(rollcall_tests PRIVATE commands http transcripts wake RocksDB::rocksdb-shared
  PkgConfig::libzstd PkgConfig::sqlite3 GTest::gtest_main)
target_compile_options(rollcall_tests PRIVATE -O0)
rollcall_warnings(rollcall_tests)
target_precompile_headers(rollcall_tests PRIVATE
  <chrono> <filesystem> <random> <ranges> <thread>
  <boost/outcome/basic_result.hpp> <fmt/core.h> <gtest/gtest.h> <nlohmann/json.hpp>)
# The linter reads a unity build, and cannot use the compiler's precompiled header.
if(CMAKE_UNITY_BUILD)
  set_target_properties(rollcall_tests PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
endif()
# The limit is for one that hangs, and leaves room for the sanitizers.
gtest_discover_tests(rollcall_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
  PROPERTIES TIMEOUT 900)

add_subdirectory(fuzz)
