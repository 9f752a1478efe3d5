rollcall_library(host PUBLIC core PRIVATE tomlplusplus::tomlplusplus)
