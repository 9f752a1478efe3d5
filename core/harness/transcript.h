// A harness's transcript, read into the events that its hooks would have given, and into what they
// leave unsaid: its state, title and tokens.
#pragma once

#include <map>
#include <memory>
#include <span>

#include "core/harness/hook_call.h"
#include "core/harness/observation.h"
#include "core/harness/settings.h"

namespace rollcall {

// Raise it whenever a reader learns something, so that transcripts are read again.
inline constexpr int kReadersVersion = 4;

struct Transcript {
  // Its texts are cut only loosely, and its paths are as they were written.
  struct Entry {
    Timestamp time;
    events::Body event;
    size_t folder = 0;  // Where the agent was, in `folders`.
  };

  // One call of a model or, where the harness keeps only their sum, several.
  struct Request {
    std::string id;
    Timestamp time;
    events::Rate rate;  // Without a model, it is the one that the conversation had.
    events::Tokens tokens;
    int64_t calls = 1;
    size_t entries_before = 0;
    bool inherited = false;  // The conversation that this is a copy of made it.
    bool is_aside = false;  // It went to another model than the conversation's, such as an advisor.
  };

  Timestamp last_time() const;
  // Roughly, of the memory that its entries and requests take.
  size_t held_bytes() const;
  // Whether its count may still grow, since its answer is being written.
  bool is_unfinished(const Request& request) const {
    return !unfinished_request.empty() && request.id.starts_with(unfinished_request);
  }

  std::string session_id;  // For a sub-agent, its parent's, if the file says.
  std::string agent_id;
  std::string agent_type;
  std::string forked_from;
  std::string version;       // Of the harness that wrote to it last, if it says.
  bool is_overhead = false;  // Requests that the harness made for itself, such as to compact.
  bool is_one_shot = false;  // A script ran it, as far as its latest records say.
  bool is_internal = false;  // The harness began it, and no person.
  Timestamp begun = Timestamp::max();
  std::vector<std::string> folders;  // The first is where it started.
  std::string branch;
  std::string title;
  bool named = false;
  bool holds_other_titles = false;  // Of other conversations.
  std::vector<Entry> entries;
  std::vector<Request> requests;
  std::string unfinished_request;
  // How its last turn would end, if nothing says that it has.
  std::optional<Entry> presumed_end;
};

// Takes a file's records in order. Each harness derives its own, which is its only parser.
class TranscriptReader {
 public:
  // What is kept of the entries. All else is noted whichever it is.
  enum class Keeps {
    kNone,
    kTurns,  // The prompts that begin them, and their ends, without words; and their first
             // requests.
    kWords,  // What hooks may not tell: Said, Answered, Decided, calls' ends, and observed calls.
    kAll,
  };

  virtual ~TranscriptReader() = default;

  // False if it cannot make sense of the record.
  bool read(std::string_view record);
  // These two come after the records, and again whenever their files change.
  virtual void read_side_file(std::string_view) {}
  virtual void read_process_file(std::string_view) {}
  // Whether the TranscriptFormat::shared_records of the files beside it may be about it.
  virtual bool wants_shared_records() const { return false; }
  // Completes `entries`. All else is good at any time.
  virtual void finish() {}

  // These two move entries and requests out of `transcript`, with a copy of all else. The first
  // leaves those that later records may change, and ends with a turn if it can.
  Transcript take_beginning();
  Transcript take_rest();

  Transcript transcript;
  Observation seen;
  Keeps keeps = Keeps::kAll;
  // Those of sub-agents whose records are among its own. It feeds and finishes them itself.
  std::vector<std::shared_ptr<TranscriptReader>> inner;

 protected:
  virtual bool read_row(JsonView row) = 0;

  bool reads_work() const { return keeps >= Keeps::kWords; }
  // The time of what is added from now on. False if it is none.
  bool note_time(JsonView time);
  void note_time(Timestamp time);
  void note_folder(std::string_view folder);
  // A harness's own title never displaces a person's.
  void note_title(std::string_view title, bool by_person);
  void add(events::Body event);
  // It ends the turn before, unless it was typed in the middle of that.
  void add_prompt(std::string_view text, bool mid_turn = false);
  // What it said before in this turn, if anything, was then not the reply.
  void note_reply(std::string_view text);
  // So what it has said is not the reply.
  void note_call_ahead();
  // `server` is given for a call to an MCP server that the tool's name does not show. It may be
  // empty.
  void start_call(std::string_view id, std::string_view tool, Json input,
                  std::optional<std::string_view> server = std::nullopt);
  // The whole of a call that the model's own server made, so that no hook knows of it.
  void add_remote_call(std::string_view id, std::string_view tool, Json input);
  // Before the call is finished.
  void add_decision(std::string_view id, events::Decided decided);
  // Gives the event, if the call is known and it is kept. It lasts until the next is added.
  events::ToolFinished* finish_call(std::string_view id, std::optional<bool> ok,
                                    std::string_view output);
  // A refusal, and the call's end.
  void deny_call(std::string_view id, std::optional<bool> by_person);

  void end_turn(std::string outcome, std::string_view failure = {});
  // One that is given again keeps its place, and takes the larger count.
  void add_request(Transcript::Request request);

  // With those that were taken.
  size_t entries_so_far() const { return entries_taken_ + transcript.entries.size(); }

  Timestamp time_;

 private:
  Transcript take_first(size_t entries, size_t requests);
  void add_reply_as_said();
  void add_commits(const events::Work& call, std::string_view output);

  std::optional<Timestamp> replied_at_;  // Absent once the latest text has been added as said.
  size_t folder_ = 0;
  size_t entries_taken_ = 0;
  std::map<std::string, events::ToolFinished, std::less<>> open_calls_;
};

// For a harness whose count of input includes what was read from the cache, and written to it.
events::Tokens tokens_with_cache(int64_t input, int64_t read, int64_t written, int64_t output);

// Where a harness keeps its transcripts, and how they are read.
struct TranscriptFormat {
  using Path = std::filesystem::path;

  // If one SQLite file holds every conversation: a layout of it, and the queries that give
  struct Schema {
    const char* table = nullptr;  // The file has this layout if it has this table.
    // the id and time of last change of each, sub-agents aside, the oldest first;
    const char* conversations = nullptr;
    // the same of conversation ?1, and then of each of its sub-agents;
    const char* family = nullptr;
    // the time of last change and the text of each record of ?1 that changed at time ?2 or later.
    // Unless ?3, those that tell of no request may be left out.
    const char* records = nullptr;
  };

  // The folders to look in, given the harness's own. One that is a file is a transcript.
  std::vector<Path> (*places)(const Path& own, const Path& user_home, Variables variable) = nullptr;
  int depth = 1;  // Of the deepest transcript there.
  // Whether a file there stands by itself, and is not among another's `helpers`.
  bool (*is_transcript)(const Path& relative) = nullptr;
  // If a file or folder there holds conversations in a form that is not read, which that is.
  std::string_view (*old_form)(const Path& relative) = nullptr;
  // The folder of its sub-agents' files, if they lie by it.
  Path (*helpers)(const Path& file, const std::string& session_id) = nullptr;
  Path (*side_file)(const Path& file) = nullptr;
  // How the records begin that stand at the top of a file, and may be about one beside it.
  std::string_view shared_records;
  // The harness's own folder, which stands for an account, from one of its transcripts.
  Path (*account_of)(const Path& file) = nullptr;
  // Where it says what a process is doing, with its conversation as "sessionId", if it does.
  Path (*process_file)(const Path& own, int64_t pid) = nullptr;
  // For one whose hooks do not name it.
  Path (*file_of)(const Path& own, const std::string& session_id, Variables variable) = nullptr;
  std::unique_ptr<TranscriptReader> (*reader)() = nullptr;
  // The newest first. The reader is given a conversation's records of each in turn.
  std::span<const Schema> schemas;
  // Words that show a prompt to have attached text in it, which releases of format 2 stored.
  std::string_view attachment_mark;
};

}  // namespace rollcall
