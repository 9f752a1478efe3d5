#include "net/transcripts/database.h"

#include "projections/history/sql.h"

namespace rollcall {
namespace {

// False if it could not be read to the end.
template <class... Values>
bool for_each_row(const Path& file, const std::function<void(const sql::Rows&)>& visit,
                  const char* query, const Values&... values) try {
  if (!stamp_of(file)) return false;
  sql::Database database(file, sql::Database::Mode::kForeign);
  for (sql::Rows rows = database.query(query, values...); rows.next();) visit(rows);
  return true;
} catch (const sql::Failure&) {
  return false;
}

}  // namespace

std::vector<TranscriptSource> sources_in(const TranscriptFormat& format, const Path& file) {
  std::vector<TranscriptSource> sources;
  const auto add = [&](const sql::Rows& row) {
    sources.push_back({file, std::string(row.text(0))});
  };
  if (!format.database.conversations || !for_each_row(file, add, format.database.conversations))
    sources.push_back({file});
  return sources;
}

std::vector<std::pair<std::string, FileStamp>> family_in(const TranscriptFormat& format,
                                                         const TranscriptSource& source) {
  std::vector<std::pair<std::string, FileStamp>> family;
  const auto add = [&](const sql::Rows& row) {
    family.emplace_back(row.text(0), FileStamp{.modified = row.time(1)});
  };
  for_each_row(source.file, add, format.database.family, source.session_id);
  return family;
}

uint64_t read_rows(const TranscriptFormat& format, const TranscriptSource& source, int64_t& offset,
                   TranscriptReader& reader) {
  uint64_t skipped = 0;
  const auto take = [&](const sql::Rows& row) {
    offset = std::max(offset, row.number(0));
    if (row.text(1).size() > kRecordBytes || !reader.read(row.text(1))) ++skipped;
  };
  const bool is_read = for_each_row(source.file, take, format.database.records, source.session_id,
                                    int64_t{offset}, int64_t{reader.wants_entries});
  return skipped + (is_read ? 0 : 1);
}

}  // namespace rollcall
