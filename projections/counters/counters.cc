#include "projections/counters/counters.h"

#include <array>

#include "core/base/text.h"
#include "projections/registry/instance.h"

namespace rollcall {
namespace {

constexpr auto kClassLabels = std::to_array<std::string_view>(
    {"heartbeat", "lifecycle", "turn", "tool", "checkpoint", "wake", "log", "custom"});
constexpr auto kCloseLabels =
    std::to_array<std::string_view>({reasons::kReplaced, reasons::kClear, reasons::kBridgeEnded,
                                     reasons::kParentClosed, "finished", "exit", "none", "other"});
constexpr auto kLapseLabels =
    std::to_array<std::string_view>({reasons::kProcessGone, reasons::kReboot, reasons::kTimeout});
constexpr auto kTurnLabels =
    std::to_array<std::string_view>({"completed", "failed", "interrupted", "unknown"});
constexpr auto kToolLabels = std::to_array<std::string_view>({"ok", "failed", "unknown"});
constexpr auto kWakeLabels = std::to_array<std::string_view>({"requested", "delivered", "failed"});
constexpr auto kRecoveryLabels =
    std::to_array<std::string_view>({"unclean_start", "log_restored", "recover_command"});
constexpr auto kWorkBounds = std::to_array<double>({0.1, 1, 5, 15, 60, 300, 900, 3600});

std::string_view class_of(const Event& event) {
  using namespace events;
  if (event.type.starts_with("instance_")) return "lifecycle";
  if (event.is<ToolStarted, ToolFinished>()) return "tool";
  if (event.is<Prompt, InputRequested, TurnEnded, Compacted>()) return "turn";
  return is_reserved(event.type) ? event.type.substr(0, event.type.find('_')) : "custom";
}

// `rollcall run` closes with "exit 0", and Claude Code with "prompt_input_exit". Any other reason
// is somebody's words, and a count must not change when those are erased.
std::string_view close_label(std::string_view reason) {
  if (reason.empty()) return "none";
  const bool has_code = reason.starts_with("exit ") && parse_count(reason.substr(5));
  return has_code || reason == "prompt_input_exit" ? "exit" : reason;
}

void count_turn(Counters& counters, const Event& event, const events::TurnEnded& turn) {
  counters.turns.add(turn.outcome);
  if (const auto open = counters.open_turns.extract(std::string(event.instance_id))) {
    const std::chrono::duration<double> length = event.moment() - open.mapped();
    counters.turn_seconds.add(std::max(length.count(), 0.0));
  }
}

void count_tool(Counters& counters, const events::Work& call) {
  counters.tools.add(!call.ok ? "" : *call.ok ? "ok" : "failed");
  if (call.duration_ms >= 0)
    counters.tool_seconds.add(static_cast<double>(*call.duration_ms) / 1000);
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

void Counters::apply(const Event& event) {
  if (event.is<events::Heartbeat>()) return events.add("heartbeat");
  events.add(class_of(event));
  if (event.imported()) return;  // The rest are read as rates, and these are of the past.
  if (const auto* call = event.as<events::ToolFinished>()) {
    count_tool(*this, *call);
  } else if (event.is<events::Prompt>()) {
    open_turns[std::string(event.instance_id)] = event.moment();
  } else if (const auto* turn = event.as<events::TurnEnded>()) {
    count_turn(*this, event, *turn);
  } else if (const auto* stop = event.as<events::Stop>()) {
    if (event.is<events::Stale>()) {
      lapses.add(stop->reason);
    } else {
      closes.add(close_label(stop->reason));
    }
  } else if (event.is<events::Resumed>()) {
    ++resumes;
  } else if (event.is<events::WakeRecovery>()) {
    recoveries.add("recover_command");
  } else if (event.is<events::LogRestored>()) {
    recoveries.add(event.type);
  } else if (const auto* start = event.as<events::LogStarted>(); start && start->clean == false) {
    recoveries.add("unclean_start");
  } else if (event.type.starts_with("wake_")) {
    wakes.add(event.type.substr(5));
  }
  if (event.is<events::Closed, events::Resumed, events::Archived>())
    open_turns.erase(std::string(event.instance_id));
}

}  // namespace rollcall
