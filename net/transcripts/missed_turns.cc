#include "net/transcripts/missed_turns.h"

#include "net/transcripts/usage_events.h"

namespace rollcall {
namespace {

// How far a prompt's hook may be from its record.
constexpr std::chrono::minutes kSamePrompt(1);

struct TypedTurn {
  Timestamp begun;
  Timestamp ended;
  size_t entry = 0;
  bool is_answered = false;
  bool is_copied = false;  // From the conversation that this is a fork of.
  bool is_heard = false;
};

// When hooks spoke of a conversation.
struct HookTimes {
  std::optional<Timestamp> first;
  std::vector<Timestamp> prompts;
  std::vector<Timestamp> work;
};

HookTimes hook_times(const Ledger& ledger, const std::vector<history::Subject>& subjects) {
  HookTimes times;
  for (const history::Subject& subject : subjects) {
    if (!subject.hooked || !subject.agent_id.empty()) continue;
    or_give_up(ledger.for_each({.instance_id = subject.id}, [&](const EventLine& line) {
      const Event event(line);
      if (!history::is_from_a_hook(event)) return true;
      times.first = std::min(times.first.value_or(Timestamp::max()), event.moment());
      if (!event.as<events::News>())
        (event.is<events::Prompt>() ? times.prompts : times.work).push_back(event.moment());
      return true;
    }));
  }
  return times;
}

std::vector<TypedTurn> turns_in(const Transcript& transcript) {
  std::vector<TypedTurn> turns;
  const auto go_on_until = [&](Timestamp time) {
    if (turns.empty()) return;
    turns.back().ended = std::max(turns.back().ended, time);
    turns.back().is_answered = true;
  };
  for (size_t i = 0; i < transcript.entries.size(); ++i) {
    const Transcript::Entry& entry = transcript.entries[i];
    const auto* end = events::as<events::TurnEnded>(entry.event);
    if (events::as<events::Prompt>(entry.event)) turns.push_back({entry.time, entry.time, i});
    if (end && (end->outcome.empty() || end->outcome == "completed")) go_on_until(entry.time);
  }
  if (transcript.presumed_end) go_on_until(transcript.presumed_end->time);
  std::ranges::stable_sort(turns, {}, &TypedTurn::begun);
  return turns;
}

// The one that was going on at that time, if any had begun.
TypedTurn* turn_at(std::vector<TypedTurn>& turns, Timestamp time) {
  const auto next = std::ranges::upper_bound(turns, time, {}, &TypedTurn::begun);
  return next == turns.begin() ? nullptr : &*std::prev(next);
}

// Not every prompt has a hook, so that of any work in its turn will do.
void mark_heard(std::vector<TypedTurn>& turns, const HookTimes& hooks) {
  for (const Timestamp time : hooks.work) {
    if (TypedTurn* turn = turn_at(turns, time)) turn->is_heard = true;
  }
  for (const Timestamp time : hooks.prompts) {
    auto nearest = std::ranges::lower_bound(turns, time, {}, &TypedTurn::begun);
    if (nearest == turns.end() ||
        (nearest != turns.begin() && time - std::prev(nearest)->begun < nearest->begun - time))
      --nearest;
    if (std::chrono::abs(nearest->begun - time) < kSamePrompt) nearest->is_heard = true;
  }
}

void mark_requests(std::vector<TypedTurn>& turns, const Transcript& transcript,
                   const history::IndexReader& index_reader,
                   const std::vector<history::Subject>& subjects) {
  for (const Transcript::Request& request : transcript.requests) {
    TypedTurn* turn = turn_at(turns, request.time);
    if (!turn || turn->is_heard) continue;
    const std::optional<int64_t> maker = index_reader.maker_of(digest_of(request));
    turn->is_answered = true;
    turn->is_copied |=
        request.inherited ||
        (maker && std::ranges::count(subjects, *maker, &history::Subject::conversation) == 0);
  }
}

}  // namespace

std::vector<MissedTurn> find_missed_turns(const TurnSearch& search,
                                          const history::IndexReader& index_reader,
                                          const Transcript& transcript) {
  const auto is_excluded = [&](size_t folder) {
    if (transcript.folders.empty()) return !search.exclusion.empty();  // It may be.
    return is_excluded_on_disk(search.exclusion, transcript.folders[folder]);
  };
  std::vector<TypedTurn> turns = turns_in(transcript);
  if (turns.empty() || turns.back().begun <= search.since || transcript.session_id.empty() ||
      !transcript.agent_id.empty() || transcript.is_internal || transcript.is_overhead ||
      is_excluded(0))
    return {};
  const std::vector<history::Subject> subjects =
      index_reader.of_session(search.harness.name, transcript.session_id);
  const HookTimes hooks = hook_times(search.ledger, subjects);
  mark_heard(turns, hooks);
  mark_requests(turns, transcript, index_reader, subjects);
  // One that was open across the setup has no hooks until it is restarted.
  const Timestamp due_from = transcript.begun > search.since
                                 ? search.since
                                 : std::max(search.since, hooks.first.value_or(Timestamp::max()));
  std::vector<MissedTurn> missed;
  for (const TypedTurn& turn : turns) {
    const Transcript::Entry& prompt = transcript.entries[turn.entry];
    // Where hooks do run, a prompt with no hook and no answer was a command to the harness itself.
    if (turn.begun <= due_from || turn.is_heard || turn.is_copied ||
        (hooks.first && !turn.is_answered) || std::get<events::Prompt>(prompt.event).automatic ||
        is_excluded(prompt.folder))
      continue;
    missed.emplace_back(turn.begun, turn.ended);
  }
  return missed;
}

bool is_imported(const history::IndexReader& index_reader, const MissedTurn& turn) {
  return index_reader.database
      .query("SELECT 1 FROM moments WHERE time = ? AND kind = ?", turn.first,
             static_cast<int64_t>(history::Moment::kPrompt))
      .next();
}

}  // namespace rollcall
