#include "net/transcripts/database.h"

#include "projections/history/sql.h"

namespace rollcall {
namespace {

using Schema = TranscriptFormat::Schema;

Status with_database(const Path& file, const std::function<void(sql::Database&)>& use) try {
  if (!stamp_of(file)) return invalid("There is no such file");
  sql::Database database(file, sql::Database::Mode::kForeign);
  use(database);
  return ok();
} catch (const sql::Failure& failure) {
  return invalid("Cannot read it as a database of conversations: {}", failure.what());
}

std::vector<const Schema*> schemas_in(const TranscriptFormat& format, sql::Database& database) {
  std::vector<const Schema*> found;
  for (const Schema& schema : format.schemas) {
    if (database.query("SELECT 1 FROM sqlite_master WHERE name = ?", schema.table).next())
      found.push_back(&schema);
  }
  // A new file has no tables at all.
  if (found.empty() && database.query("SELECT 1 FROM sqlite_master").next())
    throw sql::Failure("this release knows none of its tables");
  return found;
}

}  // namespace

Result<std::vector<StoredSession>> sessions_in(const TranscriptFormat& format, const Path& file) {
  std::vector<StoredSession> sessions;
  std::map<std::string, size_t> places;
  TRY(with_database(file, [&](sql::Database& database) {
    for (const Schema* schema : schemas_in(format, database)) {
      for (sql::Rows rows = database.query(schema->conversations); rows.next();) {
        const auto [place, is_new] = places.emplace(rows.text(0), sessions.size());
        if (is_new) sessions.push_back({place->first});
        sessions[place->second].changed = std::max(sessions[place->second].changed, rows.time(1));
      }
    }
  }));
  return sessions;
}

Result<std::vector<StoredSession>> conversation_in(const TranscriptFormat& format,
                                                   const TranscriptSource& source) {
  std::vector<StoredSession> found;
  TRY(with_database(source.file, [&](sql::Database& database) {
    for (const Schema* schema : schemas_in(format, database)) {
      for (sql::Rows rows = database.query(schema->family, source.session_id); rows.next();)
        found.push_back({std::string(rows.text(0)), rows.time(1), schema});
    }
  }));
  return found;
}

Result<uint64_t> read_rows(const Schema& schema, const TranscriptSource& source, int64_t& offset,
                           TranscriptReader& reader) {
  const int64_t wants_all = reader.keeps == TranscriptReader::Keeps::kNone ? 0 : 1;
  uint64_t skipped = 0;
  TRY(with_database(source.file, [&](sql::Database& database) {
    for (sql::Rows rows = database.query(schema.records, source.session_id, offset, wants_all);
         rows.next();) {
      offset = std::max(offset, rows.number(0));
      if (rows.text(1).size() > kRecordBytes || !reader.read(rows.text(1))) ++skipped;
    }
  }));
  return skipped;
}

}  // namespace rollcall
