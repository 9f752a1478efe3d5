// How each server is asked to write, so that one load generator can drive them all.
#pragma once

#include <memory>

#include "core/json/json.h"
#include "tools/bench/bench.h"

namespace rollcall::bench {

// One for each connection. A request may be made long before it is sent.
class Dialect {
 public:
  virtual ~Dialect() = default;
  virtual std::string heartbeat(std::string_view instance_id, unsigned context_percent) = 0;
  virtual std::string report(const Json&) { throw std::runtime_error("it takes no reports"); }
  virtual std::string batch(const Json&) { throw std::runtime_error("it takes no batches"); }
  // Whether `in` completes the reply. Removes what it has read, adds to `out` whatever the
  // protocol owes the server, and throws if the reply is anything but a success.
  virtual bool take_reply(std::string& in, std::string& out) = 0;
};

// By `protocol`: http (rollcall), resp (Redis) or grpc (etcd).
std::unique_ptr<Dialect> make_dialect(const Arguments& args);

}  // namespace rollcall::bench
