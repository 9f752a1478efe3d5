add_subdirectory(rollcalld)
add_subdirectory(rollcall)
add_subdirectory(packaging)
add_subdirectory(bench EXCLUDE_FROM_ALL)
