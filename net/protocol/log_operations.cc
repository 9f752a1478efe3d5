#include "net/protocol/table.h"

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
                      .choices = {"asc", "desc"}}},
       .reply = "Event",
       .media_type = kLinesType},
  };
}

}  // namespace rollcall
