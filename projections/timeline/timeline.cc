#include "projections/timeline/timeline.h"

namespace rollcall::timeline {
namespace {

std::optional<MarkKind> mark_of(const Event& event) {
  const auto* work = event.as<events::Work>();
  if ((work && work->ok == false && !work->denied) || event.type.ends_with("_failed"))
    return MarkKind::kFailure;
  if (const auto* outcome = event.as<events::Outcome>(); outcome && !outcome->ok)
    return MarkKind::kFailure;
  if (event.is<events::Checkpoint>()) return MarkKind::kCheckpoint;
  if (event.is<events::Prompt>()) return MarkKind::kPrompt;
  return std::nullopt;
}

}  // namespace

bool is_news(const EventLine& event) {
  if (event.type.starts_with("instance_")) return event.type == events::Committed::kType;
  return event.type != events::TurnEnded::kType && event.data != "{}";
}

void Fold::begin_midway(const Instance& present, Timestamp time) {
  auto registered = changes_between<events::Registered>({}, *present.profile);
  if (present.state_since <= time) registered.state = present.state;
  const EventLine line{
      .time = time, .type = events::Registered::kType, .instance_id = present.id.text()};
  registry_.apply(Event(line, std::move(registered), std::nullopt));
}

void Fold::add(const Event& event) {
  if (event.is<events::Archived>()) return;  // It only leaves the lists.
  registry_.apply(event);
  last_time_ = event.time;
  if (const Instance* instance = registry_.find(event.instance_id))
    enter(instance->shown_as(), event.time);
  if (const std::optional<MarkKind> kind = mark_of(event)) marks_.push_back({*kind, event.time});
}

void Fold::leave_host() {
  if (!spans_.empty() && spans_.back().phase != ShownAs::kClosed)
    enter(ShownAs::kStale, last_time_);
  registry_ = Registry();
}

void Fold::enter(ShownAs phase, Timestamp time) {
  if (!spans_.empty()) {
    if (spans_.back().phase == phase) return;
    spans_.back().end = time;
  }
  spans_.push_back({phase, time, std::nullopt});
}

}  // namespace rollcall::timeline
