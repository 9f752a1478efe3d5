#include "projections/counters/counters.h"

#include <array>

#include "projections/brief/activity.h"
#include "projections/registry/instance.h"

namespace rollcall {
namespace {

constexpr auto kClassLabels = std::to_array<std::string_view>(
    {"heartbeat", "lifecycle", "turn", "tool", "checkpoint", "wake", "log", "custom"});
constexpr auto kCloseLabels =
    std::to_array<std::string_view>({reasons::kReplaced, reasons::kClear, reasons::kBridgeEnded,
                                     reasons::kParentClosed, "finished", "exit", "none", "other"});
constexpr std::array kLapseLabels = {reasons::kProcessGone, reasons::kReboot, reasons::kTimeout};
constexpr auto kTurnLabels =
    std::to_array<std::string_view>({"completed", "failed", "interrupted", "unknown"});
constexpr auto kToolLabels = std::to_array<std::string_view>({"ok", "failed", "unknown"});
constexpr auto kWakeLabels = std::to_array<std::string_view>({"requested", "delivered", "failed"});
constexpr auto kRecoveryLabels =
    std::to_array<std::string_view>({"unclean_start", "log_restored", "recover_command"});
constexpr auto kWorkBounds = std::to_array<double>({0.1, 1, 5, 15, 60, 300, 900, 3600});

std::string_view class_of(std::string_view type) {
  if (type.starts_with("instance_")) return "lifecycle";
  if (type == events::kToolStarted || type == events::kToolFinished) return "tool";
  if (type == events::kPrompt || type == events::kInputRequested || type == events::kTurnEnded ||
      type == events::kCompacted) {
    return "turn";
  }
  return events::is_reserved(type) ? type.substr(0, type.find('_')) : "custom";
}

// `rollcall run` closes with "exit 0", and Claude Code with "prompt_input_exit".
std::string_view close_label(const std::string& reason) {
  if (reason.empty()) return "none";
  return reason.starts_with("exit") || reason.ends_with("_exit") ? "exit"
                                                                 : std::string_view(reason);
}

void count_turn(Counters& counters, const EventLine& event) {
  const Json data = parse_stored(event.data);
  if (event.type == events::kPrompt) {
    counters.open_turns[std::string(event.instance_id)] = moment_of(event, data);
    return;
  }
  counters.turns.add(text_at(data, "outcome"));
  if (const auto open = counters.open_turns.extract(std::string(event.instance_id))) {
    const std::chrono::duration<double> length = moment_of(event, data) - open.mapped();
    counters.turn_seconds.add(std::max(length.count(), 0.0));
  }
}

void count_tool(Counters& counters, const Json& data) {
  counters.tools.add(!at(data, "ok").is_boolean() ? "" : flag_at(data, "ok") ? "ok" : "failed");
  if (const auto duration_ms = integer_at(data, "duration_ms"); duration_ms >= 0)
    counters.tool_seconds.add(static_cast<double>(*duration_ms) / 1000);
}

// Gives each count to `visit`, in the order in which they are saved.
template <class Self, class Visit>
void for_each_count(Self& counters, Visit visit) {
  for (auto* counter : {&counters.events, &counters.closes, &counters.lapses, &counters.turns,
                        &counters.tools, &counters.wakes, &counters.recoveries}) {
    visit(counter->counts);
  }
  for (auto* histogram : {&counters.turn_seconds, &counters.tool_seconds}) {
    visit(histogram->counts);
    visit(histogram->sum);
  }
  visit(counters.resumes);
}

}  // namespace

Counters::Counters()
    : events(kClassLabels),
      closes(kCloseLabels),
      lapses(kLapseLabels),
      turns(kTurnLabels),
      tools(kToolLabels),
      wakes(kWakeLabels),
      recoveries(kRecoveryLabels),
      turn_seconds(kWorkBounds),
      tool_seconds(kWorkBounds) {}

void Counters::apply(const EventLine& event) {
  const std::string_view type = event.type;
  if (type == events::kHeartbeat) return events.add("heartbeat");
  events.add(class_of(type));
  if (type == events::kToolFinished) {
    count_tool(*this, parse_stored(event.data));
  } else if (type == events::kPrompt || type == events::kTurnEnded) {
    count_turn(*this, event);
  } else if (type == events::kStale) {
    lapses.add(text_at(parse_stored(event.data), "reason"));
  } else if (type == events::kClosed) {
    closes.add(close_label(text_at(parse_stored(event.data), "reason")));
  } else if (type == events::kResumed) {
    ++resumes;
  } else if (type == events::kRecovery) {
    recoveries.add("recover_command");
  } else if (type == events::kLogRestored) {
    recoveries.add(type);
  } else if (type == events::kLogStarted && at(parse_stored(event.data), "clean") == false) {
    recoveries.add("unclean_start");
  } else if (type.starts_with("wake_")) {
    wakes.add(type.substr(5));
  }
  if (type == events::kClosed || type == events::kResumed || type == events::kArchived)
    open_turns.erase(std::string(event.instance_id));
}

Json Counters::save() const {
  Json counts = Json::array();
  for_each_count(*this, [&](const auto& count) { counts.push_back(count); });
  Json open = Json::array();
  for (const auto& [id, start] : open_turns) open.push_back(Json::array({id, format_time(start)}));
  return {{"counts", std::move(counts)}, {"open_turns", std::move(open)}};
}

Counters Counters::load(const Json& saved) {
  Counters counters;
  size_t next = 0;
  for_each_count(counters, [&](auto& count) { saved.at("counts").at(next++).get_to(count); });
  for (const Json& turn : list_at(saved, "open_turns"))
    counters.open_turns.emplace(turn.at(0), *read_time(turn.at(1).get<std::string>()));
  return counters;
}

}  // namespace rollcall
