rollcall_library(service
  PUBLIC core eventlog projections protocol host spdlog::spdlog Threads::Threads
  PRIVATE prometheus-cpp::core)
