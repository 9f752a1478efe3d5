add_subdirectory(rollcalld)
add_subdirectory(rollcall)
