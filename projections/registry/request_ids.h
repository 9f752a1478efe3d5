#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>

#include <boost/unordered/unordered_flat_map.hpp>

#include "core/events/line.h"

namespace rollcall {

// Where the newest request ids were first used. Only a digest of each is kept: the event at that
// seq has the id itself, and the hash of its request. WriteQueue tells a retry by those.
class RequestIds {
 public:
  void apply(const EventLine& event);
  // `request_id` is as in EventLine: JSON, quotes included.
  std::optional<Seq> find(std::string_view request_id) const;

  std::string save() const;
  static RequestIds load(std::string_view saved);

 private:
  void remember(uint64_t digest, Seq seq);

  boost::unordered_flat_map<uint64_t, Seq> first_use_;
  std::deque<uint64_t> oldest_first_;
};

}  // namespace rollcall
