#include "projections/registry/instance.h"

#include <algorithm>

#include "core/base/text.h"

namespace rollcall {
namespace {

bool is_item_or_row(std::string_view line) {
  const std::string_view after_number =
      line.substr(std::min(line.find_first_not_of("0123456789"), line.size()));
  return line.starts_with("- ") || line.starts_with("* ") || line.starts_with('|') ||
         (after_number.size() < line.size() &&
          (after_number.starts_with(". ") || after_number.starts_with(") ")));
}

// A question may be followed by its choices, and the fence that closes a block of code is no words.
std::string last_line_of(std::string_view text) {
  std::string_view last;
  while (!(text = trim(text)).empty()) {
    const size_t start = text.rfind('\n') + 1;
    const std::string_view line = trim(text.substr(start));
    text = text.substr(0, start);
    if (line.starts_with("```")) continue;
    if (last.empty() || line.ends_with('?') || line.ends_with("？")) last = line;
    if (!is_item_or_row(line) || last.ends_with('?')) break;
  }
  const std::string_view end = last_chars(last, limits::kLineChars - 1);
  return (end.size() < last.size() ? "…" : "") + one_line(end, limits::kLineChars);
}

}  // namespace

Profile::Profile(Facts facts) : Facts(std::move(facts)), project_key(fold_case(project)) {}

// Without an ending, the one that it has stays: a goodbye may come after the loss was noticed.
void Instance::end_as(Ending known, Timestamp time) {
  if (known == Ending::kUnknown || known == ending) return;
  ending = known;
  ended_at = time;
}

void Instance::note_turn_end(const events::TurnEnded& end) {
  last_reply = one_line(end.reply, limits::kLineChars);
  reply_end = last_line_of(end.reply);
  if (reply_end == last_reply) reply_end.clear();
  failure = one_line(end.failure, limits::kFailureChars);
}

InstanceState Instance::state_with_subagents() const {
  const bool waits_for_them = state == InstanceState::kIdle && turn_over && subagents.at_work &&
                              !interrupted && turn_left.need != Need::kFailed;
  return waits_for_them ? InstanceState::kWorking : state;
}

Need Instance::needs_you() const {
  if (profile->seat.one_shot) return Need::kNone;
  const ShownAs shown = shown_as();
  if (shown == ShownAs::kWaiting) {
    const OpenCall* call = present_call();
    return call && call->asking && call->is_question ? Need::kQuestion : Need::kPermission;
  }
  // With no process to be seen, an idle one goes stale for being silent.
  const bool is_at_rest =
      shown == ShownAs::kIdle || shown == ShownAs::kActive || shown == ShownAs::kStale;
  return is_at_rest && turn_left.unseen ? turn_left.need : Need::kNone;
}

bool Instance::cut_short() const {
  const bool has_ended = closed() || process_ended();
  return profile->seat.one_shot && profile->agent_id.empty() && has_ended &&
         (turn_left.stopped_in_turn || interrupted);
}

ShownAs Instance::shown_as() const {
  if (lost()) return ShownAs::kLost;
  if (closed()) return ShownAs::kClosed;
  if (alive() == false) return ShownAs::kGone;
  if (status == InstanceStatus::kStale && !alive()) return ShownAs::kStale;
  constexpr std::array kByState = {ShownAs::kActive, ShownAs::kWorking, ShownAs::kWaiting,
                                   ShownAs::kIdle};
  return kByState[static_cast<size_t>(state_with_subagents())];
}

Timestamp Instance::quiet_since() const {
  return std::max({last_heartbeat, closed_at, imported_at.value_or(Timestamp())});
}

bool Instance::process_ended() const {
  return status == InstanceStatus::kStale &&
         (reason == reasons::kProcessGone || reason == reasons::kReboot);
}

std::optional<bool> Instance::alive() const {
  if (process_ended() || lost()) return false;
  const Process& process = profile->seat.front ? profile->seat.front : profile->process;
  // Nobody watches the process of a closed instance, or sees that of a silent host.
  if (closed() || reason == reasons::kHostSilent || !process.observable() || process.shared) {
    return std::nullopt;
  }
  return process.start_time != 0;
}

}  // namespace rollcall
