#include "eventlog/copy.h"

#include <algorithm>
#include <map>

#include "core/audit/erasure.h"
#include "core/base/text.h"
#include "core/events/line.h"
#include "eventlog/database.h"
#include "eventlog/format.h"

namespace rollcall {

Status copy_events(const Log& from, Log& to, Seq last, const CopyProgress& progress) {
  constexpr size_t kBatchBytes = limits::kMiB;
  while (to.last() < last) {
    std::vector<std::string> lines;
    size_t bytes = 0;
    const Status read = from.scan({to.last().next(), last}, [&](Seq seq, std::string_view line) {
      const std::optional<EventLine> event = EventLine::parse(line);
      if (!event || event->seq != seq) return false;
      bytes += lines.emplace_back(line).size();
      return bytes < kBatchBytes;
    });
    if (!lines.empty()) TRY(to.append(lines));
    TRY(read);
    if (lines.empty()) return unreadable(to.last().next());
    if (!progress(to.last())) return fail(Code::kUnavailable, "The copy was interrupted");
  }
  return ok();
}

Status check_erasures(const Log& log) {
  if (log.format() == kFirstFormat) return ok();
  ErasureCheck check;
  Status checked = ok();
  TRY(log.scan({}, [&](Seq, std::string_view line) {
    checked = check.add(EventLine::parse(line).value(), line);
    return checked.has_value();
  }));
  TRY(checked);
  return check.finish({}, {});
}

Status rebind_erasures(Log& log, Seq last) {
  for (Range rest{.last = last}; log.format() != kFirstFormat;) {
    std::vector<std::string> orphans;
    TRY(log.scan(Range(rest), [&](Seq seq, std::string_view line) {
      const std::optional<Erased> erased = EventLine::parse(line).value().erased;
      if (erased && erased->by > last) orphans.emplace_back(line);
      rest.first = seq.next();
      return orphans.size() < events::LogErased::kMostLines;
    }));
    if (orphans.empty()) break;
    const Seq by = log.last().next();
    const std::string data = encode(erasure_of(orphans, by, "An earlier log_erased was lost"));
    const Timestamp time = EventLine::parse(TRY(log.read(log.last()))).value().time;
    const EventLine event{.seq = by, .time = time, .type = events::LogErased::kType, .data = data};
    TRY(log.append(std::array{event.to_line()}));
  }
  return ok();
}

// RocksDB's repair learns of column families from their tables, and drops writes to those that have
// none yet. So the write-ahead logs sit it out, and come back as the newest, to be replayed.
Status rebuild_catalogue(const std::filesystem::path& folder) {
  constexpr uint64_t kPastEveryFile = 1'000'000'000'000;
  rocksdb::Env* env = rocksdb::Env::Default();
  std::vector<std::string> names;
  TRY(to_status(env->GetChildren(folder, &names), "list the log's files"));
  std::map<std::string, std::string> set_aside;
  for (const std::filesystem::path name : names) {
    const std::optional<uint64_t> number = parse_count(name.stem().string());
    if (!number || name.extension() != ".log") continue;
    const std::string aside = folder / fmt::format("aside-{}", *number);
    TRY(to_status(env->RenameFile(folder / name, aside), "repair the log"));
    set_aside[aside] = folder / fmt::format("{}.log", kPastEveryFile + *number);
  }
  // With no table there is nothing to repair, and the open makes an empty catalogue.
  if (std::ranges::any_of(names, [](const auto& name) { return name.ends_with(".sst"); })) {
    TRY(Database::repair({folder}));
  } else {
    env->DeleteFile(folder / "CURRENT");
  }
  TRY(Database::open({folder}, LogOptions::Mode::kWrite));
  for (const auto& [aside, name] : set_aside)
    TRY(to_status(env->RenameFile(aside, name), "repair the log"));
  return ok();
}

}  // namespace rollcall
