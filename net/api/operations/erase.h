#pragma once

#include "net/api/operations/fields.h"

namespace rollcall::api {

// A filter that is given blank is refused, since passing over it would erase more.
struct EraseRequest {
  std::optional<std::string> instance_id;
  std::optional<std::string> contains;
  std::optional<std::string> project;
  std::optional<Timestamp> until;
  std::optional<Seq> seq;
  std::string reason;
  bool dry_run = false;
};

inline Declared<EraseRequest> erase() {
  return {
      {.name = "erase",
       .method = "POST",
       .path = "/v1/log/erase",
       .access = Access::kSocketOnly,
       .title = "Erase words",
       .description = "Takes the words out of the events that match every filter given, and "
                      "appends log_erased. Answers once they are in none of the daemon's "
                      "files. Served on the Unix socket only."},
      {{&EraseRequest::instance_id,
        {"instance_id", Kind::kVerbatim,
         "This instance and its sub-agents: its id, or the start of its id or hash."}},
       {&EraseRequest::contains,
        {"contains", Kind::kVerbatim, "Events whose words hold this text, in any letter case."}},
       {&EraseRequest::project, {"project", Kind::kVerbatim, "This project's events."}},
       {&EraseRequest::until, {"until", Kind::kTime, "What happened before this time."}},
       field::tz(),
       {&EraseRequest::seq, field::count("seq", "This one event.", 1)},
       {&EraseRequest::reason,
        {.name = "reason",
         .description = "Why. It stays in the log for good.",
         .max_chars = limits::kLineChars}},
       {&EraseRequest::dry_run,
        {"dry_run", Kind::kBoolean, "Show what would be erased, and erase nothing."}}}};
}

}  // namespace rollcall::api
