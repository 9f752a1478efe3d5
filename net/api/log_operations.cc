#include "net/api/table.h"

namespace rollcall {
namespace field {
namespace {

Field since() {
  return {
      "since", Kind::kTime,
      "From this time on, such as 2026-03-02T09:00:00Z, 'today 14:00' or 2h for two hours ago."};
}
Field until() { return {"until", Kind::kTime, "Up to, but not including, this time."}; }

Field only_instance() {
  return {.name = "instance_id",
          .description = "Only this instance: its id, or the start of its id or hash.",
          .max_chars = 256};
}

Field size() { return count("size", "The tree's size; by default the log's.", 1); }

Field file() {
  return {"file", Kind::kText,
          "Only tool calls that touched this file: its path, or the end of its path."};
}

}  // namespace
}  // namespace field

std::vector<Operation> log_operations() {
  return {
      {.name = "query_events",
       .method = "GET",
       .path = "/v1/events",
       .is_tool = true,
       .title = "Read the log",
       .description = "Read recorded events, oldest first unless order is desc. To go on from a "
                      "page, pass its last seq as `after`, or as `before` when descending.",
       .arguments = {field::since(),
                     field::until(),
                     field::tz(),
                     field::count("after", "Only events after this seq."),
                     field::count("before", "Only events before this seq."),
                     field::only_instance(),
                     field::project("Only this project."),
                     {"event_type", Kind::kText, "Only these types, separated by commas."},
                     {"exclude_event_type", Kind::kText, "Not these types, separated by commas."},
                     field::file(),
                     {"contains", Kind::kText,
                      "Only events that mention this text, in any letter case."},
                     field::count("limit", "The most to give.", 1),
                     {.name = "order",
                      .kind = Kind::kChoice,
                      .description = "asc, or desc for newest first.",
                      .choices = {"asc", "desc"}},
                     field::host()},
       .reply = "Event",
       .media_type = kLinesType},
      {.name = "get_activity",
       .method = "GET",
       .path = "/v1/activity",
       .is_tool = true,
       .title = "Summarise activity",
       .description =
           "A short digest of what agents did: their latest prompts, commands, files and failures. "
           "Give `since` for what happened lately, or `file` for who touched it. Edits made by "
           "shell commands are not seen.",
       .arguments = {field::since(), field::until(), field::tz(), field::only_instance(),
                     field::project("Only this project."), field::file(), field::any_host()},
       .reply = "Activity"},
      {.name = "log_head",
       .method = "GET",
       .path = "/v1/log/head",
       .title = "The signed head",
       .description = "The log's origin, size and root, as a C2SP checkpoint signed with Ed25519.",
       .arguments = {field::host()},
       .reply = "Text",
       .media_type = kTextType},
      {.name = "log_key",
       .method = "GET",
       .path = "/v1/log/key",
       .title = "The verifier key",
       .description = "The key that checks heads, in signed-note form.",
       .arguments = {field::host()},
       .reply = "Text",
       .media_type = kTextType},
      {.name = "inclusion_proof",
       .method = "GET",
       .path = "/v1/log/proof/inclusion",
       .title = "Prove an event",
       .description = "An RFC 6962 proof that an event is in the tree of a given size.",
       .arguments = {field::count("seq", "The event.", 1).needed(), field::size(), field::host()},
       .reply = "Proof"},
      {.name = "consistency_proof",
       .method = "GET",
       .path = "/v1/log/proof/consistency",
       .title = "Prove growth",
       .description = "An RFC 6962 proof that the tree of one size extends that of a smaller.",
       .arguments = {field::count("old_size", "The smaller size.").needed(), field::size(),
                     field::host()},
       .reply = "Proof"},
      {.name = "export",
       .method = "POST",
       .path = "/v1/log/export",
       .access = Access::kWrite,
       .title = "Seal a window",
       .description = "Appends log_sealed, and gives a head and the proof of a window's edges. "
                      "`rollcall export` makes a whole export from them.",
       .arguments = {field::since(), field::until(), field::tz(), field::host()},
       .reply = "Seal"},
      {.name = "backup",
       .method = "POST",
       .path = "/v1/log/backup",
       .access = Access::kSocketOnly,
       .title = "Back up",
       .description = "Copies the log and its key. Served on the Unix socket only.",
       .arguments = {{"dir", Kind::kText, "The absolute path of a new folder.", true}},
       .reply = "Backup"},
  };
}

}  // namespace rollcall
