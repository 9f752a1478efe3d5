#include "net/engine/write_queue.h"

namespace rollcall {
namespace {

constexpr size_t kMostWaitingWrites = 10'000;

Result<Written> first_outcome(const Ledger& ledger, const PendingWrite& retry) {
  const std::optional<Seq> seq = ledger.state().request_ids.find(retry.request_id);
  const std::string line = TRY(ledger.log().read(seq.value_or(Seq{})));
  const std::optional<EventLine> first = EventLine::parse(line);
  // Of an erased request, not enough is left to tell a conflict.
  if (first && (first->erased || (first->request_id == retry.request_id &&
                                  first->request_hash.starts_with(retry.request_hash)))) {
    return Written{InstanceId(first->instance_id), {seq}, true};
  }
  return fail(Code::kRequestConflict,
              "This 'request_id' was used for a different request; give each its own")
      .with("field", "request_id")
      .with("seq", seq->value);
}

}  // namespace

void WriteQueue::submit(PendingWrite write) {
  Waiting one{std::move(write)};
  const bool must_wait = is_held_up(one, waiting_.end());
  if (!must_wait && attempt(one)) return;
  if (waiting_.size() >= kMostWaitingWrites)
    return one.write->then(fail(Code::kOverloaded, "Too many writes wait; try again shortly"));
  const auto place = waiting_.insert(waiting_.end(), std::move(one));
  if (!must_wait) look_up(place);
}

void WriteQueue::after_sync(Committer::Synced synced) {
  if (waiting_.empty()) return committer_.commit({}, std::move(synced));
  waiting_.push_back({.synced = std::move(synced)});
}

bool WriteQueue::holds_spooled_reports() const {
  return std::ranges::any_of(waiting_,
                             [](const Waiting& one) { return one.write && one.write->spooled; });
}

bool WriteQueue::is_held_up(const Waiting& one, std::list<Waiting>::const_iterator place) const {
  if (one.write && one.write->session_id.empty() && !one.write->spooled) return false;
  return std::any_of(waiting_.begin(), place, [&](const Waiting& earlier) {
    if (one.keeps_all_in_order()) return true;
    return earlier.write &&
           (earlier.write->spooled || earlier.write->session_id == one.write->session_id);
  });
}

bool WriteQueue::attempt(Waiting& one) {
  PendingWrite& write = *one.write;
  if (!write.request_id.empty() && committer_.knows_request(write.request_id)) {
    committer_.commit({}, [this, retry = std::move(write)](const Result<Seq>& synced) {
      retry.then(synced ? first_outcome(ledger_, retry) : synced.error());
    });
    return true;
  }
  world_.now = committer_.now();
  world_.terminals = terminals_.can_find() ? &one.lookups : nullptr;
  Result<Decision> decided = write.decide(committer_.ahead(), world_);
  if (one.lookups.unanswered) return false;
  if (!decided) {
    acknowledge({}, std::move(decided).error(), std::move(write.then));
    return true;
  }
  Decision& decision = decided.value();
  acknowledge({PrivacyGate::pass_decided(std::move(decision.drafts), write.passed), decision.main,
               std::move(write.request_id), std::move(write.request_hash)},
              Written{std::move(decision.subject), std::move(decision.reply)},
              std::move(write.then));
  return true;
}

void WriteQueue::look_up(Place place) {
  terminals_.find(*place->lookups.unanswered, [this, place](std::vector<TerminalCandidate> found) {
    TerminalLookups& lookups = place->lookups;
    lookups.answers.emplace_back(std::move(*lookups.unanswered), std::move(found));
    lookups.unanswered.reset();
    go_on();
  });
}

// An answer may be given at once, and lead to more writes. So each is taken out while it is tried,
// and the search for the next begins afresh.
void WriteQueue::go_on() {
  for (auto next = waiting_.begin(); next != waiting_.end();) {
    if (next->lookups.unanswered || is_held_up(*next, next)) {
      ++next;
      continue;
    }
    Waiting one = std::move(*next);
    next = waiting_.erase(next);
    try {
      if (!one.write) {
        committer_.commit({}, std::move(one.synced));
      } else if (!attempt(one)) {
        look_up(waiting_.insert(next, std::move(one)));
      }
    } catch (const std::exception& error) {
      if (!one.write || !one.write->then) throw;
      one.write->then(fail(Code::kInternal, "Internal error: {}", error.what()));
    }
    next = waiting_.begin();
  }
}

const World& WriteQueue::world() {
  world_.now = committer_.now();
  world_.terminals = nullptr;
  return world_;
}

void WriteQueue::acknowledge(Commit commit, Result<Written> outcome, PendingWrite::Then then) {
  auto answer = [outcome = std::move(outcome), appends = !commit.drafts.empty(),
                 then = std::move(then)](const Result<Seq>& synced) mutable {
    if (!synced) return then(synced.error());
    if (appends) outcome.value().reply.seq = synced.value();
    then(std::move(outcome));
  };
  committer_.commit(std::move(commit), std::move(answer));
}

}  // namespace rollcall
