#pragma once

#include <functional>

#include "core/home/config.h"

namespace rollcall {

struct Launch {
  Json flags = Json::object();  // The lasting flags that were given, as typed.
  bool rebuild = false;
  bool accept_clock = false;
  int64_t started_by = 0;  // The pid of a client that needed a daemon, if nobody asked for one.
  std::function<void()> on_ready;
};

// Serves until SIGINT or SIGTERM.
Status run_daemon(const Home& home, const Launch& launch);

}  // namespace rollcall
