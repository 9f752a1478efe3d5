// A harness's transcript, read into the events that its hooks would have given.
#pragma once

#include <filesystem>
#include <map>
#include <memory>

#include "core/harness/hook_call.h"

namespace rollcall {

struct Transcript {
  // Its texts are cut only loosely, and its paths are as they were written.
  struct Entry {
    Timestamp time;
    events::Body event;
    size_t folder = 0;  // Where the agent was, in `folders`.
  };

  // One call of a model.
  struct Request {
    std::string id;
    Timestamp time;
    events::Rate rate;  // Without a model, it is the one that the conversation had.
    events::Tokens tokens;
    size_t entries_before = 0;
    bool inherited = false;  // The conversation that this is a copy of made it.
  };

  std::string session_id;  // For a sub-agent, its parent's, if the file says.
  std::string agent_id;
  std::string agent_type;
  std::string forked_from;
  bool is_overhead = false;  // Requests that the harness made for itself, such as to compact.
  std::vector<std::string> folders;  // The first is where it started.
  std::string branch;
  std::string title;
  bool named = false;
  std::vector<Entry> entries;
  std::vector<Request> requests;
  // How its last turn would end, if nothing says that it has.
  std::optional<Entry> presumed_end;
};

// Takes a file's records in order. Each harness derives its own.
class TranscriptReader {
 public:
  virtual ~TranscriptReader() = default;

  // False if it cannot make sense of the record.
  bool read(std::string_view record);
  // What the harness keeps about it in another file. It comes after the records.
  virtual void read_side_file(std::string_view) {}
  // Completes `entries`. The requests are good at any time.
  virtual void finish() {}

  Transcript transcript;
  bool wants_entries = true;
  // Those of sub-agents whose records are among its own. It feeds and finishes them itself.
  std::vector<std::shared_ptr<TranscriptReader>> inner;

 protected:
  virtual bool read_row(JsonView row) = 0;

  // The time of what is added from now on. False if it is none.
  bool note_time(JsonView time);
  void note_folder(std::string_view folder);
  void note_title(std::string_view title, bool by_person);
  void add(events::Body event);
  // It ends the turn before, unless it was typed in the middle of that.
  void add_prompt(std::string_view text, bool mid_turn = false);
  void note_reply(std::string_view text);
  void start_call(std::string_view id, std::string_view tool, Json input);
  // Gives the event, if the call is known and it is kept. It lasts until the next is added.
  events::ToolFinished* finish_call(std::string_view id, std::optional<bool> ok,
                                    std::string_view output);
  void end_turn(std::string outcome);
  // One that is given again keeps its place, and takes the larger count.
  void add_request(Transcript::Request request);

  Timestamp time_;

 private:
  void add_commits(const events::Work& call, std::string_view output);

  size_t folder_ = 0;
  std::map<std::string, events::ToolFinished, std::less<>> open_calls_;
};

// Where a harness keeps its transcripts, and how they are read.
struct TranscriptFormat {
  using Path = std::filesystem::path;

  // The folders to look in, given the harness's own.
  std::vector<Path> (*folders)(const Path& own, const Path& user_home) = nullptr;
  // Whether a file there stands by itself, and is not among another's `helpers`.
  bool (*is_transcript)(const Path& relative) = nullptr;
  // The folder of its sub-agents' files, if they lie by it.
  Path (*helpers)(const Path& file, const std::string& session_id) = nullptr;
  Path (*side_file)(const Path& file) = nullptr;
  std::unique_ptr<TranscriptReader> (*reader)() = nullptr;
  // Where it says which conversation a process has, as "sessionId", if it does.
  Path (*process_file)(const Path& own, int64_t pid) = nullptr;
  // For one whose hooks do not name it.
  Path (*file_of)(const Path& own, const std::string& session_id) = nullptr;

  // If one SQLite file holds every conversation, the queries that give:
  struct Database {
    // each one's id, sub-agents aside, the oldest first;
    const char* conversations = nullptr;
    // the id and time of last change of conversation ?1, and then of each of its sub-agents;
    const char* family = nullptr;
    // the time and text of each record of ?1 from time ?2 on, and only of requests unless ?3.
    const char* records = nullptr;
  } database;
};

}  // namespace rollcall
