#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "projections/timeline/timeline.h"

namespace rollcall::api {

struct TimelineReply {
  std::vector<timeline::Span> spans;
  std::vector<timeline::Mark> marks;
  Json news;
  bool whole = false;

  static constexpr std::string_view kSchemaName = "Timeline";
  static constexpr std::string_view kRequired = "spans marks whole";
  static constexpr auto kNotes = std::to_array<FieldNote>({
      {"spans", "Oldest first. The first may start before `since`."},
      {"news", "The latest event that tells of its work, as stored."},
      {"whole", "The spans go back to its first event that is not imported."},
  });
};
BOOST_DESCRIBE_STRUCT(TimelineReply, (), (spans, marks, news, whole))

}  // namespace rollcall::api
