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
  virtual std::string report(const Json& fields) = 0;
  virtual std::string batch(const Json& fields) = 0;
  // Whether `in` is the whole reply, which it then clears. Throws if that is not a success.
  virtual bool take_reply(std::string& in) = 0;
};

// By `protocol`: http (rollcall) or resp (Redis).
std::unique_ptr<Dialect> make_dialect(const Arguments& args);

}  // namespace rollcall::bench
