#pragma once

#include <memory>

#include "core/os/files.h"
#include "net/handlers/service.h"
#include "net/http/event_loop.h"
#include "net/http/guard.h"

namespace rollcall::http {

// Serves HTTP on listening sockets, one coroutine for each connection.
class Server {
 public:
  struct Sockets {
    Descriptor tcp;
    Descriptor home;
    Descriptor guest;  // May be absent.
  };

  Server(EventLoop& loop, Service& service, Tokens tokens, Sockets sockets);
  ~Server();

  // Takes no more requests, answers those it has, then calls `drained`.
  void stop(Task drained);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace rollcall::http
