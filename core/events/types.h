// The event types: a struct for the `data` of each, and `Body`, which lists them. Stored events are
// never migrated, so a field may be added but not renamed, and their order is the stored order.
// Erasing takes every text for people's words, unless words.cc lists its field as kept.
#pragma once

#include <variant>

#include "core/events/facts.h"

namespace rollcall::events {

// An instance's life.

struct News : FactChanges {
  Json initial_context;
  std::optional<InstanceState> state;
  std::optional<Timestamp> created_at;  // These three come with one that is archived or from
  std::optional<int> context_percent;   // another host.
  std::optional<std::string> current_epic;
  Ending ending = Ending::kUnknown;
  bool observed = false;
  Seq current_seq;  // Of one that is archived in this log.

  static constexpr std::string_view kSchemaName = "Facts";
  static constexpr std::string_view kRemovable =
      "process bridge seat terminal launch ended_as owed_brief agent_id address_type hooked "
      "handover";
  static constexpr auto kNotes = std::to_array<FieldNote>({
      {"", "What is known of an instance. Later facts replace earlier ones, and null removes one."},
      {"process", "pid, start_time, boot_id, pid_namespace and shared."},
      {"bridge", "The bridge's process."},
      {"seat", "The processes that tell how it ends: front, leader and owner; and one_shot."},
      {"ended_as",
       "During a handover, the ending that it has again if the harness fails to start."},
      {"owed_brief", "short or full."},
      {"observed", "The daemon saw this, so it is no sign of life."},
      {"hooked", "A harness hook has reported for it."},
      {"claimed", "The agent has called register_instance."},
      {"named", "A person gave the title."},
      {"forked", "It began as a copy of previous_id."},
      {"taken_from", "The host that had it before."},
      {"handover", "It is held for a harness that is starting."},
      {"unroutable", "Its boot envelope was unusable, so no wake may reach it."},
  });
};
BOOST_DESCRIBE_STRUCT(News, (FactChanges),
                      (initial_context, state, created_at, context_percent, current_epic, ending,
                       observed, current_seq))

struct Registered : News {
  static constexpr std::string_view kType = "instance_registered";
};
BOOST_DESCRIBE_STRUCT(Registered, (News), ())

struct Linked : News {
  static constexpr std::string_view kType = "instance_linked";
};
BOOST_DESCRIBE_STRUCT(Linked, (News), ())

struct Resumed : News {
  static constexpr std::string_view kType = "instance_resumed";
};
BOOST_DESCRIBE_STRUCT(Resumed, (News), ())

// What is absent stays as it was.
struct Heartbeat {
  static constexpr std::string_view kType = "instance_heartbeat";
  std::optional<int> context_percent;
  std::optional<std::string> current_epic;
  std::optional<InstanceState> state;
};
BOOST_DESCRIBE_STRUCT(Heartbeat, (), (context_percent, current_epic, state))

struct Stop {
  std::string reason;
  Ending ending = Ending::kUnknown;
};
BOOST_DESCRIBE_STRUCT(Stop, (), (reason, ending))

struct Stale : Stop {
  static constexpr std::string_view kType = "instance_stale";

  static constexpr std::string_view kNeverBlank = "reason";
  static constexpr auto kNotes =
      std::to_array<FieldNote>({{"reason", "", "timeout process_gone reboot"}});
};
BOOST_DESCRIBE_STRUCT(Stale, (Stop), ())

struct Closed : Stop {
  static constexpr std::string_view kType = "instance_closed";
};
BOOST_DESCRIBE_STRUCT(Closed, (Stop), ())

struct Archived {
  static constexpr std::string_view kType = "instance_archived";
};
BOOST_DESCRIBE_STRUCT(Archived, (), ())

BOOST_DEFINE_ENUM_CLASS(Trigger, kUnknown, kAgent, kContextThreshold, kCompaction, kEpicCompleted)

struct Checkpoint {
  static constexpr std::string_view kType = "checkpoint_created";
  Trigger trigger = Trigger::kUnknown;
  std::string summary;
  std::optional<std::vector<std::string>> next_steps;
  Json work_state;

  static constexpr std::string_view kNeverBlank = "trigger summary";
};
BOOST_DESCRIBE_STRUCT(Checkpoint, (), (trigger, summary, next_steps, work_state))

// Its work. Any program may send these, and what it sends is stored as given.

struct Prompt {
  static constexpr std::string_view kType = "prompt_submitted";
  std::optional<std::string> prompt;  // Absent if prompts are not recorded.
  std::optional<int64_t> chars;
  bool automatic = false;

  static constexpr auto kNotes =
      std::to_array<FieldNote>({{"automatic", "The harness wrote it, not a person."}});
};
BOOST_DESCRIBE_STRUCT(Prompt, (), (prompt, chars, automatic))

struct File {
  std::string path;
  std::string op;

  static constexpr auto kShortForm = &File::path;  // A bare string will do.
  friend bool operator==(const File&, const File&) = default;
};
BOOST_DESCRIBE_STRUCT(File, (), (path, op))

struct Step {
  std::string text;
  std::string status;
  std::string id;

  static constexpr auto kNotes = std::to_array<FieldNote>(
      {{"", "A step with an id amends the plan. Steps without replace it."}});
};
BOOST_DESCRIBE_STRUCT(Step, (), (text, status, id))

struct Work {
  std::string tool;
  std::string call_id;
  std::string command;
  std::optional<bool> ok;
  std::optional<int64_t> duration_ms;
  std::vector<File> files;
  std::vector<Step> plan;
  bool denied = false;
  bool observed = false;
  Seq amends;

  static constexpr auto kNotes = std::to_array<FieldNote>({
      {"ok", "Absent if it is not known."},
      {"amends", "It is no new call: the event with this seq lacks its command and files."},
  });
};
BOOST_DESCRIBE_STRUCT(Work, (),
                      (tool, call_id, command, ok, duration_ms, files, plan, denied, observed,
                       amends))

struct ToolStarted : Work {
  static constexpr std::string_view kType = "tool_started";
  std::string mode;
  bool bypass = false;
  std::string url;
  std::string query;
  std::string server;
  std::string arguments;

  static constexpr auto kNotes = std::to_array<FieldNote>({
      {"mode", "The harness's own word for its permission mode."},
      {"bypass", "In that mode it acts without asking anybody."},
      {"url", "Several have spaces between them."},
      {"query", "Of a search of the web."},
      {"server", "The MCP server."},
      {"arguments", "Of an MCP call: JSON as one text, which may be cut short."},
  });
};
BOOST_DESCRIBE_STRUCT(ToolStarted, (Work), (mode, bypass, url, query, server, arguments))

struct ToolFinished : Work {
  static constexpr std::string_view kType = "tool_finished";
};
BOOST_DESCRIBE_STRUCT(ToolFinished, (Work), ())

struct InputRequested {
  static constexpr std::string_view kType = "input_requested";
  std::string reason;
  std::string tool;
  std::string command;
  std::string question;
};
BOOST_DESCRIBE_STRUCT(InputRequested, (), (reason, tool, command, question))

struct TurnEnded {
  static constexpr std::string_view kType = "turn_ended";
  std::string outcome;
  std::string reply;
  bool observed = false;
  std::string failure;

  static constexpr auto kNotes =
      std::to_array<FieldNote>({{"failure", "The harness's words for a turn that failed."}});
};
BOOST_DESCRIBE_STRUCT(TurnEnded, (), (outcome, reply, observed, failure))

struct Compacted {
  static constexpr std::string_view kType = "context_compacted";
  std::string trigger;
};
BOOST_DESCRIBE_STRUCT(Compacted, (), (trigger))

// What a person has yet to look at, and how much of their plan is left. Neither is the agent's
// work.

struct Unseen {
  static constexpr std::string_view kType = "instance_unseen";
  static constexpr bool observed = true;

  static constexpr auto kNotes = std::to_array<FieldNote>(
      {{"", "It failed, finished or came back cut off, while nobody was looking."}});
};
BOOST_DESCRIBE_STRUCT(Unseen, (), ())

struct Seen {
  static constexpr std::string_view kType = "instance_seen";
  static constexpr bool observed = true;
};
BOOST_DESCRIBE_STRUCT(Seen, (), ())

struct LimitWindow {
  int64_t window_minutes = 0;
  double used_percent = 0;
  int64_t resets_at = 0;

  static constexpr std::string_view kNeverBlank = "window_minutes used_percent resets_at";
  static constexpr auto kNotes =
      std::to_array<FieldNote>({{"resets_at", "In Unix seconds, since erasing keeps numbers."}});
};
BOOST_DESCRIBE_STRUCT(LimitWindow, (), (window_minutes, used_percent, resets_at))

struct Limits {
  static constexpr std::string_view kType = "instance_limits";
  static constexpr bool observed = true;
  std::vector<LimitWindow> windows;

  static constexpr auto kNotes = std::to_array<FieldNote>(
      {{"", "News of the plan of the account in whose folder its transcript is."}});
};
BOOST_DESCRIBE_STRUCT(Limits, (), (windows))

// What the daemon finds for itself, in a transcript or a worktree. It is no sign of life.

struct Finding {};

struct Tokens {
  int64_t input = 0;
  int64_t cache_read = 0;
  int64_t cache_write = 0;
  int64_t output = 0;
  int64_t cache_write_1h = 0;
  int64_t nanodollars = 0;

  int64_t total() const { return input + cache_read + cache_write + output; }
  Tokens& operator+=(const Tokens& more);
  // By how much each count is larger.
  Tokens beyond(const Tokens& earlier) const;

  static constexpr auto kNotes = std::to_array<FieldNote>({
      {"input", "Without cache."},
      {"output", "With reasoning."},
      {"cache_write_1h", "The part of cache_write that is kept for an hour."},
      {"nanodollars", "With self_priced: the cost as the harness gives it."},
  });
};
BOOST_DESCRIBE_STRUCT(Tokens, (),
                      (input, cache_read, cache_write, output, cache_write_1h, nanodollars))

// What the price of a token depends on.
struct Rate {
  std::string model;
  std::string speed;
  std::string region;
  int64_t prompt_over = 0;  // The highest size at which prices change that each prompt was over.
  bool self_priced = false;

  friend auto operator<=>(const Rate&, const Rate&) = default;
};
BOOST_DESCRIBE_STRUCT(Rate, (), (model, speed, region, prompt_over, self_priced))

struct Usage : Finding, Rate, Tokens {
  static constexpr std::string_view kType = "instance_usage";
  std::vector<int64_t> requests;  // A digest of each one's id, so that none is counted twice.

  static constexpr std::string_view kNeverBlank = "model";
  static constexpr auto kNotes = std::to_array<FieldNote>({
      {"", "Tokens, about once for each turn and model. A count of 0 is left out."},
      {"prompt_over", "Each prompt had more tokens than this."},
      {"requests", "A digest of each request's id."},
  });
};
BOOST_DESCRIBE_STRUCT(Usage, (Rate, Tokens), (requests))

struct Said : Finding {
  static constexpr std::string_view kType = "instance_said";
  std::string text;

  static constexpr auto kNotes =
      std::to_array<FieldNote>({{"", "What it said in a turn, before the turn's reply."}});
};
BOOST_DESCRIBE_STRUCT(Said, (), (text))

struct Answered : Finding {
  static constexpr std::string_view kType = "instance_answered";
  std::string answer;

  static constexpr auto kNotes =
      std::to_array<FieldNote>({{"", "What a person chose or typed, at the question before it."}});
};
BOOST_DESCRIBE_STRUCT(Answered, (), (answer))

struct Decided : Finding {
  static constexpr std::string_view kType = "instance_decided";
  Seq call_seq;
  bool allowed = false;
  std::optional<bool> by_person;
  bool always = false;
  Work call;  // Not stored. It is how a transcript names the call, until the seq is found.

  static constexpr std::string_view kRequired = "call_seq allowed";
  static constexpr auto kNotes = std::to_array<FieldNote>({
      {"", "The harness says that a call was allowed or refused."},
      {"call_seq", "Of its tool_started."},
      {"by_person", "False if a rule or the mode decided. Absent if the harness does not say."},
      {"always", "Such calls are allowed from now on."},
  });
};
BOOST_DESCRIBE_STRUCT(Decided, (), (call_seq, allowed, by_person, always))

struct Outcome : Finding {
  static constexpr std::string_view kType = "instance_outcome";
  Seq call_seq;
  bool ok = false;

  static constexpr std::string_view kRequired = "call_seq ok";
  static constexpr auto kNotes = std::to_array<FieldNote>({
      {"", "Whether a call worked, where its tool_finished does not say."},
      {"call_seq", "Of its tool_started."},
  });
};
BOOST_DESCRIBE_STRUCT(Outcome, (), (call_seq, ok))

struct Effect : Finding {
  std::string call_id;
  std::vector<File> files;
  bool uncertain = false;
  bool partial = false;
  bool rewritten = false;
  bool old_content = false;
  bool history_unread = false;

  static constexpr auto kNotes = std::to_array<FieldNote>({
      {"files[].op", "", "write edit delete"},
      {"uncertain", "Another agent's command was running too, or it is old_content."},
      {"partial", "There may be more files."},
      {"rewritten", "git only carried over earlier work, as in a rebase or a change of branch."},
      {"old_content", "The files were written, but with what they or git had already."},
      {"history_unread", "The repository's format cannot be read, so its commits are not seen."},
  });
};
BOOST_DESCRIBE_STRUCT(Effect, (),
                      (call_id, files, uncertain, partial, rewritten, old_content, history_unread))

struct FilesChanged : Effect {
  static constexpr std::string_view kType = "instance_files_changed";

  static constexpr auto kNotes =
      std::to_array<FieldNote>({{"", "What changed in the worktree while a command ran."}});
};
BOOST_DESCRIBE_STRUCT(FilesChanged, (Effect), ())

struct Committed : Effect {
  static constexpr std::string_view kType = "instance_committed";
  std::string commit;
  std::string subject;
  std::string branch;

  static constexpr std::string_view kNeverBlank = "commit";
};
BOOST_DESCRIBE_STRUCT(Committed, (Effect), (commit, subject, branch))

// Of any other type. If it names a command, an outcome or files, those are understood.
struct Own : Work {
  static constexpr std::string_view kType = {};
};
BOOST_DESCRIBE_STRUCT(Own, (Work), ())

// Wakes.

BOOST_DEFINE_ENUM_CLASS(WakePolicy, kImmediate, kNextTurn)

struct WakeRequested {
  static constexpr std::string_view kType = "wake_requested";
  std::string message;
  std::optional<WakePolicy> policy;
  std::string source;

  static constexpr std::string_view kNeverBlank = "message policy";
  static constexpr auto kNotes = std::to_array<FieldNote>({{"source", "", "swarm"}});
};
BOOST_DESCRIBE_STRUCT(WakeRequested, (), (message, policy, source))

struct WakeDelivered {
  static constexpr std::string_view kType = "wake_delivered";
  Seq wake_seq;
  std::string via;
  bool message_taken = false;

  static constexpr std::string_view kNeverBlank = "wake_seq via";
  static constexpr auto kNotes = std::to_array<FieldNote>(
      {{"message_taken", "The agent has the message itself, not just a nudge."}});
};
BOOST_DESCRIBE_STRUCT(WakeDelivered, (), (wake_seq, via, message_taken))

struct WakeFailed {
  static constexpr std::string_view kType = "wake_failed";
  Seq wake_seq;
  std::string via;
  std::string reason;
  // If the hook that took the message had given up, so that it waits again.
  std::optional<bool> message_taken;
  std::string message;
  std::optional<Timestamp> left_at;

  static constexpr std::string_view kNeverBlank = "wake_seq reason";
  static constexpr auto kNotes =
      std::to_array<FieldNote>({{"message", "After hook_gave_up: it waits again."}});
};
BOOST_DESCRIBE_STRUCT(WakeFailed, (), (wake_seq, via, reason, message_taken, message, left_at))

struct WakeRecovery {
  static constexpr std::string_view kType = "wake_recovery";
  std::string identity;
  int64_t attempt = 0;
  std::optional<bool> started;

  static constexpr std::string_view kNeverBlank = "identity attempt started";
  static constexpr auto kNotes = std::to_array<FieldNote>(
      {{"", "The swarm lane ran a team member's recover command. It has no instance_id."}});
};
BOOST_DESCRIBE_STRUCT(WakeRecovery, (), (identity, attempt, started))

// The log itself.

struct LogStarted {
  static constexpr std::string_view kType = "log_started";
  std::string version;
  int format = 0;
  std::string host;
  std::string origin;
  std::optional<bool> clean;

  static constexpr std::string_view kNeverBlank = "version format host origin";
  static constexpr auto kNotes =
      std::to_array<FieldNote>({{"clean", "Whether the daemon before it stopped cleanly."}});
};
BOOST_DESCRIBE_STRUCT(LogStarted, (), (version, format, host, origin, clean))

struct LogStopped {
  static constexpr std::string_view kType = "log_stopped";
};
BOOST_DESCRIBE_STRUCT(LogStopped, (), ())

struct LogSealed {
  static constexpr std::string_view kType = "log_sealed";
  std::optional<Timestamp> since;
  std::optional<Timestamp> until;
  std::string project;
  std::string withheld;
  std::optional<uint64_t> unrecorded;
  uint64_t unreadable = 0;
  bool excluded = false;
  std::optional<int64_t> stamp_every_seconds;

  static constexpr auto kNotes = std::to_array<FieldNote>({
      {"withheld", "With a project: the hash of the withheld lines."},
      {"unrecorded", "The window's conversations that hooks missed, if that is known."},
      {"unreadable", "Harnesses' files that could hide more of them."},
      {"excluded", "The settings keep some folder out of the log."},
      {"stamp_every_seconds", "How often the daemon is set to get a time stamp."},
  });
};
BOOST_DESCRIBE_STRUCT(LogSealed, (),
                      (since, until, project, withheld, unrecorded, unreadable, excluded,
                       stamp_every_seconds))

struct LogErased {
  static constexpr std::string_view kType = "log_erased";
  static constexpr size_t kMostLines = 1000;
  static constexpr std::string_view kAgeing = "Older than ";  // And then keep_words_for.
  bool is_ageing() const;

  int rule = 0;
  std::string reason;
  std::vector<std::pair<Seq, std::string>> lines;

  static constexpr std::string_view kNeverBlank = "rule lines";
  static constexpr auto kNotes = std::to_array<FieldNote>(
      {{"lines", "Pairs of a seq and the leaf hash of its new line, in base64."}});
};
BOOST_DESCRIBE_STRUCT(LogErased, (), (rule, reason, lines))

struct LogRestored {
  static constexpr std::string_view kType = "log_restored";
  std::string cause;
  std::optional<uint64_t> lost_events;
  std::string old_origin;
  std::optional<uint64_t> old_size;
  std::string old_root;

  static constexpr std::string_view kNeverBlank = "cause old_size old_root";
};
BOOST_DESCRIBE_STRUCT(LogRestored, (), (cause, lost_events, old_origin, old_size, old_root))

struct LogGap {
  static constexpr std::string_view kType = "log_gap";
  static constexpr std::string_view kUnrecorded = "unrecorded";
  std::string reason;
  uint64_t lost_events = 0;
  // For conversations that hooks missed. Their prompts are the lost events.
  std::string harness;
  uint64_t count = 0;
  std::optional<Timestamp> since;
  std::optional<Timestamp> until;

  static constexpr std::string_view kNeverBlank = "reason lost_events";
  static constexpr auto kNotes = std::to_array<FieldNote>({
      {"harness", "This and the rest are for the reason unrecorded."},
      {"count", "Of conversations. Their prompts are the lost events."},
  });
};
BOOST_DESCRIBE_STRUCT(LogGap, (), (reason, lost_events, harness, count, since, until))

// The commonest come first, since a line's type is looked for in this order.
using Body =
    std::variant<Own, Heartbeat, ToolStarted, ToolFinished, Prompt, TurnEnded, InputRequested,
                 Compacted, Usage, Said, Decided, Outcome, Answered, FilesChanged, Committed,
                 Unseen, Seen, Limits, Registered, Linked, Resumed, Stale, Closed, Archived,
                 Checkpoint, WakeRequested, WakeDelivered, WakeFailed, WakeRecovery, LogStarted,
                 LogStopped, LogSealed, LogRestored, LogGap, LogErased>;

// Null unless it is a T, or of a type that is derived from T.
template <class T>
const T* as(const Body& body) {
  return std::visit(
      []<class Type>(const Type& data) -> const T* {
        if constexpr (std::derived_from<Type, T>) return &data;
        return nullptr;
      },
      body);
}

// Empty for Own.
std::string_view type_of(const Body& body);
// To and from its `data`.
std::string render(const Body& body);
Body read_body(std::string_view type, std::string_view data);

}  // namespace rollcall::events
