// Sockets that listen.
#pragma once

#include <string>

#include "core/home/home.h"

namespace rollcall::http {

struct TcpListener {
  Descriptor socket;
  std::string authority;  // With the port that it got, as in "127.0.0.1:7655".
};

// `address` is a loopback HOST:PORT, or empty for the default, which gives way to any free port.
Result<TcpListener> listen_on_loopback(const std::string& address);
Result<Descriptor> listen_at_path(const Path& socket);
// Open to whoever can reach its folder, which is nobody else until that is mounted for them.
Result<Descriptor> listen_for_guests(const Home& home);

}  // namespace rollcall::http
