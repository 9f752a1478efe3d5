// The order of instance lists, and the cursors that page through it.
#pragma once

#include <string>
#include <string_view>
#include <tuple>

#include "core/base/error.h"
#include "core/base/time.h"

namespace rollcall {

struct ListPosition {
  std::string_view project_key;
  Timestamp last_heartbeat;
  std::string_view instance_id;

  // By project, then newest heartbeat first, then id.
  friend bool operator<(const ListPosition& a, const ListPosition& b) {
    return std::tie(a.project_key, b.last_heartbeat, a.instance_id) <
           std::tie(b.project_key, a.last_heartbeat, b.instance_id);
  }
};

// A cursor names a position, not an offset, so it survives restarts and new registrations.
class ListCursor {
 public:
  static std::string after(const ListPosition& position);
  static Result<ListCursor> parse(std::string_view text);

  ListPosition position() const { return {project_key_, last_heartbeat_, instance_id_}; }

 private:
  std::string project_key_;
  Timestamp last_heartbeat_;
  std::string instance_id_;
};

}  // namespace rollcall
