#include "net/transcripts/unrecorded.h"

#include <spdlog/spdlog.h>

namespace rollcall {
namespace {

constexpr std::chrono::minutes kFirstSurvey(1);
constexpr std::chrono::hours kBetweenSurveys(1);
constexpr size_t kSurveysWaiting = 16;

// The log names no conversation. A gap stands for `count` of its harness's, whose first missed
// prompts are between its two times.
struct Reckoning {
  std::vector<const UnrecordedConversation*> unlogged;
  std::vector<events::LogGap> gone;  // Each counts those of its own whose transcripts are gone.
};

Reckoning reckon(const SurveyFindings& findings) {
  std::multimap<std::pair<std::string, Timestamp>, const UnrecordedConversation*> left;
  for (const UnrecordedConversation& one : findings.unrecorded)
    left.emplace(std::pair(one.harness, one.turns[0].first), &one);
  Reckoning reckoning{.gone = findings.logged};
  std::ranges::sort(reckoning.gone, {}, &events::LogGap::until);
  for (events::LogGap& gap : reckoning.gone) {
    if (!gap.since || gap.until < gap.since) continue;
    const auto end = left.upper_bound({gap.harness, *gap.until});
    for (auto next = left.lower_bound({gap.harness, *gap.since}); gap.count > 0 && next != end;
         --gap.count)
      next = left.erase(next);
  }
  for (const auto& [first, conversation] : left) reckoning.unlogged.push_back(conversation);
  return reckoning;
}

void count_for_seal(const SurveyFindings& findings, events::LogSealed& seal) {
  const auto is_in_window = [&](const MissedTurn& turn) {
    return turn.second >= seal.since && (!seal.until || turn.first < seal.until);
  };
  uint64_t count = 0;
  for (const UnrecordedConversation& one : findings.unrecorded)
    count += std::ranges::any_of(one.turns, is_in_window) ? 1 : 0;
  for (const events::LogGap& gap : reckon(findings).gone) {
    if (gap.since && gap.until && is_in_window({*gap.since, *gap.until})) count += gap.count;
  }
  seal.unrecorded = count;
  for (const api::HarnessCheck& check : findings.checks) seal.unreadable += check.unreadable.size();
}

}  // namespace

UnrecordedFinder::UnrecordedFinder(const Home& home, Routes& routes, WritePath& writes,
                                   SpoolDrain& spool, const Dependencies& dependencies)
    : routes_(routes),
      writes_(writes),
      spool_(spool),
      clock_(dependencies.clock),
      stores_(home, writes.ledger, writes.config),
      next_survey_(clock_.steady() + kFirstSurvey),
      jobs_("survey", dependencies.post) {
  routes.serve(api::check_harnesses(), [this](Call& call) {
    survey(false, [respond = call.respond](const Result<SurveyFindings>& findings) {
      if (!findings) return respond(findings.error());
      respond(encode(api::HarnessChecks{findings.value().checks}));
    });
    return ok();
  });
}

void UnrecordedFinder::count_for(events::LogSealed seal, const WithSeal& then) {
  survey(true, [seal = std::move(seal), then](const Result<SurveyFindings>& findings) mutable {
    if (findings) count_for_seal(findings.value(), seal);
    then(seal);
  });
}

void UnrecordedFinder::tick() {
  const Monotonic now = clock_.steady();
  if (now < next_survey_ || routes_.is_closed()) return;
  next_survey_ = now + kBetweenSurveys;
  survey(true, [](const Result<SurveyFindings>& findings) {
    if (!findings)
      spdlog::warn("Cannot look for unrecorded conversations. {}", findings.error().message);
  });
}

void UnrecordedFinder::survey(bool logs_gaps, Then then) {
  if (jobs_.size() > kSurveysWaiting)
    return then(fail(Code::kOverloaded, "Other checks are under way; try again shortly"));
  const auto end = [this, then = std::move(then)](const Result<SurveyFindings>& findings) {
    then(findings);
    jobs_.end();
  };
  const auto record = [this, logs_gaps, end](const Result<SurveyFindings>& findings) {
    if (!findings || !logs_gaps) return end(findings);
    log_gaps(findings.value(), [end, findings] { end(findings); });
  };
  jobs_.take([this, logs_gaps, end, record] {
    const Timestamp now = writes_.committer.now();
    if (const Status taken = spool_.take_in(); !taken) return end(taken.error());
    writes_.queue.after_sync([this, logs_gaps, now, record](const Result<Seq>&) {
      const auto run = [this, logs_gaps, now, head = writes_.ledger.state().last] {
        Result<SurveyFindings> findings = stores_.run(head, now);
        if (logs_gaps) stores_.save();
        return findings;
      };
      jobs_.worker.run(run, record);
    });
  });
}

// What the log refuses is found again the next time.
void UnrecordedFinder::log_gaps(const SurveyFindings& findings, Task done) {
  std::map<std::string, events::LogGap> gaps;
  for (const UnrecordedConversation* one : reckon(findings).unlogged) {
    events::LogGap& gap = gaps[one->harness];
    gap.reason = events::LogGap::kUnrecorded;
    gap.harness = one->harness;
    gap.count += 1;
    gap.lost_events += one->turns.size();
    gap.since = std::min(gap.since.value_or(Timestamp::max()), one->turns.front().first);
    gap.until = std::max(gap.until.value_or(Timestamp::min()), one->turns.back().second);
  }
  std::vector<Draft> drafts;
  drafts.reserve(gaps.size());
  for (const auto& [harness, gap] : gaps) drafts.push_back({{}, gap});
  writes_.append(std::move(drafts), [done = std::move(done)](const Result<Seq>&) { done(); });
}

}  // namespace rollcall
