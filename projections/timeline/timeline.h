// What an instance was at each moment, by the registry's own fold.
#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "projections/registry/registry.h"

namespace rollcall::timeline {

struct Span {
  ShownAs phase = ShownAs::kActive;
  Timestamp start;
  std::optional<Timestamp> end;

  static constexpr std::string_view kSchemaName = "TimelineSpan";
  static constexpr std::string_view kRequired = "phase start";
  static constexpr auto kNotes = std::to_array<FieldNote>({
      {"phase", "The instance's shown_as."},
      {"end", "The last span has none."},
  });
};
BOOST_DESCRIBE_STRUCT(Span, (), (phase, start, end))

BOOST_DEFINE_ENUM_CLASS(MarkKind, kPrompt, kCheckpoint, kFailure)

struct Mark {
  MarkKind kind = MarkKind::kPrompt;
  Timestamp time;

  static constexpr std::string_view kSchemaName = "TimelineMark";
  static constexpr std::string_view kRequired = "kind time";
};
BOOST_DESCRIBE_STRUCT(Mark, (), (kind, time))

// Whether it is worth showing as the latest thing that an agent did.
bool is_news(const EventLine& event);

// Takes one instance's events in order, and those of one host's log after another's.
class Fold {
 public:
  // For events that do not begin with the registration. The first of them is at `time`, and
  // `present` is the instance as that log has it now.
  void begin_midway(const Instance& present, Timestamp time);
  void add(const Event& event);
  // Another host has taken it over, so it has been silent here since its last event.
  void leave_host();

  const std::vector<Span>& spans() const { return spans_; }
  const std::vector<Mark>& marks() const { return marks_; }

 private:
  void enter(ShownAs phase, Timestamp time);

  Registry registry_;
  Timestamp last_time_;
  std::vector<Span> spans_;
  std::vector<Mark> marks_;
};

}  // namespace rollcall::timeline
