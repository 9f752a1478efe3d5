// Writes the index. What it holds follows from the log alone, however the events were grouped.
#pragma once

#include "core/base/text_map.h"
#include "projections/history/index_reader.h"
#include "projections/history/sieve.h"
#include "projections/history/term_table.h"

namespace rollcall::history {

// Which log the index is of, and how much of it.
struct Position {
  Seq last;
  std::string root;  // Of the tree up to there.
  Seq begun_after;   // The log's end then. The index has never had what was erased before that.
  Seq sieved;        // A little before `last`.
};
BOOST_DESCRIBE_STRUCT(Position, (), (last, root, begun_after, sieved))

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

  // Erasing. Instances and blocks of the sieve are first noted as outdated, and redone later.

  // The line has lost its words since it was added.
  void note_erased(const EventLine& event);
  bool has_outdated();
  // The earliest, if there is any.
  std::optional<InstanceId> outdated_instance();
  std::optional<SeqRange> take_outdated_block();
  // `replay` must give its argument each of the instance's events that the index has.
  using Visit = std::function<void(const Event&)>;
  Status redo_words(const InstanceId& id, const std::function<Status(const Visit&)>& replay);

  Position position;

 private:
  struct Held : Subject {
    bool changed = false;
  };

  Held* find(std::string_view id);
  Held& conversation_of(const Subject& subject);
  Held& enrol(const Event& event);
  void note_log_event(const Event& event);
  void note_uncounted(Subject& conversation, const Event& event);
  // False if it only repeats the epic.
  bool note_words(Subject& subject, const Event& event);
  void note_facts(Subject& subject, const Event& event, const events::News& news);
  void note_root(std::string_view root, Timestamp time, std::string_view commit);
  void note_passage(Subject& subject, const Event& event);
  void note_moment(const Subject& subject, const Event& event);
  void note_changes(const Subject& subject, const Event& event);
  void note_usage(const Subject& subject, const Event& event, const events::Usage& usage);

  sql::Database database_;
  std::map<int64_t, Held> subjects_;  // Those that were used lately.
  TextMap<Held*> by_id_;
  TermWriter terms_{database_};
};

}  // namespace rollcall::history
