#include "net/transcripts/live_words.h"

namespace rollcall {

void LiveWords::follow(const Instance& instance) {
  positions_.try_emplace(instance.id,
                         Position{std::max(instance.words_until, instance.created_at)});
}

// A harness may write a record again, and a database is read from its start each time.
bool LiveWords::advance(Position& position, const Transcript::Entry& entry) {
  if (entry.time < position.until || (entry.time == position.until && position.taken.empty()))
    return false;
  if (entry.time > position.until) position = {entry.time};
  return position.taken.insert(std::hash<std::string>()(events::render(entry.event))).second;
}

std::vector<Draft> LiveWords::take(TranscriptFollower& follower, std::string_view harness,
                                   const WritePath& writes, Timestamp earliest) {
  std::vector<Draft> drafts;
  for (const TranscriptFollower::Member& member : follower.members) {
    Transcript& transcript = member.transcript();
    std::vector<Transcript::Entry> entries = std::exchange(transcript.entries, {});
    const Instance* speaker = writes.committer.ahead().of_session(
        harness, follower.source().session_id, transcript.agent_id);
    if (!speaker || !speaker->profile->hooked || transcript.is_overhead) continue;
    follow(*speaker);
    std::ranges::stable_sort(entries, {}, &Transcript::Entry::time);
    for (Transcript::Entry& entry : entries) {
      const bool is_words =
          events::as<events::Said>(entry.event) || events::as<events::Answered>(entry.event);
      if (!is_words || entry.time < earliest || !advance(positions_[speaker->id], entry)) continue;
      if (!transcript.folders.empty() &&
          writes.gate.excludes({.cwd = transcript.folders[entry.folder]}, {}))
        continue;
      Draft draft{speaker->id, std::move(entry.event),
                  std::min(entry.time, writes.committer.latest_believable_date())};
      writes.gate.pass_found(draft, {});
      if (!is_emptied(draft)) drafts.push_back(std::move(draft));
    }
  }
  return drafts;
}

}  // namespace rollcall
