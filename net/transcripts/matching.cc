#include "net/transcripts/matching.h"

#include <ranges>

namespace rollcall {
namespace {

// How far apart a hook and its record may be, where nothing else ties them together.
constexpr Duration kSameMoment(3000);
constexpr Duration kSamePromptWithin(30'000);  // Attached files may take long to read.

// From the most exact. A hook may give no call's id, and may name a tool otherwise.
std::vector<std::string> likenesses_of(const events::Body& body) {
  const auto like = [&](const auto& what) {
    return fmt::format("{} {}", events::type_of(body), what);
  };
  if (const auto* asked = events::as<events::Prompt>(body)) return {like(asked->chars.value_or(0))};
  if (const auto* commit = events::as<events::Committed>(body))
    return {like(commit->commit.substr(0, 7))};
  if (const auto* request = events::as<events::InputRequested>(body)) return {like(request->tool)};
  const auto* work = events::as<events::Work>(body);
  if (!work) return {like("any")};
  if (work->call_id.empty()) return {like(work->tool)};
  return {like("id " + work->call_id), like(work->tool)};
}

}  // namespace

void Matcher::add(std::span<const Entry> entries) {
  const Entry* end = nullptr;
  for (const Entry& entry : std::views::reverse(entries)) {
    if (std::holds_alternative<events::TurnEnded>(entry.event)) end = &entry;
    end_of_turn_[&entry] = end;
  }
  for (const Entry& entry : entries) {
    for (const std::string& likeness : likenesses_of(entry.event))
      open_[likeness].emplace(entry.time, &entry);
    open_[std::string(events::type_of(entry.event))].emplace(entry.time, &entry);
  }
}

const Transcript::Entry* Matcher::take_nearest(const std::string& likeness, Timestamp time,
                                               Duration reach) {
  const auto like = open_.find(likeness);
  while (like != open_.end() && !like->second.empty()) {
    ByTime& entries = like->second;
    auto nearest = entries.lower_bound(time);
    if (nearest == entries.end() ||
        (nearest != entries.begin() && time - std::prev(nearest)->first < nearest->first - time))
      --nearest;
    if (std::chrono::abs(nearest->first - time) > reach) break;
    const Entry* entry = entries.extract(nearest).mapped();
    if (taken_.insert(entry).second) return entry;
  }
  return nullptr;
}

bool Matcher::claim(const Event& recorded) {
  const std::string type(recorded.type);
  if (!open_.contains(type)) return false;
  const Timestamp time = recorded.moment();
  const auto* call_end = recorded.as<events::ToolFinished>();
  if (call_end && call_end->amends != Seq{}) {
    amended_.insert(call_end->amends);
    return false;
  }
  const Entry* taken = nullptr;
  if (recorded.is<events::TurnEnded>()) {
    if (recorded.imported()) taken = take_nearest(type, time, Duration(0));
    const Entry* end = last_taken_ && !taken ? end_of_turn_.at(last_taken_) : nullptr;
    if (end && taken_.insert(end).second) taken = end;
  } else {
    // An earlier release may have taken more of the record for the prompt.
    if (recorded.imported() && recorded.is<events::Prompt>())
      taken = take_nearest(type, time, Duration(0));
    if (!taken) taken = take_nearest(likenesses_of(recorded.body)[0], time, Duration::max());
  }
  if (!taken && !recorded.imported() && !recorded.as<events::Finding>())
    taken =
        take_nearest(type, time, recorded.is<events::Prompt>() ? kSamePromptWithin : kSameMoment);
  if (taken && !recorded.as<events::Finding>()) last_taken_ = taken;
  if (taken && call_end && call_end->command.empty() && call_end->files.empty())
    bare_[taken] = recorded.seq;
  return taken != nullptr;
}

std::optional<Seq> Matcher::recorded_bare(const Transcript::Entry& entry) const {
  const auto found = bare_.find(&entry);
  if (found == bare_.end() || amended_.contains(found->second)) return std::nullopt;
  return found->second;
}

}  // namespace rollcall
