// The arguments that several operations share.
#pragma once

#include "net/api/operation.h"

namespace rollcall::field {

inline Field request_id() {
  return {.name = "request_id",
          .description = "A unique name for this write, which makes it safe to retry.",
          .max_chars = limits::kRequestIdChars,
          .for_models = false};
}

inline Field project(std::string_view description) {
  return {.name = "project", .description = description, .max_chars = limits::kProjectChars};
}

inline Field host(std::string_view description = "Read this followed host's log instead.") {
  return {.name = "host", .description = description, .max_chars = 128};
}
inline Field any_host() { return host("Read this followed host instead, or all for every host."); }

inline Field tz() {
  return {.name = "tz",
          .description = "The IANA zone of times that name none, such as Europe/Berlin.",
          .max_chars = 64};
}

inline Field count(std::string_view name, std::string_view description, int64_t min = 0) {
  return {.name = name, .kind = Kind::kInteger, .description = description, .min = min};
}

inline Field instance_id(std::string_view description =
                             "The full id that register_instance gave, such as odin-PS-8f4a2b.") {
  return {.name = "instance_id", .description = description, .required = true, .max_chars = 256};
}

inline Field instance_type() {
  return {
      .name = "instance_type",
      .kind = Kind::kChoice,
      .description = "PS for a project supervisor (the usual choice), or MS for a meta supervisor.",
      .choices = {"PS", "MS"}};
}

inline Field initial_context() {
  return {"initial_context", Kind::kData, "What this instance set out to do, as an object."};
}

inline Field parent_id() {
  return {.name = "parent_id",
          .description = "The full id of the instance that started this one.",
          .max_chars = 256};
}
inline Field tags() {
  return {.name = "tags",
          .kind = Kind::kTexts,
          .description = "Labels to find it by.",
          .max_chars = 64};
}
inline Field identity() {
  return {
      .name = "identity", .description = "Who it works as, such as @reviewer.", .max_chars = 128};
}

inline Field harness() {
  return {.name = "harness",
          .kind = Kind::kRecord,
          .description = "The conversation that it runs in.",
          .fields = {{"name", Kind::kText, "Such as claude or codex.", true, 64},
                     {"session_id", Kind::kText, "The harness's own id for it.", false, 256},
                     {"cwd", Kind::kText, "The folder that it started in."},
                     {"transcript_path", Kind::kText, "Where the harness keeps it."}},
          .for_models = false};
}

inline Field process(std::string_view name = "process",
                     std::string_view description = "The process whose end makes it stale.") {
  return {.name = name,
          .kind = Kind::kRecord,
          .description = description,
          .fields = {{.name = "pid",
                      .kind = Kind::kInteger,
                      .description = "Its process id.",
                      .required = true,
                      .min = 1,
                      .max = INT32_MAX},
                     {"shared", Kind::kBoolean, "Whether it serves several conversations."}},
          .for_models = false};
}

inline Field git() {
  return {.name = "git",
          .kind = Kind::kRecord,
          .description = "Where in git it works.",
          .fields = {{"repo", Kind::kText, "The main checkout's absolute path."},
                     {"remote", Kind::kText, "The remote's URL."},
                     {"worktree", Kind::kText, "This worktree's absolute path."},
                     {"branch", Kind::kText, "The branch."},
                     {"commit", Kind::kText, "The commit."}},
          .for_models = false};
}

inline Field address() {
  return {.name = "address",
          .kind = Kind::kRecord,
          .description =
              "Where it can be woken. Kept in memory only, so send it again with each heartbeat.",
          .fields = {{.name = "type",
                      .kind = Kind::kChoice,
                      .description = "What the value is.",
                      .required = true,
                      .choices = {"userDataDir", "pid", "tmuxSession", "webhookUrl"}},
                     {"value", Kind::kWord, "The folder, pid, pane or URL.", true},
                     {"app_name", Kind::kText, "The application, for a command adapter."},
                     {"adapter", Kind::kText, "tmux, webhook, or one from config.toml."}},
          .for_models = false};
}

inline Field unroutable() {
  return {.name = "unroutable",
          .kind = Kind::kBoolean,
          .description = "Its boot envelope was unusable, so no wake may reach it.",
          .for_models = false};
}

inline Field context_percent() {
  return {"context_percent", Kind::kPercent, "How full the context window is, from 0 to 100."};
}

inline Field state(
    std::string_view description = "What it is doing; waiting means waiting for a person.") {
  return {.name = "state",
          .kind = Kind::kChoice,
          .description = description,
          .choices = {"working", "waiting", "idle", "unknown"}};
}

inline Field reason() {
  return {.name = "reason", .description = "Why it ended.", .max_chars = 1024};
}

inline Field event_type() {
  return {.name = "event_type",
          .description =
              "Lower case with underscores, such as epic_started, test_failed or commit_created.",
          .max_chars = 64};
}

inline Field event_data() {
  return {"event_data", Kind::kData, "Its details, as an object of up to 64 KiB."};
}
inline Field one_shots() {
  return {
      .name = "one_shots",
      .kind = Kind::kChoice,
      .description = "Only the runs that no person attends, such as `claude -p`, or none of them.",
      .choices = {"only", "none"},
      .for_models = false};
}

inline Field as_of() {
  return {"as_of", Kind::kTime,
          "Answer as things stood at this time, such as 2026-03-02T09:00:00Z or 2h."};
}

inline Field since() {
  return {
      "since", Kind::kTime,
      "From this time on, such as 2026-03-02T09:00:00Z, 'today 14:00' or 2h for two hours ago."};
}
inline Field until() { return {"until", Kind::kTime, "Up to, but not including, this time."}; }

inline Field only_instance() {
  return {.name = "instance_id",
          .description = "Only this instance: its id, or the start of its id or hash.",
          .max_chars = 256};
}

inline Field expected_seq() {
  Field field = count("expected_seq", "Write only if this is the instance's current_seq.");
  field.for_models = false;
  field.blank_is_absent = false;  // A script whose read has failed must not write unguarded.
  return field;
}

inline Field size() { return count("size", "The tree's size; by default the log's.", 1); }

inline Field file() {
  return {"file", Kind::kText,
          "Only tool calls that touched this file: its path, or the end of its path."};
}

}  // namespace rollcall::field
