#include "net/engine/committer.h"

#include <spdlog/spdlog.h>

namespace rollcall {
namespace {

constexpr size_t kMaxQueuedWrites = 10'000;
constexpr size_t kMaxQueuedBytes = 8 * limits::kMiB;
constexpr Duration kSteadyBeforeAgeing = std::chrono::minutes(10);
constexpr std::chrono::days kLargestJumpBelievedAtOnce(1);
constexpr std::chrono::days kLargestBelievableJump(366);

std::optional<Timestamp> last_date_in(const Log& log) {
  const Result<std::string> line = log.read(log.last());
  const std::optional<EventLine> event = line ? EventLine::parse(line.value()) : std::nullopt;
  return event ? std::optional(event->date()) : std::nullopt;
}

}  // namespace

Committer::Committer(Ledger& ledger, const Home& home, const Clock& clock, Post post)
    : ledger_(ledger),
      clock_(clock),
      post_(post),
      clock_watch_(clock, home.clock(), last_date_in(ledger.log())),
      writer_("writer", Worker::Priority::kNormal, std::move(post)) {
  rewind();
}

bool Committer::knows_request(const std::string& request_id) const {
  return queued_requests_.contains(request_id) || ledger_.state().request_ids.find(request_id);
}

Committer::Stamp Committer::stamp() const {
  const ClockWatch::Reading clock = clock_watch_.read();
  const Timestamp wall = clock.wall;
  if (last_queued_ == Seq{}) return {wall, wall, ClockView::kAgrees};
  if (wall - last_time_ > kLargestBelievableJump) return {last_time_, wall, ClockView::kJumped};
  const Timestamp expected_time = std::max(clock.expected, last_time_);
  if (wall - expected_time > kLargestJumpBelievedAtOnce)
    return {expected_time, wall, ClockView::kJumped};

  const bool has_jumped = std::chrono::abs(wall - clock.expected) > kLargestJumpBelievedAtOnce;
  // Where the log has long been ahead, dates rest on the clock alone, so a new jump is left out.
  const bool was_behind = true_date(last_time_, clock.expected) < last_time_;
  if (has_jumped && was_behind && wall < last_time_)
    return {last_time_, clock.expected, ClockView::kBehind};
  if (has_jumped && wall < clock.expected) return {expected_time, wall, ClockView::kBehind};
  // A seal may put the log one millisecond ahead.
  if (wall + Duration(1) < last_time_) return {last_time_, wall, ClockView::kBehind};
  return {std::max(wall, last_time_), wall, ClockView::kAgrees};
}

Timestamp Committer::now() const {
  const Stamp present = stamp();
  return true_date(present.time, present.wall);
}

Timestamp Committer::latest_believable_date() const {
  const Stamp present = stamp();
  if (present.view == ClockView::kBehind) return Timestamp::max();
  return std::max(present.time, present.wall);
}

bool Committer::is_clock_trusted(Duration kept_for) const {
  return clock_view() != ClockView::kJumped &&
         clock_watch_.read().steady_for >= std::min(kept_for, kSteadyBeforeAgeing);
}

Timestamp Committer::words_are_kept_from(Duration kept_for) const {
  if (is_clock_trusted(kept_for)) return now() - kept_for;
  return std::min(now(), clock_watch_.read().earliest) - kept_for;
}

void Committer::accept_clock() {
  clock_watch_.accept();
  last_time_ = std::max(last_time_, clock_.wall());
}

bool Committer::is_overloaded() const {
  return open_.waiters.size() >= kMaxQueuedWrites || open_.bytes >= kMaxQueuedBytes;
}

Status Committer::admits() const {
  if (ended_) return stopping();
  if (disk_full_) {
    return fail(
        Code::kUnavailable,
        "The disk is full, so nothing was written. Free some space; writes resume by themselves");
  }
  if (failed_)
    return fail(Code::kUnavailable,
                "The log is being reopened after a failed write; try again shortly")
        .with("transient", true);
  if (is_overloaded()) {
    return fail(Code::kOverloaded, "Too many writes are waiting for the disk; try again shortly");
  }
  return ok();
}

void Committer::commit(Commit commit, Synced synced) {
  const Seq main{last_queued_.value + 1 + commit.main};
  if (commit.drafts.empty()) {
    if (!busy_) return synced(last_queued_);
  } else if (Status queued = queue(commit); !queued) {
    return synced(std::move(queued).error());
  }
  if (open_.waiters.empty()) open_.waiting = {};
  open_.waiters.push_back({open_.lines.size(), std::min(main, last_queued_), std::move(synced)});
  // Posted, so that requests that have arrived already join this batch.
  if (!busy_) post_([this] { write_next(); });
  busy_ = true;
}

// Erasing leaves a line's leaf hash, and drops this, so that guesses at the words cannot be tested.
std::string_view Committer::salt_for(const Draft& draft) {
  constexpr size_t kSaltDigits = 20;
  if (draft.type().starts_with("log_") || std::holds_alternative<events::Heartbeat>(draft.body))
    return {};
  if (salts_used_ + kSaltDigits > salts_.size()) {
    salts_ = to_hex(random_bytes(250));
    salts_used_ = 0;
  }
  return std::string_view(salts_).substr(std::exchange(salts_used_, salts_used_ + kSaltDigits),
                                         kSaltDigits);
}

Status Committer::queue(Commit& commit) {
  TRY(admits());
  std::vector<Draft> drafts = std::move(commit.drafts).release();
  std::vector<std::string> data;
  data.reserve(drafts.size());
  for (const Draft& draft : drafts) {
    if (data.emplace_back(draft.data()).size() > limits::kEventDataBytes) {
      return fail(Code::kTooLarge, "The event's data is too large; the limit is 64 KiB of JSON");
    }
  }
  EventLine event;
  const Stamp present = stamp();
  event.time = present.time;
  if (present.view != ClockView::kAgrees) event.wall_time = present.wall;
  if (commit.in_new_millisecond) event.time = std::max(event.time, last_time_ + Duration(1));
  last_time_ = event.time;

  std::string request_hash;
  for (size_t i = 0; i < data.size(); ++i) {
    Draft& draft = drafts[i];
    event.seq = last_queued_ = last_queued_.next();
    event.type = draft.type();
    event.instance_id = draft.instance_id.text();
    request_hash = i == commit.main ? commit.request_hash : std::string_view();
    if (const std::string_view salt = salt_for(draft); !salt.empty()) (request_hash += '~') += salt;
    request_hash += draft.mark();
    event.request_id = i == commit.main ? commit.request_id : std::string_view();
    event.request_hash = request_hash;
    event.data = data[i];
    const std::string& line = open_.lines.emplace_back(event.to_line());
    open_.bytes += line.size();
    ahead_.apply(open_.events.emplace_back(*EventLine::parse(line), std::move(draft.body),
                                           draft.occurred_at));
    ended_ = open_.events.back().is<events::LogStopped>();
  }
  if (!commit.request_id.empty()) queued_requests_.insert(commit.request_id);
  if (on_queued) on_queued();
  return ok();
}

void Committer::write_next() {
  const auto batch = std::make_shared<Batch>(std::exchange(open_, {}));
  writing_ = batch;
  open_.events.reserve(std::min<size_t>(batch->events.size(), 1000));  // They are large to move.
  if (batch->lines.empty()) {
    post_([this, batch] { finish(*batch, ok()); });
    return;
  }
  measurements_.wait_seconds.add(batch->waiting.seconds());
  const auto append = [this, batch] {
    const Stopwatch syncing;
    Status appended = ledger_.log().append(batch->lines);
    batch->sync_seconds = syncing.seconds();
    return appended;
  };
  writer_.run(append, [this, batch](const Status& written) { finish(*batch, written); });
}

void Committer::finish(Batch& batch, const Status& written) {
  if (!written) return abandon(batch, written.error());
  // The disk works on the next batch while this one is answered.
  const bool overlapping = !open_.lines.empty();
  if (overlapping) write_next();
  if (!batch.lines.empty()) {
    writer_seen_ = clock_.steady();
    note_pace(batch);
    measurements_.sync_seconds.add(batch.sync_seconds);
    measurements_.batch_events.add(static_cast<double>(batch.lines.size()));
  }

  size_t applied = 0;
  for (Waiter& waiter : batch.waiters) {
    for (; applied < waiter.lines_before; ++applied) {
      const Event& event = batch.events[applied];
      ledger_.apply(event);
      for (const auto& listener : listeners) listener(event);
      if (!event.request_id.empty()) queued_requests_.erase(std::string(event.request_id));
    }
    waiter.synced(waiter.seq);
  }
  bytes_since_disk_check_ += batch.bytes;
  if (bytes_since_disk_check_ > limits::kMiB) check_disk();
  if (on_synced && applied > 0) on_synced();

  if (overlapping) return;
  busy_ = !open_.waiters.empty();
  if (busy_) write_next();
}

void Committer::note_pace(const Batch& batch) {
  constexpr size_t kRush = 500;
  constexpr Duration kWithin(200);
  if (!batch.events[0].imported()) counted_ += batch.events.size();
  if (counted_ < kRush) return;
  const Monotonic now = clock_.steady();
  if (now - counted_since_ < kWithin) rushed_until_ = now + kWithin;
  counted_since_ = now;
  counted_ = 0;
}

void Committer::abandon(Batch& batch, const Error& cause) {
  spdlog::error("A write failed, so writes stop until the log reopens. {}", cause.message);
  failed_ = true;
  busy_ = false;
  Batch next = std::exchange(open_, {});
  rewind();
  check_disk();
  const Error unknown =
      fail(Code::kUnavailable,
           "The write may or may not be stored; retry it with the same request_id. {}",
           cause.message)
          .with("outcome", "unknown");
  for (Batch* abandoned : {&batch, &next}) {
    for (Waiter& waiter : abandoned->waiters) waiter.synced(unknown);
  }
}

void Committer::rebase() {
  ahead_ = ledger_.state().registry;
  const std::shared_ptr<Batch> writing = writing_.lock();
  for (const Batch* batch : {writing.get(), &open_}) {
    for (const Event& event : batch ? std::span(batch->events) : std::span<const Event>()) {
      if (event.seq > ledger_.state().last) ahead_.apply(event);
    }
  }
}

void Committer::rewind() {
  writing_.reset();
  rebase();
  queued_requests_.clear();
  last_queued_ = ledger_.state().last;
  last_time_ = std::max(last_time_, ledger_.state().last_time);
}

void Committer::check_disk() {
  bytes_since_disk_check_ = 0;
  const bool full = ledger_.log().free_bytes().value_or(UINTMAX_MAX) < limits::kDiskReserveBytes;
  if (disk_full_ == full) return;
  disk_full_ = full;
  spdlog::warn(full ? "The disk is full: writes are refused" : "The disk has room again");
}

void Committer::mark(Synced marked) {
  writer_.run(
      [this]() -> Result<Seq> {
        static_cast<void>(ledger_.log().write_mark());  // On a full disk, reads go on all the same.
        return ledger_.log().last();
      },
      std::move(marked));
}

void Committer::tick() {
  clock_watch_.tick();
  check_disk();
  if (tending_ || (failed_ && disk_full_)) return;
  tending_ = true;
  if (!failed_) {
    writer_.run([this] { return ledger_.log().write_mark(); },
                [this](const Status&) {
                  tending_ = false;
                  writer_seen_ = clock_.steady();
                });
    return;
  }
  writer_.run([this] { return ledger_.log().reopen(); },
              [this](const Status& reopened) {
                tending_ = false;
                // The write that failed may have been stored after all.
                if (!reopened || !ledger_.catch_up()) return;
                spdlog::info("The log is open again");
                failed_ = false;
                writer_seen_ = clock_.steady();
                rewind();
                if (on_queued) on_queued();
                if (on_synced) on_synced();
              });
}

}  // namespace rollcall
