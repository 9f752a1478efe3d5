#include "net/engine/index.h"

#include <thread>

#include <spdlog/spdlog.h>

#include "core/os/files.h"
#include "net/engine/ledger.h"

namespace rollcall {
namespace {

constexpr uint64_t kEventsPerStep = 64 * history::kBlockEvents;
constexpr size_t kBytesPerStep = 8 * limits::kMiB;
constexpr uint64_t kWorthSieving =
    8 * history::kBlockEvents;  // It rewrites a quarter of a megabyte.
// So few take next to no room. They are taken in all the same, so that a full disk stops no read.
constexpr uint64_t kEventsNeedingNoRoom = 256;
constexpr std::chrono::seconds kWaitForReaders(10);
constexpr uint64_t kMostBytesWanted = 256 * limits::kMiB;
constexpr int kMostRebuilds = 3;
constexpr Duration kPauseForOthers(5);
constexpr std::string_view kName = "The history index";
constexpr const char* kIndexFile = "history.sqlite";

// What the log refuses, on its way out of a query or a change.
struct LogFailure {
  Error error;
};

}  // namespace

void or_give_up(const Status& status) {
  if (!status) throw LogFailure{status.error()};
}

void Index::note_hindrance(Hindrance hindrance, std::string_view message) {
  const Hindrance before = hindrance_.exchange(hindrance);
  if (before == hindrance) return;
  if (hindrance == Hindrance::kNone) return spdlog::info("The history index works again");
  spdlog::warn("The history index is held up. {}", message);
}

Error Index::handle(const sql::Failure& failure) {
  indexer_.reset();
  Error error = fail(Code::kUnavailable, "The history index in {} cannot be used: {}",
                     folder_.string(), failure.what());
  const bool is_deleted = reached() != Seq{} && !is_present(folder_ / kIndexFile);
  if (failure.cause == sql::Failure::Cause::kContent || is_deleted) {
    spdlog::warn("The history index is built anew: {}", failure.what());
    const Status removed = remove_files();
    if (removed) return std::move(error).with("rebuilding", true);
    error = removed.error();
  }
  if (failure.cause == sql::Failure::Cause::kNoRoom) {
    // So that it is not tried again in vain.
    bytes_wanted_ = std::min(2 * ledger_.log().spare_bytes() + limits::kMiB, kMostBytesWanted);
    const Status room = ledger_.log().check_room(kName, bytes_wanted_);
    if (room) {
      error = std::move(error).with("needs_room", true);
    } else {
      error = room.error();
    }
  }
  note_hindrance(hindrance_in(error), error.message);
  return error;
}

Status Index::remove_files() {
  const std::scoped_lock lock(files_);
  indexer_.reset();
  reached_ = sieved_ = forgotten_ = Seq();
  std::error_code error;
  std::filesystem::remove_all(folder_, error);
  if (!error) return ok();
  return fail(Code::kUnavailable, "Cannot delete {}: {}", folder_.string(), error.message());
}

Status Index::discard() {
  const std::scoped_lock lock(writing_);
  return remove_files();
}

void Index::open() {
  const Log& log = ledger_.log();
  std::error_code shown_by_sqlite;
  std::filesystem::create_directory(folder_, shown_by_sqlite);
  indexer_ = std::make_unique<history::Indexer>(folder_ / kIndexFile);
  history::Position& position = indexer_->position;
  if (position.last == Seq{}) position.begun_after = log.last();
  if (position.last > log.last() || position.begun_after > log.last())
    throw sql::Failure("it is of a longer log");
  const Result<std::string> root = ledger_.root_at(position.last);
  or_give_up(root ? ok() : root.error());
  if (position.last != Seq{} && root.value() != position.root)
    throw sql::Failure("it is of another log");
  publish_position();
}

void Index::publish_position() {
  const history::Position& position = indexer_->position;
  if (!indexer_->has_outdated()) forgotten_ = std::max(position.last, position.begun_after);
  sieved_ = position.sieved;
  reached_ = position.last;
}

// What `make` has not committed when it fails is undone.
template <class Change>
Status Index::change(Change make) {
  try {
    if (!indexer_) open();
    or_give_up(make());
    publish_position();
    return ok();
  } catch (const LogFailure& failure) {
    indexer_.reset();
    const Error& error = failure.error;
    if (is_lack_of_room(error) || flag_at(error.details, "damaged"))
      note_hindrance(hindrance_in(error), error.message);
    return error;
  } catch (const sql::Failure& failure) {
    return handle(failure);
  }
}

Status Index::step() {
  // Whoever has the lock is doing the same, or is about to.
  const std::unique_lock lock(writing_, std::try_to_lock);
  if (!lock) {
    std::this_thread::sleep_for(kPauseForOthers);
    return ok();
  }
  TRY(change([this]() -> Status {
    TRY(take_next());
    // No erasure is left to do that if the log was repaired in the middle of one.
    if (ledger_.log().has_replaced_lines() || !indexer_->has_outdated()) return ok();
    TRY(redo_outdated());
    indexer_->database().empty_write_ahead_log();
    return ok();
  }));
  note_hindrance(Hindrance::kNone, {});
  return ok();
}

Status Index::take_next() {
  history::Position& position = indexer_->position;
  const uint64_t behind = ledger_.log().last().value - position.last.value;
  if (behind == 0) return ok();
  if (behind > kEventsNeedingNoRoom) TRY(ledger_.log().check_room(kName, bytes_wanted_));
  begin();
  size_t bytes = 0;
  const Seq end{(position.last.value / kEventsPerStep + 1) * kEventsPerStep};
  Result<size_t> erased_bytes = 0;
  TRY(ledger_.for_each({position.last.next(), end}, [&](const EventLine& line) {
    const Event event(line);
    indexer_->add(event);
    erased_bytes = note_erased_by(event);
    if (!erased_bytes) return false;
    position.last = event.seq;
    bytes += event.data.size() + erased_bytes.value();
    return bytes < kBytesPerStep;
  }));
  if (!erased_bytes) return erased_bytes.error();
  if (position.last.value - position.sieved.value >= kWorthSieving) {
    history::SieveWriter sieve(indexer_->database());
    TRY(add_to_sieve(sieve, {position.sieved.next(), position.last}));
    sieve.save();
    position.sieved = position.last;
  }
  position.root = TRY(ledger_.root_at(position.last));
  indexer_->commit();
  bytes_wanted_ = 0;
  return ok();
}

// What is added is on disk twice for a while, and an import may be taking room meanwhile.
void Index::begin() {
  indexer_->begin();
  indexer_->database().limit_growth(
      std::max<uint64_t>(ledger_.log().spare_bytes() / 4, limits::kMiB));
}

Status Index::add_to_sieve(history::SieveWriter& sieve, history::SeqRange seqs) {
  return ledger_.for_each({seqs.first, seqs.last}, [&](const EventLine& event) {
    sieve.add(event, indexer_->project_of(event.instance_id));
    return true;
  });
}

// Gives the size of the data that it read.
Result<size_t> Index::note_erased_by(const Event& event) {
  size_t bytes = 0;
  const auto* erasure = event.as<events::LogErased>();
  if (!erasure || event.seq <= indexer_->position.begun_after) return bytes;
  for (const auto& [seq, hash] : erasure->lines) {
    const std::string line = TRY(ledger_.log().read(seq));
    const std::optional<EventLine> erased = EventLine::parse(line);
    if (!erased) return unreadable(seq);
    indexer_->note_erased(*erased);
    bytes += erased->data.size();
  }
  return bytes;
}

// About as many events as a step takes in.
Status Index::redo_outdated() {
  const history::Position& position = indexer_->position;
  TRY(ledger_.log().check_room(kName, bytes_wanted_));
  begin();
  uint64_t events = 0;
  while (events < kEventsPerStep) {
    const std::optional<InstanceId> id = indexer_->outdated_instance();
    if (!id) break;
    TRY(indexer_->redo_words(*id, [&](const history::Indexer::Visit& visit) {
      return ledger_.for_each({.last = position.last, .instance_id = *id},
                              [&](const EventLine& event) {
                                visit(Event(event));
                                ++events;
                                return true;
                              });
    }));
  }
  history::SieveWriter sieve(indexer_->database());
  // A block counts for more than its events, since it may have a whole segment rewritten.
  for (; events < kEventsPerStep; events += 4 * history::kBlockEvents) {
    const std::optional<history::SeqRange> block = indexer_->take_outdated_block();
    if (!block) break;
    if (block->first > position.sieved) continue;
    sieve.clear_block_of(block->first);
    TRY(add_to_sieve(sieve, {block->first, std::min(block->last, position.sieved)}));
  }
  sieve.save();
  indexer_->commit();
  return ok();
}

// True once nothing is left.
Result<bool> Index::forget_some(Seq erasure) {
  const std::scoped_lock lock(writing_);
  bool is_done = false;
  TRY(change([&]() -> Status {
    if (forgotten_.load() >= erasure) {
      is_done = indexer_->database().empty_write_ahead_log();
      return ok();
    }
    TRY(take_next());
    return indexer_->position.last < erasure ? ok() : redo_outdated();
  }));
  return is_done;
}

Status Index::forget_erased() {
  const Seq erasure = std::min(ledger_.log().last_erasure(), ledger_.log().last());
  Deadline deadline = Deadline::max();
  for (int rebuilds = 0; !ledger_.is_closing(); std::this_thread::sleep_for(kPauseForOthers)) {
    const Result<bool> is_done = forget_some(erasure);
    if (is_done && is_done.value()) return ok();
    if (!is_done) {
      ++rebuilds;
      if (!flag_at(is_done.error().details, "rebuilding") || rebuilds == kMostRebuilds)
        return is_done.error();
    }
    if (forgotten_.load() >= erasure) deadline = std::min(deadline, deadline_in(kWaitForReaders));
    if (has_passed(deadline))
      return fail(Code::kUnavailable, "Something keeps the history index open for reading");
  }
  return stopping();
}

Status Index::use_files(const Use& use) {
  try {
    const std::shared_lock lock(files_);
    if (reached() == Seq{})
      return fail(Code::kUnavailable, "The history index is being built anew")
          .with("rebuilding", true);
    sql::Database database(folder_ / kIndexFile, sql::Database::Mode::kRead);
    use({database, [&](Seq seq) {
           Result<std::string> line = ledger_.log().read(seq);
           if (!line) throw LogFailure{line.error()};
           return std::move(line).value();
         }});
    return ok();
  } catch (const LogFailure& failure) {
    return failure.error;
  } catch (const sql::Failure& failure) {
    const std::scoped_lock lock(writing_);
    return handle(failure);
  }
}

Status Index::read(Seq head, Deadline deadline, const Use& use) {
  for (int rebuilds = 0;;) {
    const bool is_ready = reached() >= head;
    if (ledger_.is_closing()) return stopping();
    if (!is_ready && has_passed(deadline)) {
      return fail(Code::kUnavailable,
                  "The history is still being indexed, at {} of {} events; try again shortly",
                  reached().value, head.value)
          .with("indexed", reached().value)
          .with("total", head.value);
    }
    Status done = is_ready ? use_files(use) : step();
    if (done && is_ready) return done;
    if (done) continue;
    ++rebuilds;
    if (!flag_at(done.error().details, "rebuilding") || rebuilds == kMostRebuilds) return done;
  }
}

Status Index::write(const Use& use) {
  const std::scoped_lock lock(writing_);
  if (!indexer_) return ok();
  return change([&] {
    begin();
    use({indexer_->database()});
    indexer_->commit();
    return ok();
  });
}

std::vector<history::SeqRange> Index::sift(const EventFilter& filter, history::SeqRange whole) {
  std::vector seq_ranges = {whole};
  const Seq sieved = sieved_;  // What it says of later events may not be committed yet.
  const bool is_outdated = forgotten_.load() < ledger_.log().last_erasure();
  if (whole.first > sieved || is_outdated || !history::can_sift(filter)) return seq_ranges;
  std::ignore = use_files([&](const history::IndexReader& index_reader) {
    seq_ranges =
        history::sift(index_reader.database, filter, whole, std::min(sieved, sieved_.load()));
  });
  return seq_ranges;
}

}  // namespace rollcall
