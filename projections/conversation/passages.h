// A conversation as it is read: prompts and replies, with the work between them.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/events/event.h"
#include "projections/conversation/markdown.h"

namespace rollcall::conversation {

BOOST_DEFINE_ENUM_CLASS(PassageKind, kPrompt, kReply, kWork, kNote, kSubagent, kSaid, kQuestion,
                        kAnswer)
BOOST_DEFINE_ENUM_CLASS(CallOutcome, kRunning, kAbandoned, kFinished, kFailed, kDenied)

struct Step {
  Json event;
  std::vector<std::string> places;
  std::optional<CallOutcome> outcome;

  static constexpr std::string_view kSchemaName = "ConversationStep";
  static constexpr std::string_view kRequired = "event places";
  static constexpr auto kNotes = std::to_array<FieldNote>({
      {"", "An event or, for a tool call, its start and its end together."},
      {"event", "As stored. A call's end also has the data that only its start gave."},
      {"places", "Each event's seq, with @ and the host if it is in another host's log."},
      {"outcome", "Of a tool call. One is abandoned if its turn or its process ended first."},
  });
};
BOOST_DESCRIBE_STRUCT(Step, (), (event, places, outcome))

struct Subagent {
  InstanceId instance_id;
  std::string host;
  std::string title;
  std::vector<std::string> tags;

  static constexpr std::string_view kSchemaName = "ConversationSubagent";
  static constexpr std::string_view kRequired = "instance_id host tags";
};
BOOST_DESCRIBE_STRUCT(Subagent, (), (instance_id, host, title, tags))

struct Passage {
  PassageKind kind = PassageKind::kWork;
  Timestamp time;
  std::vector<Step> steps;
  std::optional<Subagent> subagent;
  std::vector<Node> markdown;

  static constexpr std::string_view kSchemaName = "ConversationPassage";
  static constexpr std::string_view kRequired = "kind time steps";
  static constexpr auto kNotes = std::to_array<FieldNote>({
      {"time", "When it began, which may be before it was logged."},
      {"steps", "Only work has several, and a sub-agent has none."},
      {"subagent", "Its own conversation is asked for by its id."},
      {"markdown", "The words of a reply, or of what was said before it, parsed."},
  });
};
BOOST_DESCRIBE_STRUCT(Passage, (), (kind, time, steps, subagent, markdown))

struct Position {
  uint64_t passage = 0;
  uint64_t step = 0;

  static constexpr std::string_view kSchemaName = "ConversationPosition";
  static constexpr std::string_view kRequired = "passage step";
  friend auto operator<=>(const Position&, const Position&) = default;
};
BOOST_DESCRIBE_STRUCT(Position, (), (passage, step))

}  // namespace rollcall::conversation
