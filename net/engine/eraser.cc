#include "net/engine/eraser.h"

#include <spdlog/spdlog.h>

#include "core/audit/erasure.h"
#include "core/base/text.h"
#include "core/home/spool.h"

namespace rollcall {
namespace {

using Plan = Eraser::Plan;

constexpr size_t kBytesPerErasure = 2 * limits::kMiB;  // Other writes wait behind each.
constexpr size_t kAgedPerStep = 250'000;
constexpr std::chrono::seconds kPauseAfterFailure(10);
constexpr Duration kBetweenAgeings = std::chrono::days(1);  // Each has the whole log shipped anew.

// A plan that a restore or a repair has left behind has nothing to do.
Result<Plan> read_plan(const Home& home, const Ledger& ledger) {
  if (!is_present(home.erasing())) return Plan();
  auto plan = decode<Plan>(TRY(read_file(home.erasing())));
  if (plan.size > ledger.log().last() || TRY(ledger.root_at(plan.size)) != plan.root)
    plan.seqs.clear();
  return plan;
}

// What no report can be made of cannot be filtered exactly, so it goes if it may be meant.
Status delete_leftovers(const Home& home, const Ledger& ledger, const ErasureFilter& filter) {
  if (filter.seq) return ok();
  std::vector texts = {SoughtText(filter.contains), SoughtText(filter.project)};
  if (!filter.instance_id.empty())
    texts.emplace_back(TRY(ledger.recall(filter.instance_id)).profile->harness.session_id);
  const Spool spool(home);
  for (const auto& [name, written] : spool.leftovers()) {
    const std::string content = read_trimmed(home.spool() / name);
    const auto is_there = [&](const SoughtText& text) { return text.may_be_in_json(content); };
    if (written < filter.until.value_or(Timestamp::max()) && std::ranges::all_of(texts, is_there))
      spool.remove(name);
  }
  std::error_code error;
  std::filesystem::remove_all(home.unfinished(), error);
  if (!error) return ok();
  return fail(Code::kUnavailable, "Cannot delete {}: {}", home.unfinished().string(),
              error.message());
}

Error under_way() {
  return fail(Code::kOverloaded, "Another erasure is under way; try again shortly")
      .with("transient", true);
}

struct Group {
  std::vector<std::string> lines;
  size_t end = 0;  // In the plan's seqs.
};

Result<Group> read_group(const Log& log, const Plan& plan, size_t first) {
  Group group{{}, first};
  for (size_t bytes = 0; group.end < plan.seqs.size() && bytes < kBytesPerErasure &&
                         group.lines.size() < events::LogErased::kMostLines;) {
    const Seq seq = plan.seqs[group.end++];
    std::string line = TRY(log.read(seq));
    const std::optional<EventLine> event = EventLine::parse(line);
    if (!event) return unreadable(seq);
    bytes += line.size();
    if (!event->erased) group.lines.push_back(std::move(line));
  }
  return group;
}

Status check_room_to_erase(const Log& log, std::span<const Seq> seqs) {
  constexpr uint64_t kIndexBytesPerEvent = 100;
  const uint64_t bytes = TRY(log.bytes_to_erase(seqs));
  return log.check_room("Nothing was erased. This erasure",
                        bytes + seqs.size() * kIndexBytesPerEvent);
}

}  // namespace

Result<Selection> select_events(const Ledger& ledger, const ErasureFilter& filter) {
  Range range{.last = filter.seq.value_or(Range().last)};
  if (filter.seq && filter.instance_id.empty() && filter.project.empty()) range.first = *filter.seq;
  Selection selection(filter);
  TRY(ledger.for_each(range, [&](const EventLine& event) {
    selection.add(event);
    return true;
  }));
  return selection;
}

Eraser::Eraser(const Home& home, Hosts& hosts, WritePath& writes, Post post)
    : home_(home),
      hosts_(hosts),
      ledger_(*hosts.own),
      writes_(writes),
      has_plan_(is_present(home.erasing())),
      aged_(read_ageing_mark(home.aged(), ledger_)),
      worker_("eraser", Worker::Priority::kLow, std::move(post)) {
  ledger_.on_refolded = [&committer = committer_] { committer.rebase(); };
}

// The job is the worker's while `work` runs.
template <class Work, class Then>
void Eraser::step(Work work, Then then) {
  worker_.run(std::move(work), [this, then = std::move(then)](auto result) {
    if (result) {
      then(std::move(result).value());
    } else {
      end(result.error());
    }
  });
}

Status Eraser::erase(const ErasureFilter& filter, const std::string& reason, Done done) {
  const auto select = [this, filter]() -> Result<std::vector<Seq>> {
    job_->outcome.selection = TRY(select_events(ledger_, filter));
    TRY(delete_leftovers(home_, ledger_, filter));
    return std::move(job_->outcome.selection.seqs);
  };
  return begin(select, reason, std::move(done));
}

Status Eraser::begin(Select select, const std::string& reason, Done done) {
  TRY(committer_.admits());
  if (has_unfinished() && finishing_failure_) return *unfinished();
  if (job_ || has_plan_) return under_way();
  job_ = std::make_unique<Job>(Job{std::move(done)});
  const auto make_plan = [this, select = std::move(select), reason]() -> Result<Plan> {
    Plan plan{.reason = reason};
    plan.seqs = TRY(select());
    if (plan.seqs.empty()) return plan;
    TRY(check_room_to_erase(ledger_.log(), plan.seqs));
    plan.size = ledger_.log().last();
    plan.root = TRY(ledger_.root_at(plan.size));
    TRY(write_file(home_.erasing(), encode(plan)));
    return plan;
  };
  writes_.queue.after_sync([=, this](const Result<Seq>& synced) {
    if (!synced) return end(synced.error());
    step(make_plan, [this](Plan plan) { follow(std::move(plan)); });
  });
  return ok();
}

void Eraser::follow(Plan plan) {
  has_plan_ = !plan.seqs.empty();
  job_->plan = std::move(plan);
  erase_next();
}

void Eraser::erase_next() {
  if (job_->next == job_->plan.seqs.size()) return forget();
  const auto read_next = [this]() -> Result<Group> {
    TRY(ledger_.log().check_room("The rest of it", 0));
    return read_group(ledger_.log(), job_->plan, job_->next);
  };
  step(read_next, [this](const Group& group) {
    job_->next = group.end;
    if (group.lines.empty()) return erase_next();
    const Seq by = committer_.last_queued().next();
    const Draft draft{{}, erasure_of(group.lines, by, job_->plan.reason)};
    writes_.append({draft}, [this, count = group.lines.size()](const Result<Seq>& seq) {
      if (!seq) return end(seq.error());
      job_->outcome.erased += count;
      job_->outcome.seq = seq.value();
      erase_next();
    });
  });
}

void Eraser::forget() {
  remove_quietly(home_.erasing());
  has_plan_ = false;
  if (!ledger_.log().has_replaced_lines()) return end(ok());
  ledger_.forget(worker_, [this](const Status& status) {
    if (!status) return end(status);
    forget();
  });
}

void Eraser::end(const Status& status) {
  const std::unique_ptr<Job> job = std::move(job_);
  note_outcome(has_unfinished() ? status : ok(), finishing_failure_);
  if (status) return job->done(std::move(job->outcome));
  if (!has_unfinished()) return job->done(status.error());
  job->done(fail(Code::kUnavailable,
                 "The erasure has begun, and the daemon will finish it as soon as it can. {}",
                 status.error().message)
                .with("needs_room", is_lack_of_room(status.error())));
}

void Eraser::note_outcome(const Status& status, std::optional<Error>& failure) {
  if (status) return failure.reset();
  if (!failure && !ledger_.is_closing())
    spdlog::warn("An erasure is held up. {}", status.error().message);
  failure = status.error();
  next_try_ = hosts_.clock.steady() + kPauseAfterFailure;
}

std::optional<Error> Eraser::unfinished() const {
  if (!has_unfinished()) return std::nullopt;
  if (!finishing_failure_) return under_way();
  return fail(Code::kUnavailable,
              "An earlier erasure is not finished, so its words are still in some files. {}",
              finishing_failure_->message);
}

Hindrance Eraser::hindrance() const {
  Hindrance gravest = Hindrance::kNone;
  const auto note = [&](const std::optional<Error>& failure) {
    if (failure) gravest = std::max(gravest, hindrance_in(*failure));
  };
  note(finishing_failure_);
  note(ageing_failure_);
  for (const auto& [name, failure] : followed_failures_) note(failure);
  return gravest;
}

void Eraser::tick() {
  if (hosts_.clock.steady() < next_try_) return;
  for (const auto& [name, host] : hosts_.followed) {
    Ledger* const copy = host.ledger.get();
    if (!copy || !copy->log().has_replaced_lines()) {
      followed_failures_.erase(name);
    } else if (forgetting_.insert(copy).second) {
      copy->forget(worker_, [this, copy, name = name](const Status& status) {
        forgetting_.erase(copy);
        note_outcome(status, followed_failures_[name]);
      });
    }
  }
  if (job_) return;
  if (!has_unfinished()) return erase_by_age();
  job_ = std::make_unique<Job>(Job{[](const Result<Outcome>&) {}});
  if (!has_plan_) return forget();
  step([this] { return read_plan(home_, ledger_); },
       [this](Plan plan) { follow(std::move(plan)); });
}

bool Eraser::is_ageing_due(Duration kept_for) const {
  // Either way, since the last one may have been by a wrong clock or a shorter setting.
  const Duration since_last = std::chrono::abs(committer_.now() - kept_for - aged_.until);
  return committer_.is_clock_trusted(kept_for) && since_last >= std::min(kept_for, kBetweenAgeings);
}

void Eraser::erase_by_age() {
  const std::optional<Duration> kept_for = hosts_.config.keep_words_for;
  if (!kept_for || !is_ageing_due(*kept_for)) return;
  const Timestamp now = committer_.now();
  const State& state = ledger_.state();
  const AgeingQuery query{aged_, state.last, state.imported, now, now - *kept_for, kAgedPerStep};
  const auto reached = std::make_shared<AgeingMark>();
  const auto select = [this, query, reached]() -> Result<std::vector<Seq>> {
    AgedEvents aged = TRY(select_aged(ledger_, query));
    TRY(delete_leftovers(home_, ledger_, {.until = query.until}));
    *reached = aged.mark;
    return std::move(aged.seqs);
  };
  const auto note_end = [this, reached](const Result<Outcome>& outcome) {
    note_outcome(outcome || has_unfinished() ? ok() : outcome.error(), ageing_failure_);
    if (!outcome) return;
    const bool has_moved = outcome.value().erased > 0 || reached->through != aged_.through;
    aged_ = *reached;
    if (has_moved)
      worker_.submit(
          [file = home_.aged(), text = encode(aged_)] { std::ignore = write_file(file, text); });
  };
  std::ignore =
      begin(select, std::string(events::LogErased::kAgeing) + format_age(*kept_for), note_end);
}

}  // namespace rollcall
