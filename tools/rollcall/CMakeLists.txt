rollcall_library(commands PUBLIC api home client Threads::Threads)
add_executable(rollcall main.cc)
target_link_libraries(rollcall PRIVATE commands CLI11::CLI11)
rollcall_warnings(rollcall)
