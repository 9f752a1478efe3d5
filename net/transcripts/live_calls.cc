#include "net/transcripts/live_calls.h"

namespace rollcall {
namespace {

constexpr size_t kCallsRemembered = 200;
constexpr size_t kEventsRecalled = 1000;
// After this long, a hook that has not told of a call's end is taken never to.
constexpr std::chrono::seconds kHookOverdue(3);
constexpr std::chrono::seconds kRecordBeforeHook(5);

// As its hook would have had it.
Draft passed_like_a_hook(Draft draft, const PrivacyGate& gate, const Path& cwd,
                         const Instance& maker) {
  const GitFacts git = maker.profile->git.value_or(GitFacts());
  const Path root = git.worktree.empty() ? maker.profile->harness.cwd : git.worktree;
  gate.pass_found(draft, {cwd.empty() ? root : cwd, root, git});
  return draft;
}

}  // namespace

void LiveCalls::note(const Event& event) {
  known_since_ = std::min(known_since_, event.moment() - kRecordBeforeHook);
  calls_.note(event);
  calls_.keep_latest(kCallsRemembered);
}

void LiveCalls::recall(const Ledger& ledger, const InstanceId& id) {
  std::vector<std::string> lines;
  // What cannot be read is left for an import to complete, and health says that it is damaged.
  std::ignore = ledger.log().scan({.descending = true, .instance_id = id, .skip_heartbeats = true},
                                  [&](Seq, std::string_view line) {
                                    lines.emplace_back(line);
                                    return lines.size() < kEventsRecalled;
                                  });
  for (const std::string& line : std::views::reverse(lines)) {
    if (const std::optional<EventLine> event = EventLine::parse(line)) note(Event(*event));
  }
}

bool LiveCalls::add(const Told& told, bool is_overdue, Timestamp earliest,
                    std::vector<Draft>& drafts) {
  RecordedCalls::Call* call = calls_.find(told.call, told.time);
  if (!call) return is_overdue;
  if (told.decided) {
    events::Decided decided = *told.decided;
    decided.call_seq = call->seq;
    if (!call->is_decided) drafts.push_back({call->instance_id, std::move(decided), told.time});
    call->is_decided = true;
    return true;
  }
  if (call->has_outcome || !told.call.ok) return true;
  if (call->has_ended) {
    drafts.push_back({call->instance_id, events::Outcome{{}, call->seq, *told.call.ok}});
  } else if (!told.call.denied && !is_overdue) {
    return false;
  } else if (told.time >= earliest && (told.call.denied || !call->is_cut_off)) {
    events::ToolFinished end{told.call};
    end.tool = call->tool;
    end.call_id = call->call_id;
    end.observed = true;
    drafts.push_back({call->instance_id, std::move(end)});
  }
  call->has_outcome = true;
  return true;
}

std::vector<Draft> LiveCalls::take(TranscriptFollower& follower, std::string_view harness,
                                   const WritePath& writes, Timestamp earliest) {
  const Registry& registry = writes.committer.ahead();
  const std::string& session_id = follower.source().session_id;
  std::vector<Draft> drafts;
  for (const TranscriptFollower::Member& member : follower.members) {
    const Transcript& transcript = member.transcript();
    const Instance* maker = registry.of_session(harness, session_id, transcript.agent_id);
    if (!maker) maker = registry.of_session(harness, session_id);
    if (!maker || transcript.is_overhead) continue;
    for (const Transcript::Entry& entry : transcript.entries) {
      const auto* decided = events::as<events::Decided>(entry.event);
      const events::Work* work = decided ? &decided->call : events::as<events::Work>(entry.event);
      const Path cwd = transcript.folders.empty() ? "" : transcript.folders[entry.folder];
      if (!work || entry.time < known_since_ || writes.gate.excludes({.cwd = cwd}, {})) continue;
      const auto passed = [&](events::Body body) {
        return passed_like_a_hook({maker->id, std::move(body)}, writes.gate, cwd, *maker);
      };
      const Timestamp time = std::min(entry.time, writes.committer.latest_believable_date());
      const bool is_start = std::holds_alternative<events::ToolStarted>(entry.event);
      if (work->observed) {
        if (entry.time < earliest || calls_.has_id(work->call_id)) continue;
        drafts.emplace_back(passed(entry.event)).occurred_at = time;
      } else if (!is_start) {
        const Draft end = passed(events::ToolFinished{*work});
        waiting_.push_back({time, std::get<events::ToolFinished>(end.body),
                            decided ? std::optional(*decided) : std::nullopt});
      }
    }
  }
  const Timestamp now = writes.committer.now();
  std::erase_if(waiting_, [&](const Told& told) {
    return add(told, std::chrono::abs(now - told.time) > kHookOverdue, earliest, drafts);
  });
  return drafts;
}

}  // namespace rollcall
