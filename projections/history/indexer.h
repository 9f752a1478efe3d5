// Writes the index. What it holds follows from the log alone, however the events were grouped.
#pragma once

#include "core/base/text_map.h"
#include "projections/history/index_reader.h"

namespace rollcall::history {

// Which log the index is of, and how much of it.
struct Position {
  Seq last;
  std::string root;  // Of the tree up to there.
  Seq erasure;       // The last one, which the index was begun after.
  Seq sieved;        // A little before `last`.
};
BOOST_DESCRIBE_STRUCT(Position, (), (last, root, erasure, sieved))

// After a failure it is of no more use, and what it had not committed is undone.
class Indexer {
 public:
  // Creates the file if there is none.
  explicit Indexer(const std::filesystem::path& file);

  sql::Database& database() { return database_; }
  // Between `begin` and `commit`.
  void begin() { database_.script("BEGIN IMMEDIATE"); }
  void add(const Event& event);
  const std::string& project_of(std::string_view id);
  void commit();

  Position position;

 private:
  struct Held : Subject {
    bool changed = false;
  };
  struct TextRow {
    int64_t id;
    std::string terms;
    bool is_title;
  };

  Held* find(std::string_view id);
  Held& enrol(const Event& event);
  void note_log_event(const Event& event);
  void note_uncounted(Subject& conversation, const Event& event);
  void note_facts(Subject& subject, const events::News& news);
  void note_passage(Subject& subject, const Event& event);
  void note_moment(const Subject& subject, const Event& event);
  void note_changes(const Subject& subject, const Event& event);
  void note_usage(const Subject& subject, const Event& event, const events::Usage& usage);

  sql::Database database_;
  std::map<int64_t, Held> subjects_;  // Those that were used lately.
  TextMap<Held*> by_id_;
  std::vector<TextRow> texts_;
};

}  // namespace rollcall::history
