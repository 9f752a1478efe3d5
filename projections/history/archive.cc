#include "projections/history/archive.h"

namespace rollcall::history {

Subject Archive::subject(int64_t number) const {
  sql::Rows rows = database.query("SELECT facts FROM instances WHERE number = ?", number);
  if (!rows.next()) throw sql::Failure("an instance is missing");
  return decode<Subject>(rows.text(0));
}

std::optional<Subject> Archive::subject(std::string_view id) const {
  sql::Rows rows = database.query("SELECT facts FROM instances WHERE id = ?", id);
  return rows.next() ? std::optional(decode<Subject>(rows.text(0))) : std::nullopt;
}

std::vector<Subject> Archive::of_session(std::string_view harness,
                                         std::string_view session_id) const {
  std::vector<Subject> subjects;
  for (sql::Rows rows = database.query("SELECT facts FROM sessions JOIN instances USING (number)"
                                       " WHERE harness = ? AND session = ? ORDER BY number",
                                       harness, session_id);
       rows.next();) {
    subjects.push_back(decode<Subject>(rows.text(0)));
  }
  return subjects;
}

std::optional<int64_t> Archive::maker_of(int64_t request) const {
  sql::Rows rows = database.query("SELECT conversation FROM requests WHERE digest = ?", request);
  return rows.next() ? std::optional(rows.number(0)) : std::nullopt;
}

bool Archive::has_read(int64_t file) const {
  return database.query("SELECT 1 FROM files_read WHERE stamp = ?", file).next();
}

void Archive::note_read(int64_t file) const {
  database.run("INSERT OR IGNORE INTO files_read VALUES (?)", file);
}

}  // namespace rollcall::history
