#include "eventlog/log.h"

#include <algorithm>
#include <atomic>
#include <cassert>
#include <mutex>

#include "core/audit/erasure.h"
#include "core/base/lent.h"
#include "core/base/limits.h"
#include "core/events/line.h"
#include "eventlog/erasing.h"
#include "eventlog/format.h"
#include "eventlog/head_mark.h"
#include "eventlog/instance_index.h"
#include "eventlog/room.h"

namespace rollcall {
namespace {

using Mode = LogOptions::Mode;

// False for a log whose creation was cut short.
bool has_stored_events(const LogOptions& options) {
  std::vector<rocksdb::Env::FileAttributes> files;
  if (!env_of(options)->GetChildrenFileAttributes(options.folder, &files).ok()) return true;
  return std::ranges::any_of(files, [](const auto& file) {
    return file.size_bytes > 0 && (file.name.ends_with(".sst") || file.name.ends_with(".log"));
  });
}

merkle::NodeReader nodes_in(const Database& database) {
  return [&database](merkle::Node node) { return read_node(database, node); };
}

Status check_extends(const Database& database, const HeadMark& mark) {
  const Seq last = TRY(read_last_seq(database));
  if (last < mark.last) {
    return damage(
        fmt::format("it ends at event {}, but once held {}", last.value, mark.last.value));
  }
  if (TRY(merkle::root_of(mark.last.value, nodes_in(database))) != mark.root) {
    return damage(
        fmt::format("its first {} events are not the ones it once held", mark.last.value));
  }
  return ok();
}

}  // namespace

class Log::Impl {
 public:
  explicit Impl(LogOptions options) : replaced_lines(options), options_(std::move(options)) {}

  ~Impl() {
    if (!writable_ || !write_mark()) return;
    batch_.Clear();
    if (index_.unstored_events() > 0) index_.store(*database_, batch_);
    if (write_batch()) database_->flush().PermitUncheckedError();
  }

  Status open() {
    format = TRY(check_format(options_));
    if (options_.mode == Mode::kSalvage) {
      serve_from(TRY(Database::open(options_, Mode::kSalvage)));
      // If even the last event is unreadable, a scan finds out how far the log goes.
      const auto last = read_last_seq(*database_);
      last_ = last ? last.value() : Range().last;
      return ok();
    }
    TRY(replaced_lines.load());
    // Read-only first: a writable open would make a loss permanent.
    const std::optional<HeadMark> mark = TRY(read_head_mark(options_));
    if (mark || options_.mode == Mode::kRead || has_stored_events(options_)) {
      serve_from(TRY(Database::open(options_, Mode::kRead)));
      if (mark) TRY(check_extends(*database_, *mark));
      last_ = TRY(read_last_seq(*database_));
      last_erasure = TRY(read_last_erasure(*database_));
      TRY(index_.catch_up(*database_, last_));
    }
    if (options_.mode == Mode::kRead) return ok();
    TRY(reopen());
    return write_mark();
  }

  // A folder has one writable database at a time, so a read-only one stands in between the two.
  Status reopen() {
    writable_ = false;
    if (serving_ == Serving::kWriter) {
      database_->freeze();
      serve_from(TRY(Database::open(options_, Mode::kRead)));
      serving_ = Serving::kStandIn;
    }
    using enum Database::Compaction;
    const auto compaction = serving_ == Serving::kStandIn ? kHeld : kRunning;
    std::unique_ptr<Database> database = TRY(Database::open(options_, Mode::kWrite, compaction));
    const Seq found = TRY(read_last_seq(*database));
    if (found < last()) return damage(fmt::format("it ends at event {}", found.value));
    // Before the index and the size move on, since the stand-in may lack the write that failed.
    serve_from(std::move(database));
    serving_ = Serving::kWriter;
    if (compaction == kHeld) TRY(database_->release_compaction());
    TRY(index_.catch_up(*database_, found));
    frontier_ = {};
    frontier_.add_cover(found.value,
                        TRY(merkle::cover_hashes(0, found.value, nodes_in(*database_))));
    last_erasure = TRY(read_last_erasure(*database_));
    replaced_lines.doubt();
    last_ = found;
    writable_ = true;
    closed_in_background_ = false;
    return ok();
  }

  Status append(std::span<const std::string> lines) {
    if (!writable_)
      return fail(Code::kUnavailable, "The log must be reopened before it is written");
    std::vector<EventLine> events;
    events.reserve(lines.size());
    for (const std::string& line : lines) events.push_back(EventLine::parse(line).value());
    const Replacements replacements =
        TRY(replacements_for(*database_, lines, events, options_.rebinding));
    writable_ = false;  // The frontier is ahead of the disk until the write is done.
    batch_.Clear();
    const bool storing_index = index_.unstored_events() >= options_.index_interval;
    if (storing_index) index_.store(*database_, batch_);
    for (size_t i = 0; i < lines.size(); ++i) add_to_batch(events[i], lines[i]);
    TRY(write_with_erasures(events, replacements));
    if (storing_index) index_.forget_stored();
    index_.add(events);
    last_ = {frontier_.size()};
    return ok();
  }

  // Or the next append would be the one to find that out, and be refused.
  void reopen_if_failed_in_background() {
    const bool has_failed =
        closed_in_background_ || (writable_ && database_->has_failed_in_background());
    if (!has_failed || giving_up_) return;
    if (free_bytes_at(options_).value_or(UINT64_MAX) < limits::kDiskReserveBytes) return;
    closed_in_background_ = !reopen();
  }

  Status write_mark() {
    if (!writable_ || (has_mark_ && marked() == last())) return ok();
    TRY(write_head_mark(options_, {last(), frontier_.root()}));
    marked_ = last();
    has_mark_ = true;
    return ok();
  }

  const LogOptions& options() const { return options_; }
  Seq last() const { return last_; }
  const InstanceIndex& index() const { return index_; }
  Seq marked() const { return marked_; }

  template <class Read>
  auto reading(Read read) const {
    std::unique_lock lock(mutex_);
    const std::shared_ptr<Database> database = database_.share();
    lock.unlock();
    auto result = read(*database);
    if (!result && flag_at(result.error().details, "damaged")) met_damage = true;
    return result;
  }

  Status purge(const ReplacedLines& found) {
    TRY(reading([&](const Database& database) { return check_room_to_purge(database, options_); }));
    Status purged = reading(
        [&](const Database& database) { return purge_files(database, options_, giving_up_); });
    if (purged) return replaced_lines.clear(found);
    // RocksDB refuses all work after an error, and no append may come to find that out. If one has
    // failed already, the reopening is its caller's.
    const std::scoped_lock lock(writing);
    if (!giving_up_ && (writable_ || closed_in_background_)) closed_in_background_ = !reopen();
    return purged;
  }

  void stop_purging() {
    giving_up_ = true;
    std::ignore = reading([](const Database& database) {
      database->DisableManualCompaction();
      return ok();
    });
  }

  mutable std::atomic<bool> met_damage = false;
  std::atomic<int> format = 0;
  std::atomic<Seq> last_erasure{Seq{}};
  ReplacedLinesMark replaced_lines;
  std::mutex writing;  // Its holder is the writer, which a purge may become for a moment.

 private:
  // The first look is read-only like the stand-in, but has no readers while it is replaced.
  enum class Serving { kFirstLook, kWriter, kStandIn };

  // New reads go to `next` at once. The one before is closed when those under way have ended.
  void serve_from(std::unique_ptr<Database> next) {
    std::unique_lock lock(mutex_);
    Lent<Database> former = std::exchange(database_, Lent(std::move(next)));
    lock.unlock();
    former.destroy();
  }

  Status write_batch() {
    rocksdb::WriteOptions options;
    options.sync = true;
    const rocksdb::Status status = (*database_)->Write(options, &batch_);
    writable_ = status.ok();
    return to_status(status, "write the log");
  }

  Status write_with_erasures(std::span<const EventLine> events, const Replacements& replacements) {
    Seq erasure = last_erasure;
    bool is_format_2 = false;
    for (const EventLine& event : events) {
      if (event.type == events::LogErased::kType) erasure = event.seq;
      is_format_2 |= event.erased || erasure == event.seq;
    }
    if (is_format_2 && format != kErasedFormat) {
      TRY(write_format(options_, kErasedFormat));
      format = kErasedFormat;
    }
    if (erasure != last_erasure.load()) store_last_erasure(*database_, erasure, batch_);
    for (const auto& [seq, line] : replacements)
      batch_.Put(database_->events(), event_key(seq), line);
    // Earlier than readers can meet its lines, so that they can tell that there was one.
    last_erasure = erasure;
    if (replacements.empty()) return write_batch();
    return replaced_lines.cover(replacements, [this] { return write_batch(); });
  }

  void add_to_batch(const EventLine& event, const std::string& line) {
    assert(event.seq.value == frontier_.size() + 1);
    batch_.Put(database_->events(), event_key(event.seq), line);
    frontier_.add(leaf_of(event, line), 0, [this](merkle::Node node, const Hash& hash) {
      if (node.level >= kLowestStoredLevel)
        batch_.Put(database_->nodes(), node_key(node), view(hash));
    });
  }

  const LogOptions options_;
  mutable std::mutex mutex_;  // Guards the pointer below, which only the writer changes.
  Lent<Database> database_;
  std::atomic<Seq> last_{Seq{}};
  InstanceIndex index_;
  std::atomic<Seq> marked_{Seq{}};
  std::atomic<bool> giving_up_ = false;

  // The writer's alone.
  Serving serving_ = Serving::kFirstLook;
  bool writable_ = false;
  bool closed_in_background_ = false;
  bool has_mark_ = false;
  merkle::Frontier frontier_;
  rocksdb::WriteBatch batch_;
};

Result<std::unique_ptr<Log>> Log::open(const LogOptions& options) {
  auto impl = std::make_unique<Impl>(options);
  TRY(impl->open());
  return std::unique_ptr<Log>(new Log(std::move(impl)));
}

Log::Log(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Log::~Log() = default;

Status Log::append(std::span<const std::string> lines) {
  const std::scoped_lock lock(impl_->writing);
  return impl_->append(lines);
}

Status Log::reopen() {
  const std::scoped_lock lock(impl_->writing);
  return impl_->reopen();
}

Status Log::write_mark() {
  const std::scoped_lock lock(impl_->writing);
  impl_->reopen_if_failed_in_background();
  return impl_->write_mark();
}

Seq Log::marked() const { return impl_->marked(); }
Seq Log::last() const { return impl_->last(); }
int Log::format() const { return impl_->format; }
Seq Log::last_erasure() const { return impl_->last_erasure; }
bool Log::has_replaced_lines() const { return impl_->replaced_lines.is_set(); }
Log::ReplacedLines Log::replaced_lines() const { return impl_->replaced_lines.replaced_lines(); }
Status Log::purge(const ReplacedLines& replaced_lines) { return impl_->purge(replaced_lines); }
void Log::stop_purging() { impl_->stop_purging(); }
bool Log::has_met_damage() const { return impl_->met_damage; }

std::optional<uint64_t> Log::free_bytes() const { return free_bytes_at(impl_->options()); }
uint64_t Log::spare_bytes() const { return spare_bytes_at(impl_->options()); }
uint64_t Log::stored_bytes() const { return stored_bytes_at(impl_->options()); }

Status Log::check_room(std::string_view work, uint64_t bytes) const {
  return check_room_at(impl_->options(), work, bytes);
}

Result<uint64_t> Log::bytes_to_erase(std::span<const Seq> seqs) const {
  return impl_->reading([&](const Database& database) -> Result<uint64_t> {
    return bytes_to_erase_in(database, seqs);
  });
}

Result<std::string> Log::read(Seq seq) const {
  if (seq == Seq{} || seq > last())
    return fail(Code::kNotFound, "The log has no event {}", seq.value);
  return impl_->reading([&](const Database& database) { return read_line(database, seq); });
}

Status Log::scan(const Range& range, const LineVisitor& visit) const {
  Range synced = range;
  synced.first = std::max(range.first, Seq{1});
  synced.last = std::min(range.last, last());
  if (synced.first > synced.last) return ok();
  return impl_->reading([&](const Database& database) {
    return range.instance_id.empty() ? scan_events(database, synced, visit)
                                     : impl_->index().scan(database, synced, visit);
  });
}

// Time never goes back, so the log is its own time index.
Result<Seq> Log::seek(Timestamp time) const {
  Seq low{1};
  Seq high = last().next();
  while (low < high) {
    const Seq middle{low.value + (high.value - low.value) / 2};
    const std::string line = TRY(read(middle));
    const std::optional<EventLine> event = EventLine::parse(line);
    if (!event) return unreadable(middle);
    if (event->time < time) {
      low = middle.next();
    } else {
      high = middle;
    }
  }
  return low;
}

bool Log::mentions(const InstanceId& id) const {
  bool found = false;
  const Status status = scan({.instance_id = id}, [&](Seq, std::string_view) {
    found = true;
    return false;
  });
  return found || !status;
}

Status Log::check_files() const {
  return impl_->reading([](const Database& database) {
    return to_status(database->VerifyChecksum(), "read the log");
  });
}

merkle::NodeReader Log::nodes() const {
  return [this](merkle::Node node) {
    return impl_->reading([&](const Database& database) { return read_node(database, node); });
  };
}

}  // namespace rollcall
