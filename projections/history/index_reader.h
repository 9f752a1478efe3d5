// The index as its readers see it. It holds where things are in the log, and few of the things
// themselves. indexer.cc has its tables.
#pragma once

#include <functional>

#include "core/events/event.h"
#include "projections/history/sql.h"

namespace rollcall::history {

// What the index knows of an instance, archived or not.
struct Subject {
  int64_t number = 0;        // Those that began on a later day have higher ones.
  int64_t conversation = 0;  // Its own number or, for a sub-agent, its parent's.
  InstanceId id;
  std::string project;
  std::string harness;
  std::string agent_id;
  std::string cwd;
  std::string repo;
  std::string worktree;
  std::string given_title;
  std::string first_prompt;
  std::string epic;
  Timestamp prompted;  // When first_prompt was.
  Timestamp first;     // A conversation's two times cover its sub-agents'.
  Timestamp last;
  Seq branch_seq;  // The event that last named its branch, which is a word and may be erased.
  bool one_shot = false;
  bool worked = false;
  bool has_erased = false;
  bool hooked = false;  // A hook has reported for it, at any time.
  Timestamp last_hook;
  bool has_usage = false;             // Of a conversation, with its sub-agents.
  std::vector<int64_t> recent_texts;  // Hashes of the last few that its turn's calls began with.

  const std::string& title() const {
    return !given_title.empty() ? given_title : first_prompt.empty() ? epic : first_prompt;
  }
  // What its events' paths start from.
  const std::string& root() const { return worktree.empty() ? cwd : worktree; }
  // The same in every worktree of a repository.
  const std::string& main_root() const { return repo.empty() ? root() : repo; }
};
BOOST_DESCRIBE_STRUCT(Subject, (),
                      (number, conversation, id, project, harness, agent_id, cwd, repo, worktree,
                       given_title, first_prompt, epic, prompted, first, last, branch_seq, one_shot,
                       worked, has_erased, hooked, last_hook, has_usage, recent_texts))

struct SubagentRow {
  Seq first;  // Its first event.
  Timestamp begun;
  Subject subject;
};

// By when things happened. The end is left out.
struct Window {
  Timestamp since = Timestamp::min();
  Timestamp until = Timestamp::max();

  bool holds(Timestamp time) const { return time >= since && time < until; }
};

inline bool is_let_through(const Subject& subject, OneShots wanted) {
  return wanted == OneShots::kAny || subject.one_shot == (wanted == OneShots::kOnly);
}

// An event, with the line that it has views into.
struct Stored {
  explicit Stored(std::string text) : line(std::move(text)) {}
  Stored(const Stored&) = delete;

  const std::string line;
  const Event event{EventLine::parse(line).value()};
};

struct IndexReader {
  sql::Database& database;
  std::function<std::string(Seq)> line_at;

  Stored at(Seq seq) const { return Stored(line_at(seq)); }
  Subject subject(int64_t number) const;
  std::optional<Subject> subject(std::string_view id) const;
  std::vector<SubagentRow> subagents_of(const InstanceId& parent) const;

  // For reading transcripts.

  // Every instance that has had the session, its sub-agents too, the oldest first.
  std::vector<Subject> of_session(std::string_view harness, std::string_view session_id) const;
  // The conversation that a request to a model was counted for.
  std::optional<int64_t> maker_of(int64_t request) const;
  // Files are known by a hash of their name, size and time.
  bool has_read(int64_t file) const;
  void note_read(int64_t file) const;
  // When someone last erased anything. Ageing does not count.
  std::optional<Timestamp> last_erasure_by_hand() const;
  std::optional<Timestamp> last_hook_of(std::string_view harness) const;
  std::vector<events::LogGap> unrecorded_gaps() const;
};

// Of an instance that has hooks: whether the event is of the kinds that they send.
bool is_from_a_hook(const Event& event);

// What a conversation's moments are of.
enum class Moment : int64_t { kPrompt, kOutcome, kCommit };

inline constexpr Duration kQuarter = std::chrono::minutes(15);  // Every zone's days start on one.

inline Timestamp quarter_of(Timestamp time) { return time - time.time_since_epoch() % kQuarter; }

inline int64_t hash_of(std::string_view text) {
  return static_cast<int64_t>(std::hash<std::string_view>()(text));
}

}  // namespace rollcall::history
