#include "eventlog/instance_index.h"

#include <algorithm>

#include <boost/endian/conversion.hpp>

#include "core/events/event.h"

namespace rollcall {
namespace {

constexpr std::string_view kCoverageKey;  // Its value is the last seq that the runs cover.
constexpr size_t kPositionBytes = 4;

}  // namespace

// Each position is twice its distance from the run's last, plus one for a heartbeat.
std::string InstanceIndex::encode(const Run& run) {
  std::string bytes(run.size() * kPositionBytes, '\0');
  auto* next = reinterpret_cast<unsigned char*>(bytes.data());
  for (const Position position : run) {
    const auto distance = static_cast<uint32_t>(run.back().seq - position.seq);
    boost::endian::store_big_u32(next, 2 * distance + (position.is_heartbeat ? 1 : 0));
    next += kPositionBytes;
  }
  return bytes;
}

InstanceIndex::Run InstanceIndex::decode(Seq last, std::string_view bytes) {
  Run run(bytes.size() / kPositionBytes);
  const auto* next = reinterpret_cast<const unsigned char*>(bytes.data());
  for (Position& position : run) {
    const uint32_t number = boost::endian::load_big_u32(next);
    position = {last.value - number / 2, number % 2 == 1};
    next += kPositionBytes;
  }
  return run;
}

Status InstanceIndex::catch_up(const Database& database, Seq last) {
  std::string coverage;
  const rocksdb::Status found = database->Get({}, database.instances(), kCoverageKey, &coverage);
  if (!found.IsNotFound()) TRY(to_status(found, "read the index"));
  const Seq covered = seq_in(coverage);
  if (covered > last)
    return damage(fmt::format("it ends at event {}, but once held {}", last.value, covered.value));
  if (covered != stored_) {
    last_ = covered;
    forget_stored();
  }
  if (last_ == last) return ok();
  TRY(scan_events(database, {last_.next(), last}, [&](Seq seq, std::string_view line) {
    const std::optional<EventLine> event = EventLine::parse(line);
    if (event && event->seq == seq) add({&*event, 1});
    return last_ == seq;
  }));
  return last_ == last ? ok() : unreadable(last_.next());
}

void InstanceIndex::add(std::span<const EventLine> events) {
  const std::scoped_lock lock(mutex_);
  for (const EventLine& event : events) {
    last_ = event.seq;
    if (event.instance_id.empty()) continue;
    auto run = recent_.find(event.instance_id);
    if (run == recent_.end()) run = recent_.emplace(event.instance_id, Run()).first;
    run->second.push_back({event.seq.value, event.type == events::Heartbeat::kType});
  }
}

void InstanceIndex::store(const Database& database, rocksdb::WriteBatch& batch) const {
  std::vector<std::pair<std::string_view, const Run*>> runs;
  runs.reserve(recent_.size());
  for (const auto& [id, run] : recent_) runs.emplace_back(id, &run);
  std::ranges::sort(runs);  // RocksDB takes keys faster in order.
  batch.Put(database.instances(), kCoverageKey, event_key(last_));
  for (const auto& [id, run] : runs)
    batch.Put(database.instances(), instance_key(id, {run->back().seq}), encode(*run));
}

void InstanceIndex::forget_stored() {
  const std::scoped_lock lock(mutex_);
  recent_.clear();
  stored_ = last_;
}

Status InstanceIndex::for_each_run(const Database& database, const Range& range,
                                   const std::function<bool(const Run&)>& visit) {
  if (range.first > range.last) return ok();
  const std::string prefix = range.instance_id.text() + '\0';
  const std::string key =
      instance_key(range.instance_id.text(), range.descending ? range.last : range.first);
  const auto cursor = database.iterate(database.instances(), false);
  const auto is_ours = [&] { return cursor->Valid() && cursor->key().starts_with(prefix); };
  cursor->Seek(key);
  if (range.descending && !is_ours() && cursor->status().ok()) cursor->SeekForPrev(key);
  for (; is_ours(); range.descending ? cursor->Prev() : cursor->Next()) {
    const Seq last = seq_in(cursor->key());
    if (last < range.first || !visit(decode(last, cursor->value().ToStringView()))) break;
    if (!range.descending && last >= range.last) break;
  }
  return to_status(cursor->status(), "read the index");
}

Status InstanceIndex::scan(const Database& database, const Range& range,
                           const LineVisitor& visit) const {
  // The writer may store the recent run meanwhile, so the stored ones count only up to its start.
  std::unique_lock lock(mutex_);
  Range older = range;
  older.last = std::min(range.last, stored_);
  const auto found = recent_.find(range.instance_id.text());
  Run recent;
  if (found != recent_.end()) {
    const auto seq_of = [](Position position) { return Seq{position.seq}; };
    recent.assign(std::ranges::lower_bound(found->second, range.first, {}, seq_of),
                  std::ranges::upper_bound(found->second, range.last, {}, seq_of));
  }
  lock.unlock();

  Status read = ok();
  bool going = true;
  const auto visit_run = [&](const Run& run, const Range& within) {
    for (size_t i = 0; going && i < run.size(); ++i) {
      const Position position = run[range.descending ? run.size() - 1 - i : i];
      const Seq seq{position.seq};
      if (seq < within.first || seq > within.last) continue;
      if (range.skip_heartbeats && position.is_heartbeat) continue;
      const Result<std::string> line = read_line(database, seq);
      if (!line) read = line.error();
      going = line && visit(seq, line.value());
    }
    return going;
  };
  if (range.descending && !visit_run(recent, range)) return read;
  TRY(for_each_run(database, older, [&](const Run& run) { return visit_run(run, older); }));
  if (!range.descending) visit_run(recent, range);
  return read;
}

}  // namespace rollcall
