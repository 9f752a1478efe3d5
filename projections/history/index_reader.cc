#include "projections/history/index_reader.h"

namespace rollcall::history {

Subject IndexReader::subject(int64_t number) const {
  sql::Rows rows = database.query("SELECT facts FROM instances WHERE number = ?", number);
  if (!rows.next()) throw sql::Failure("an instance is missing");
  return decode<Subject>(rows.text(0));
}

std::optional<Subject> IndexReader::subject(std::string_view id) const {
  sql::Rows rows = database.query("SELECT facts FROM instances WHERE id = ?", id);
  return rows.next() ? std::optional(decode<Subject>(rows.text(0))) : std::nullopt;
}

std::vector<SubagentRow> IndexReader::subagents_of(const InstanceId& parent) const {
  std::vector<SubagentRow> subagents;
  for (sql::Rows rows =
           database.query("SELECT seq, time, facts FROM subagents"
                          " JOIN instances USING (number) WHERE parent = ? ORDER BY seq",
                          parent.text());
       rows.next();) {
    subagents.push_back({rows.seq(0), rows.time(1), decode<Subject>(rows.text(2))});
  }
  return subagents;
}

std::vector<Subject> IndexReader::of_session(std::string_view harness,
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

std::optional<int64_t> IndexReader::maker_of(int64_t request) const {
  sql::Rows rows = database.query("SELECT conversation FROM requests WHERE digest = ?", request);
  return rows.next() ? std::optional(rows.number(0)) : std::nullopt;
}

bool IndexReader::has_read(int64_t file) const {
  return database.query("SELECT 1 FROM files_read WHERE stamp = ?", file).next();
}

void IndexReader::note_read(int64_t file) const {
  database.run("INSERT OR IGNORE INTO files_read VALUES (?)", file);
}

std::optional<Timestamp> IndexReader::last_erasure_by_hand() const {
  sql::Rows rows = database.query("SELECT time FROM erasures_by_hand ORDER BY time DESC");
  return rows.next() ? std::optional(rows.time(0)) : std::nullopt;
}

std::optional<Timestamp> IndexReader::last_hook_of(std::string_view harness) const {
  sql::Rows rows = database.query("SELECT time FROM last_hooks WHERE harness = ?", harness);
  return rows.next() ? std::optional(rows.time(0)) : std::nullopt;
}

std::vector<events::LogGap> IndexReader::unrecorded_gaps() const {
  std::vector<events::LogGap> gaps;
  for (sql::Rows rows = database.query("SELECT data FROM unrecorded_gaps"); rows.next();)
    gaps.push_back(decode<events::LogGap>(rows.text(0)));
  return gaps;
}

bool is_from_a_hook(const Event& event) {
  using namespace events;
  if (event.imported() || event.observed()) return false;
  if (const auto* news = event.as<News>()) return news->hooked.value;
  return event.is<Prompt, ToolStarted, ToolFinished, InputRequested, TurnEnded>();
}

}  // namespace rollcall::history
