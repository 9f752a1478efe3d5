#include "eventlog/copy.h"

#include "core/event.h"
#include "eventlog/database.h"

namespace rollcall {

Status copy_events(const Log& from, Log& to, Seq last, const CopyProgress& progress) {
  constexpr size_t kBatchBytes = limits::kMiB;
  while (to.last() < last) {
    std::vector<std::string> lines;
    size_t bytes = 0;
    const Status read = from.scan({to.last().next(), last}, [&](Seq seq, std::string_view line) {
      const std::optional<Event> event = Event::parse(line);
      if (!event || event->seq != seq) return false;
      bytes += lines.emplace_back(line).size();
      return bytes < kBatchBytes;
    });
    if (!lines.empty()) TRY(to.append(lines));
    TRY(read);
    if (lines.empty()) return damage(fmt::format("event {} is unreadable", to.last().value + 1));
    if (!progress(to.last())) return fail(Code::kUnavailable, "The copy was interrupted");
  }
  return ok();
}

Status rebuild_catalogue(const std::filesystem::path& folder) { return Database::repair({folder}); }

}  // namespace rollcall
