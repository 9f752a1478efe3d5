#include "net/engine/index.h"

#include <thread>

#include <spdlog/spdlog.h>

#include "net/engine/ledger.h"

namespace rollcall {
namespace {

constexpr uint64_t kEventsPerStep = 64 * history::kBlockEvents;
constexpr size_t kBytesPerStep = 8 * limits::kMiB;
constexpr uint64_t kWorthSieving =
    8 * history::kBlockEvents;  // It rewrites a quarter of a megabyte.
constexpr const char* kIndexFile = "history.sqlite";

// What the log refuses, on its way out of a query.
struct LogFailure {
  Error error;
};

}  // namespace

void or_give_up(const Status& status) {
  if (!status) throw LogFailure{status.error()};
}

Error Index::broken(const sql::Failure& failure) {
  spdlog::warn("The history index is built anew: {}", failure.what());
  const Status removed = remove_files();
  return removed ? fail(Code::kUnavailable, "The history index in {} cannot be used: {}",
                        folder_.string(), failure.what())
                       .with("rebuilding", true)
                 : removed.error();
}

Status Index::remove_files() {
  const std::scoped_lock lock(files_);
  indexer_.reset();
  reached_ = sieved_ = Seq();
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
  if (position.last == Seq{}) position.erasure = log.last_erasure();
  const Result<std::string> root = ledger_.root_at(std::min(position.last, log.last()));
  if (position.last != Seq{} && (!root || root.value() != position.root))
    throw sql::Failure("it is of another log");
}

Status Index::step() {
  const std::scoped_lock lock(writing_);
  if (ledger_.log().has_replaced_lines()) return ok();
  try {
    if (!indexer_) open();
    if (indexer_->position.erasure != ledger_.log().last_erasure()) return remove_files();
    if (Status taken = take_next(); !taken) {
      indexer_.reset();
      return taken;
    }
  } catch (const sql::Failure& failure) {
    return broken(failure);
  }
  erasure_ = indexer_->position.erasure;
  sieved_ = indexer_->position.sieved;
  reached_ = indexer_->position.last;
  return ok();
}

Status Index::take_next() {
  history::Position& position = indexer_->position;
  if (position.last == ledger_.log().last()) return ok();
  indexer_->begin();
  size_t bytes = 0;
  const Seq end{(position.last.value / kEventsPerStep + 1) * kEventsPerStep};
  TRY(ledger_.for_each({position.last.next(), end}, [&](const EventLine& event) {
    indexer_->add(Event(event));
    position.last = event.seq;
    return (bytes += event.data.size()) < kBytesPerStep;
  }));
  if (position.last.value - position.sieved.value >= kWorthSieving) {
    history::SieveWriter sieve(indexer_->database());
    TRY(ledger_.for_each({position.sieved.next(), position.last}, [&](const EventLine& event) {
      sieve.add(event, indexer_->project_of(event.instance_id));
      return true;
    }));
    sieve.save();
    position.sieved = position.last;
  }
  position.root = TRY(ledger_.root_at(position.last));
  indexer_->commit();
  return ok();
}

Status Index::use_files(const Use& use) {
  try {
    const std::shared_lock lock(files_);
    if (reached() == Seq{} || erasure_.load() != ledger_.log().last_erasure())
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
    return broken(failure);
  }
}

Status Index::read(Seq head, Deadline deadline, const Use& use) {
  for (int failures = 0;;) {
    const bool erasing = ledger_.log().has_replaced_lines();
    const bool ready =
        !erasing && reached() >= head && erasure_.load() == ledger_.log().last_erasure();
    if (ledger_.is_closing()) return stopping();
    if (!ready && has_passed(deadline)) {
      return fail(Code::kUnavailable,
                  "The history is still being indexed, at {} of {} events; try again shortly",
                  erasing ? 0 : reached().value, head.value)
          .with("indexed", erasing ? 0 : reached().value)
          .with("total", head.value);
    }
    if (erasing) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    Status done = ready ? use_files(use) : step();
    if (done ? ready : !flag_at(done.error().details, "rebuilding") || ++failures == 3) return done;
  }
}

Status Index::write(const Use& use) {
  const std::scoped_lock lock(writing_);
  try {
    if (!indexer_) return ok();
    indexer_->begin();
    use({indexer_->database()});
    indexer_->commit();
    return ok();
  } catch (const sql::Failure& failure) {
    return broken(failure);
  }
}

std::vector<history::SeqRange> Index::sift(const EventFilter& filter, history::SeqRange whole) {
  std::vector seq_ranges = {whole};
  if (whole.first > sieved_.load() || !history::can_sift(filter)) return seq_ranges;
  const Seq sieved = sieved_;  // What it says of later events may not be committed yet.
  std::ignore = use_files([&](const history::IndexReader& index_reader) {
    seq_ranges =
        history::sift(index_reader.database, filter, whole, std::min(sieved, sieved_.load()));
  });
  return seq_ranges;
}

}  // namespace rollcall
