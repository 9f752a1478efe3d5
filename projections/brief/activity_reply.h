// The reply to get_activity.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/json/codec.h"

namespace rollcall {

struct PromptEntry {
  Seq seq;
  Timestamp time;
  std::string prompt;

  static constexpr std::string_view kRequired = "seq time prompt";
};
BOOST_DESCRIBE_STRUCT(PromptEntry, (), (seq, time, prompt))

struct CommandEntry {
  Seq seq;
  Timestamp time;
  std::string command;
  bool unfinished = false;
  std::optional<bool> ok;
  bool denied = false;

  static constexpr std::string_view kRequired = "seq time command";
};
BOOST_DESCRIBE_STRUCT(CommandEntry, (), (seq, time, command, unfinished, ok, denied))

struct FileEntry {
  std::string path;
  std::string op;  // The latest that changed it, if any did.
  int64_t count = 0;
  Seq seq;
  Timestamp time;

  static constexpr std::string_view kRequired = "path op count seq time";
};
BOOST_DESCRIBE_STRUCT(FileEntry, (), (path, op, count, seq, time))

struct FailureEntry {
  Seq seq;
  Timestamp time;
  std::string summary;
  std::string type;

  static constexpr std::string_view kRequired = "seq time type summary";
};
BOOST_DESCRIBE_STRUCT(FailureEntry, (), (seq, time, summary, type))

struct InstanceActivity {
  InstanceId instance_id;
  std::string project;
  Timestamp first_time;
  Timestamp last_time;
  std::map<std::string, int64_t, std::less<>> event_counts;
  std::vector<PromptEntry> prompts;
  std::vector<CommandEntry> commands;
  std::vector<FileEntry> files;
  std::vector<FailureEntry> failures;
  bool files_truncated = false;
  std::string host;

  static constexpr std::string_view kRequired =
      "instance_id project first_time last_time event_counts prompts commands files failures";
};
BOOST_DESCRIBE_STRUCT(InstanceActivity, (),
                      (instance_id, project, first_time, last_time, event_counts, prompts, commands,
                       files, failures, files_truncated, host))

struct ActivityReply {
  std::vector<InstanceActivity> instances;
  std::string note;
  bool truncated = false;

  static constexpr std::string_view kSchemaName = "Activity";
  static constexpr std::string_view kRequired = "instances note";
};
BOOST_DESCRIBE_STRUCT(ActivityReply, (), (instances, note, truncated))

}  // namespace rollcall
