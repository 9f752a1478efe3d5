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

Duration aging_interval(Duration kept_for) {
  return std::min<Duration>(kept_for, std::chrono::days(1));
}
std::string aging_reason(Duration kept_for) {
  return std::string(events::LogErased::kAgeing) + format_age(kept_for);
}

// So that a daemon that is often restarted still rewrites its files, and its stream, once a day.
Timestamp first_aging(const Log& log, std::optional<Duration> kept_for) {
  const Result<std::string> line = log.read(log.last_erasure());
  const auto last = kept_for && line ? EventLine::parse(line.value()) : std::nullopt;
  return last && decode<events::LogErased>(last->data).reason == aging_reason(*kept_for)
             ? last->time + aging_interval(*kept_for)
             : Timestamp();
}

}  // namespace

Result<Selection> select_events(const Ledger& ledger, const ErasureFilter& filter, size_t most) {
  Range range{.last = filter.seq.value_or(Range().last)};
  if (filter.seq && filter.instance_id.empty() && filter.project.empty()) range.first = *filter.seq;
  Selection selection(filter);
  TRY(ledger.for_each(range, [&](const EventLine& event) {
    selection.add(event);
    return selection.seqs.size() < most;
  }));
  return selection;
}

Eraser::Eraser(const Home& home, Hosts& hosts, WritePath& writes, Post post)
    : home_(home),
      hosts_(hosts),
      ledger_(*hosts.own),
      writes_(writes),
      has_plan_(is_present(home.erasing())),
      next_aging_(first_aging(ledger_.log(), hosts.config.keep_words_for)),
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

Status Eraser::erase(const ErasureFilter& filter, const std::string& reason, Done done,
                     size_t most) {
  TRY(committer_.admits());
  if (job_ || has_plan_) {
    return fail(Code::kOverloaded, "Another erasure is under way; try again shortly")
        .with("transient", true);
  }
  job_ = std::make_unique<Job>(Job{std::move(done)});
  const auto make_plan = [=, this]() -> Result<Plan> {
    TRY(delete_leftovers(home_, ledger_, filter));
    job_->outcome.selection = TRY(select_events(ledger_, filter, most));
    const Seq size = ledger_.log().last();
    const std::string root = TRY(ledger_.root_at(size));
    Plan plan{size, root, reason, std::move(job_->outcome.selection.seqs)};
    if (!plan.seqs.empty()) TRY(write_file(home_.erasing(), encode(plan)));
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
  step([this] { return read_group(ledger_.log(), job_->plan, job_->next); },
       [this](const Group& group) {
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
  note_failure(status);
  if (status) return job->done(std::move(job->outcome));
  Error error = status.error();
  if (has_plan_ || ledger_.log().has_replaced_lines()) {
    error = fail(Code::kUnavailable,
                 "The erasure has begun, and the daemon will finish it as soon as it can. {}",
                 error.message);
  }
  job->done(error);
}

void Eraser::note_failure(const Status& status) {
  if (status || ledger_.is_closing()) return;
  spdlog::warn("An erasure is held up. {}", status.error().message);
  next_try_ = hosts_.clock.steady() + kPauseAfterFailure;
}

void Eraser::tick() {
  if (hosts_.clock.steady() < next_try_) return;
  for (const auto& [name, host] : hosts_.followed) {
    Ledger* const copy = host.ledger.get();
    if (!copy || !copy->log().has_replaced_lines() || !forgetting_.insert(copy).second) continue;
    copy->forget(worker_, [this, copy](const Status& status) {
      forgetting_.erase(copy);
      note_failure(status);
    });
  }
  if (job_) return;
  if (!has_plan_ && !ledger_.log().has_replaced_lines()) return erase_by_age();
  job_ = std::make_unique<Job>(Job{[](const Result<Outcome>&) {}});
  if (!has_plan_) return forget();
  step([this] { return read_plan(home_, ledger_); },
       [this](Plan plan) { follow(std::move(plan)); });
}

void Eraser::erase_by_age() {
  const std::optional<Duration> kept_for = hosts_.config.keep_words_for;
  const Timestamp now = committer_.now();
  if (!kept_for || now < next_aging_) return;
  const auto schedule = [this,
                         next = now + aging_interval(*kept_for)](const Result<Outcome>& outcome) {
    if (outcome && outcome.value().erased < kAgedPerStep) next_aging_ = next;
  };
  std::ignore = erase({.until = now - *kept_for}, aging_reason(*kept_for), schedule, kAgedPerStep);
}

}  // namespace rollcall
