#include "projections/history/sieve.h"

#include <cstring>

#include "core/base/text.h"
#include "core/events/types.h"

namespace rollcall::history {
namespace {

constexpr uint64_t kSegmentEvents = 64 * kBlockEvents;
constexpr uint64_t kBuckets = 1 << 15;
constexpr uint64_t kSliceBuckets = 120;  // So that eight rows fill a page.
constexpr uint64_t kSlices = (kBuckets + kSliceBuckets - 1) / kSliceBuckets;
constexpr size_t kMostClues = 16;

// A name has four buckets, and four letters have two.
template <class Visit>
void name_buckets(std::string_view kind, std::string_view name, Visit visit) {
  const uint64_t hash = std::hash<std::string_view>()(name) * (2 * kind[0] + 1);
  for (const int shift : {4, 19, 34, 49}) visit((hash >> shift) % kBuckets);
}

template <class Visit>
void text_buckets(std::string_view folded, Visit visit) {
  uint32_t last_four = 0;
  size_t length = 0;
  for (const unsigned char c : folded) {
    const bool is_letter = (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c >= 0x80;
    length = is_letter ? length + 1 : 0;
    last_four = last_four << 8 | c;
    if (length < 4) continue;
    const uint64_t hash = last_four * 0x9E3779B97F4A7C15;
    visit(hash >> 49);
    visit((hash >> 34) % kBuckets);
  }
}

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

// Buckets that a block must all have.
using Clues = std::vector<uint64_t>;

// Any of which will do.
std::vector<Clues> clues_for(const EventFilter& filter) {
  Clues common;
  const auto note = [&](uint64_t bucket) { common.push_back(bucket); };
  text_buckets(filter.contains(), note);
  // Taken from all along a long text.
  for (size_t i = 0; common.size() > kMostClues && i < kMostClues; ++i)
    common[i] = common[i * common.size() / kMostClues];
  common.resize(std::min(common.size(), kMostClues));
  if (!filter.project().empty()) name_buckets("project", filter.project(), note);
  if (!filter.file().empty()) name_buckets("file", file_name(filter.file()), note);
  if (filter.excludes_imported()) name_buckets("own", {}, note);
  std::vector<Clues> choices(std::max<size_t>(filter.types().size(), 1), common);
  for (size_t i = 0; i < filter.types().size(); ++i)
    name_buckets("type", filter.types()[i], [&](uint64_t one) { choices[i].push_back(one); });
  return choices;
}

sql::Rows slice_of(sql::Database& database, uint64_t segment, uint64_t slice) {
  return database.query("SELECT blocks FROM sieve WHERE slice = ?",
                        static_cast<int64_t>(segment * kSlices + slice));
}

uint64_t blocks_with(sql::Database& database, uint64_t segment, const Clues& clues) {
  uint64_t blocks = UINT64_MAX;
  for (size_t i = 0; i < clues.size() && blocks != 0; ++i) {
    sql::Rows rows = slice_of(database, segment, clues[i] / kSliceBuckets);
    if (!rows.next()) throw sql::Failure("a part of the sieve is missing");
    uint64_t having = 0;
    std::memcpy(&having, rows.text(0).data() + clues[i] % kSliceBuckets * sizeof having,
                sizeof having);
    blocks &= having;
  }
  return blocks;
}

}  // namespace

uint64_t SieveWriter::load_segment_of(Seq seq) {
  const uint64_t segment = (seq.value - 1) / kSegmentEvents;
  if (segment != segment_) {
    save();
    segment_ = segment;
    blocks_.assign(kSlices * kSliceBuckets, 0);
    for (uint64_t slice = 0; slice < kSlices; ++slice) {
      if (sql::Rows rows = slice_of(database_, segment, slice); rows.next())
        std::memcpy(&blocks_[slice * kSliceBuckets], rows.text(0).data(), rows.text(0).size());
    }
  }
  return 1ULL << (seq.value - 1) % kSegmentEvents / kBlockEvents;
}

void SieveWriter::clear_block_of(Seq seq) {
  const uint64_t block = load_segment_of(seq);
  for (uint64_t& blocks : blocks_) blocks &= ~block;
}

void SieveWriter::add(const EventLine& event, const std::string& project) {
  const uint64_t block = load_segment_of(event.seq);
  const auto mark = [&](uint64_t bucket) { blocks_[bucket] |= block; };
  name_buckets("type", event.type, mark);
  name_buckets("project", fold_case(project), mark);
  if (!event.imported()) name_buckets("own", {}, mark);
  text_buckets(event.type, mark);
  text_buckets(fold_case(event.data), mark);
  if (event.data.find("\"files\"") == std::string_view::npos) return;
  for (const events::File& file : decode<events::Work>(event.data).files)
    name_buckets("file", file_name(file.path), mark);
}

void SieveWriter::save() {
  for (uint64_t slice = 0; segment_ && slice < kSlices; ++slice) {
    database_.run("INSERT OR REPLACE INTO sieve VALUES (?, ?)",
                  static_cast<int64_t>(*segment_ * kSlices + slice),
                  std::as_bytes(std::span(blocks_).subspan(slice * kSliceBuckets, kSliceBuckets)));
  }
}

bool can_sift(const EventFilter& filter) {
  return filter.instance_id().empty() && !clues_for(filter)[0].empty();
}

std::vector<SeqRange> sift(sql::Database& database, const EventFilter& filter, SeqRange whole,
                           Seq sieved) {
  std::vector<SeqRange> seq_ranges;
  const auto add = [&](Seq first, Seq last) {
    first = std::max(first, whole.first);
    last = std::min(last, whole.last);
    if (first > last) return;
    const bool adjoins = !seq_ranges.empty() && seq_ranges.back().last.next() == first;
    if (adjoins) {
      seq_ranges.back().last = last;
    } else {
      seq_ranges.push_back({first, last});
    }
  };
  const std::vector<Clues> choices = clues_for(filter);
  for (uint64_t segment = (whole.first.value - 1) / kSegmentEvents;
       segment * kSegmentEvents < std::min(whole.last, sieved).value; ++segment) {
    uint64_t blocks = 0;
    for (const Clues& clues : choices) blocks |= blocks_with(database, segment, clues);
    for (; blocks != 0; blocks &= blocks - 1) {
      const uint64_t before = segment * kSegmentEvents + std::countr_zero(blocks) * kBlockEvents;
      add({before + 1}, std::min(sieved, {before + kBlockEvents}));
    }
  }
  add(sieved.next(), whole.last);
  return seq_ranges;
}

}  // namespace rollcall::history
