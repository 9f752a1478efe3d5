file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(rollcalld ${sources})
target_link_libraries(rollcalld PRIVATE http transcripts notify wake fleet CLI11::CLI11)
rollcall_warnings(rollcalld)
