#pragma once

#include "net/api/operations/fields.h"

namespace rollcall::api {

struct TimelineRequest {
  std::string instance_id;
  std::optional<Timestamp> since;
  std::optional<Timestamp> until;
  std::optional<Timestamp> news_as_of;
  std::string host;
};

inline Declared<TimelineRequest> get_timeline() {
  return {{.name = "get_timeline",
           .method = "GET",
           .path = "/v1/instances/{id}/timeline",
           .title = "Show an instance's timeline",
           .description = "When it worked, waited and stopped, with its prompts, checkpoints and "
                          "failures. It covers the latest 4,000 events that are not imported, on "
                          "this host and on each that had it before."},
          {{&TimelineRequest::instance_id,
            field::instance_id("A full id, or the start of an id or of its six-character hash.")},
           {&TimelineRequest::since, field::since()},
           {&TimelineRequest::until, field::until()},
           {&TimelineRequest::news_as_of,
            {"news_as_of", Kind::kTime, "Give as `news` no event that is later than this."}},
           field::tz(),
           {&TimelineRequest::host, field::host()}}};
}

}  // namespace rollcall::api
