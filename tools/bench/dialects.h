// How each server is told of a heartbeat, so that one load generator can drive them all.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "tools/bench/bench.h"

namespace rollcall::bench {

// One for each connection.
class Dialect {
 public:
  virtual ~Dialect() = default;
  virtual void ask(std::string& out, std::string_view instance_id, unsigned context_percent) = 0;
  // Whether `in` completes the reply. Removes what it has read, adds to `out` whatever the
  // protocol owes the server, and throws if the reply is anything but a success.
  virtual bool take_reply(std::string& in, std::string& out) = 0;
};

// By `protocol`: http (rollcall), resp (Redis) or grpc (etcd).
std::unique_ptr<Dialect> make_dialect(const Arguments& args);

}  // namespace rollcall::bench
