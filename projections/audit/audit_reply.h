// The answer to an auditor's questions about a window of the log.
#pragma once

#include "core/audit/verdict.h"
#include "core/events/facts.h"

namespace rollcall::audit {

// Where a line of the page comes from.
struct Source {
  Seq seq;
  Timestamp time;  // When it happened.
  InstanceId instance_id;

  static constexpr std::string_view kRequired = "seq time";
};
BOOST_DESCRIBE_STRUCT(Source, (), (seq, time, instance_id))

struct Run : Source {
  User user;
  std::string host;
  std::string harness;
  std::string project;
  std::string folder;
  InstanceId parent_id;
  uint64_t calls = 0;
  bool imported = false;
  bool sandboxed = false;

  static constexpr std::string_view kSchemaName = "AuditedRun";
  static constexpr std::string_view kRequired = "calls";
  static constexpr auto kNotes = std::to_array<FieldNote>(
      {{"", "An instance, with its first event in the window. Earlier releases kept no user."}});
};
BOOST_DESCRIBE_STRUCT(Run, (Source),
                      (user, host, harness, project, folder, parent_id, calls, imported, sandboxed))

struct Mode : Source {
  std::string mode;
  bool bypass = false;
  std::vector<std::string> flags;
  uint64_t calls = 0;

  static constexpr std::string_view kSchemaName = "AuditedMode";
  static constexpr std::string_view kRequired = "calls";
  static constexpr auto kNotes = std::to_array<FieldNote>({
      {"", "Calls in a row that had one mode, from the first of them."},
      {"flags", "If the mode is not known: the flags against asking that it was started with."},
  });
};
BOOST_DESCRIBE_STRUCT(Mode, (Source), (mode, bypass, flags, calls))

// kEnded is for an end that does not say more, and kCutOff for a call whose turn ended first.
BOOST_DEFINE_ENUM_CLASS(CallEnd, kRunning, kWorked, kFailed, kRefused, kEnded, kCutOff)

struct Call : Source {
  std::string tool;
  std::string command;
  std::string url;
  std::string query;
  std::string server;
  std::string arguments;
  std::vector<std::string> files;
  CallEnd outcome = CallEnd::kRunning;
  // Of the line, and not of the call.
  bool inferred = false;

  static constexpr std::string_view kRequired = "outcome";
  static constexpr auto kNotes = std::to_array<FieldNote>({
      {"outcome", "ended: the harness does not say how. cut_off: its turn or process ended first."},
      {"inferred", "It was worked out from a command's text or the order of events, and not told."},
  });
};
BOOST_DESCRIBE_STRUCT(Call, (Source),
                      (tool, command, url, query, server, arguments, files, outcome, inferred))

struct Destination : Call {
  std::string host;

  static constexpr auto kNotes =
      std::to_array<FieldNote>({{"host", "Absent for a search, and if it is not known."}});
};
BOOST_DESCRIBE_STRUCT(Destination, (Call), (host))

struct Verdict : Call {
  bool allowed = false;
  std::optional<bool> by_person;
  bool always = false;
  Seq decided_seq;

  static constexpr std::string_view kRequired = "allowed";
};
BOOST_DESCRIBE_STRUCT(Verdict, (Call), (allowed, by_person, always, decided_seq))

struct SensitiveFile : Call {
  std::string path;
  std::string op;
};
BOOST_DESCRIBE_STRUCT(SensitiveFile, (Call), (path, op))

struct Gap {
  Seq seq;  // The first that it concerns. Absent if it is of the whole window.
  std::string kind;
  std::string text;

  static constexpr std::string_view kSchemaName = "AuditGap";
  static constexpr std::string_view kRequired = "kind text";
};
BOOST_DESCRIBE_STRUCT(Gap, (), (seq, kind, text))

struct AuditReply {
  std::optional<Timestamp> since;
  std::optional<Timestamp> until;
  std::vector<Run> users;
  std::vector<Mode> modes;
  std::vector<Destination> destinations;
  std::vector<Call> mcp_calls;
  std::vector<Verdict> decisions;
  uint64_t allowed_by_rule = 0;
  std::vector<SensitiveFile> sensitive_files;
  std::vector<ErasureSummary> erasures;
  std::vector<Gap> gaps;

  static constexpr std::string_view kSchemaName = "Audit";
  static constexpr std::string_view kRequired =
      "users modes destinations mcp_calls decisions sensitive_files erasures gaps";
  static constexpr auto kNotes = std::to_array<FieldNote>({
      {"allowed_by_rule",
       "Calls that a rule or the mode allowed. They are not among the decisions."},
      {"gaps", "What is missing, from the record or from this page."},
  });
};
BOOST_DESCRIBE_STRUCT(AuditReply, (),
                      (since, until, users, modes, destinations, mcp_calls, decisions,
                       allowed_by_rule, sensitive_files, erasures, gaps))

}  // namespace rollcall::audit
