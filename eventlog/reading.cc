#include "eventlog/reading.h"

#include "core/audit/erasure.h"

namespace rollcall {
namespace {

constexpr uint64_t kLongScanEvents = 2000;

}  // namespace

Result<Seq> read_last_seq(const Database& database) {
  const auto cursor = database.iterate(database.events(), false);
  cursor->SeekToLast();
  TRY(to_status(cursor->status(), "read the log"));
  return cursor->Valid() ? seq_in(cursor->key()) : Seq{};
}

Result<std::string> read_line(const Database& database, Seq seq) {
  std::string line;
  const rocksdb::Status status = database->Get({}, database.events(), event_key(seq), &line);
  if (status.IsNotFound()) return damage(fmt::format("event {} is missing", seq.value));
  TRY(to_status(status, "read the log"));
  return line;
}

Status scan_events(const Database& database, const Range& range, const LineVisitor& visit) {
  const bool long_scan = range.last.value - range.first.value > kLongScanEvents;
  const auto cursor = database.iterate(database.events(), long_scan);
  Seq seq = range.descending ? range.last : range.first;
  const Seq final = range.descending ? range.first : range.last;
  for (cursor->Seek(event_key(seq));; range.descending ? cursor->Prev() : cursor->Next()) {
    if (!cursor->Valid() || seq_in(cursor->key()) != seq) {
      TRY(to_status(cursor->status(), "read the log"));
      return damage(fmt::format("event {} is missing", seq.value));
    }
    if (!visit(seq, cursor->value().ToStringView()) || seq == final) return ok();
    seq = range.descending ? seq.previous() : seq.next();
  }
}

Result<Hash> read_node(const Database& database, merkle::Node node) {
  if (node.level < kLowestStoredLevel) {
    merkle::Frontier subtree;
    TRY(scan_events(database, {{node.first + 1}, {node.end()}}, [&](Seq, std::string_view line) {
      subtree.add(leaf_of(EventLine::parse(line).value_or(EventLine()), line));
      return true;
    }));
    return subtree.root();
  }
  std::string bytes;
  TRY(to_status(database->Get({}, database.nodes(), node_key(node), &bytes), "read the tree"));
  if (const auto hash = to_hash(bytes)) return *hash;
  return damage("a stored hash has the wrong length");
}

}  // namespace rollcall
