# Only clang can link it, so it is built on request alone: see tools/fuzz.
add_executable(rollcall_fuzz EXCLUDE_FROM_ALL main.cc formats.cc requests.cc)
target_link_libraries(rollcall_fuzz PRIVATE api)
target_link_options(rollcall_fuzz PRIVATE -fsanitize=fuzzer)
rollcall_warnings(rollcall_fuzz)
target_compile_definitions(rollcall_fuzz PRIVATE
  SAMPLE_TRANSCRIPTS="${PROJECT_SOURCE_DIR}/tests/e2e/history/transcripts")
