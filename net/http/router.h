#pragma once

#include <functional>

#include "net/handlers/service.h"
#include "net/http/guard.h"

namespace rollcall::http {

// Turns requests into calls of the service. Knows no socket.
class Router {
 public:
  using Reply = std::function<void(Outgoing)>;

  // What the header alone settles.
  struct Admission {
    Access clearance = Access::kOpen;
    Route route;  // No operation for POST /mcp and the dashboard's files.
  };

  Router(Service& service, Tokens tokens) : service_(service), tokens_(std::move(tokens)) {}

  // Runs before the body is read.
  Result<Admission> admit(const Incoming& request, const Caller& caller) const;
  // `request` and `reply` must live until `reply` has been called, which may be at once.
  void handle(const Incoming& request, const Admission& admission, const Caller& caller,
              const Reply& reply);

 private:
  Outgoing open_replay(const Incoming& request, Json args);

  Service& service_;
  const Tokens tokens_;
};

}  // namespace rollcall::http
