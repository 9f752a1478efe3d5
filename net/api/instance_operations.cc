#include "net/api/table.h"

namespace rollcall {
namespace field {
namespace {

Field instance_id(std::string_view description =
                      "The full id that register_instance gave, such as odin-PS-8f4a2b.") {
  return {.name = "instance_id", .description = description, .required = true, .max_chars = 256};
}

Field instance_type() {
  return {
      .name = "instance_type",
      .kind = Kind::kChoice,
      .description = "PS for a project supervisor (the usual choice), or MS for a meta supervisor.",
      .choices = {"PS", "MS"}};
}

Field initial_context() {
  return {"initial_context", Kind::kData, "What this instance set out to do, as an object."};
}

Field parent_id() {
  return {.name = "parent_id",
          .description = "The full id of the instance that started this one.",
          .max_chars = 256};
}
Field tags() {
  return {.name = "tags",
          .kind = Kind::kTexts,
          .description = "Labels to find it by.",
          .max_chars = 64};
}
Field identity() {
  return {
      .name = "identity", .description = "Who it works as, such as @reviewer.", .max_chars = 128};
}

Field harness() {
  return {.name = "harness",
          .kind = Kind::kRecord,
          .description = "The conversation that it runs in.",
          .fields = {{"name", Kind::kText, "claude, codex, gemini, cursor or any other.", true, 64},
                     {"session_id", Kind::kText, "The harness's own id for it.", false, 256},
                     {"cwd", Kind::kText, "The folder that it started in."},
                     {"transcript_path", Kind::kText, "Where the harness keeps it."}},
          .for_models = false};
}

Field process(std::string_view name = "process",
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

Field git() {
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

Field address() {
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

Field unroutable() {
  return {.name = "unroutable",
          .kind = Kind::kBoolean,
          .description = "Its boot envelope was unusable, so no wake may reach it.",
          .for_models = false};
}

Field context_percent() {
  return {"context_percent", Kind::kPercent, "How full the context window is, from 0 to 100."};
}

Field state(
    std::string_view description = "What it is doing; waiting means waiting for a person.") {
  return {.name = "state",
          .kind = Kind::kChoice,
          .description = description,
          .choices = {"working", "waiting", "idle", "unknown"}};
}

Field reason() { return {.name = "reason", .description = "Why it ended.", .max_chars = 1024}; }

Field event_type() {
  return {.name = "event_type",
          .description =
              "Lower case with underscores, such as epic_started, test_failed or commit_created.",
          .max_chars = 64};
}

Field event_data() {
  return {"event_data", Kind::kData, "Its details, as an object of up to 64 KiB."};
}
Field as_of() {
  return {"as_of", Kind::kTime,
          "Answer as things stood at this time, such as 2026-03-02T09:00:00Z or 2h."};
}

}  // namespace
}  // namespace field

namespace {

Operation report_operation() {
  return {
      .name = "report",
      .method = "POST",
      .path = "/v1/reports",
      .access = Access::kWrite,
      .title = "Report on a conversation",
      .description =
          "What hooks and bridges send. Finds, links or registers the conversation's instance and "
          "appends, in one decision.",
      .arguments =
          {{.name = "source",
            .kind = Kind::kChoice,
            .description = "Who speaks.",
            .required = true,
            .choices = {"bridge", "hook", "statusline"}},
           {.name = "kind",
            .kind = Kind::kChoice,
            .description = "What happened. join only finds the instance, or registers it. briefed "
                           "says that the model has been given the owed_brief.",
            .required = true,
            .choices = {"join", "start", "register", "heartbeat", "event", "compacting", "end",
                        "briefed"}},
           field::harness().needed(),
           field::project("The project, should an instance be registered."),
           field::instance_type(),
           field::initial_context(),
           field::parent_id(),
           field::tags(),
           field::identity(),
           field::process(),
           field::process("bridge", "The bridge's own process."),
           field::git(),
           {.name = "instance_id",
            .description = "The instance that a bridge was last told of.",
            .max_chars = 256},
           {.name = "resumes",
            .description = "An ended instance that this new conversation is to go on as.",
            .max_chars = 256},
           {.name = "agent_id",
            .description = "The sub-agent that this is about.",
            .max_chars = 256},
           {.name = "agent_type", .description = "That sub-agent's kind.", .max_chars = 64},
           {.name = "call_id",
            .description =
                "The tool call that a bridge is serving, to find the sub-agent that made it.",
            .max_chars = 256},
           {.name = "cause",
            .description = "Why it starts: startup, resume, clear or compact.",
            .max_chars = 64},
           field::event_type(),
           field::event_data(),
           field::context_percent(),
           field::state(),
           field::reason(),
           {"occurred_at", Kind::kTime, "When it happened, for a report that had to wait."},
           field::address(),
           field::unroutable(),
           {"take_messages", Kind::kBoolean, "Whether waiting wakes can be handed to the agent."},
           field::request_id()},
      .reply = "ReportReply"};
}

}  // namespace

std::vector<Operation> instance_operations() {
  return {
      {.name = "heartbeat",
       .method = "POST",
       .path = "/v1/instances/{id}/heartbeat",
       .access = Access::kWrite,
       .is_tool = true,
       .title = "Report progress",
       .description = "Say that an instance is alive, and optionally how full its context is and "
                      "which epic it is on. "
                      "What you leave out stays as it was. The reply has `messages` when someone "
                      "has left one for you.",
       .arguments = {field::instance_id(),
                     field::context_percent(),
                     {.name = "current_epic",
                      .kind = Kind::kVerbatim,
                      .description = "The piece of work in hand. Empty clears it.",
                      .max_chars = limits::kEpicChars},
                     field::state(),
                     field::address()},
       .reply = "HeartbeatReply"},
      {.name = "register_instance",
       .method = "POST",
       .path = "/v1/instances",
       .status = 201,
       .access = Access::kWrite,
       .is_tool = true,
       .title = "Register an instance",
       .description = "Put an agent on the roll and get its instance_id, by which its work can be "
                      "found and resumed later.",
       .arguments = {field::project("The project's name, usually the repository's.").needed(),
                     field::instance_type().needed(), field::initial_context(), field::parent_id(),
                     field::tags(), field::identity(), field::harness(), field::process(),
                     field::git(), field::address(), field::unroutable(), field::request_id()},
       .reply = "WriteReply"},
      {.name = "close_instance",
       .method = "POST",
       .path = "/v1/instances/{id}/close",
       .access = Access::kWrite,
       .is_tool = true,
       .title = "Close an instance",
       .description = "Mark an instance as finished. It keeps its history, and takes no more "
                      "writes unless it is resumed. Closing twice is harmless.",
       .arguments = {field::instance_id(), field::reason(), field::request_id()},
       .reply = "WriteReply"},
      {.name = "list_instances",
       .method = "GET",
       .path = "/v1/instances",
       .is_tool = true,
       .title = "List instances",
       .description = "See which agents exist, by project and newest heartbeat first. `status` "
                      "says whether each still reports, and `state` what it is doing. "
                      "If the reply has next_cursor, pass it as cursor for more.",
       .arguments = {field::project("Only this project, in any letter case."),
                     {"active_only", Kind::kBoolean, "Leave out stale and closed instances."},
                     {.name = "status",
                      .kind = Kind::kChoice,
                      .description = "Only this status.",
                      .choices = {"active", "stale", "closed"}},
                     field::state("Only this state."),
                     {.name = "tag",
                      .description = "Only instances with this tag.",
                      .max_chars = 64},
                     {.name = "parent_id",
                      .description = "Only the children of this instance.",
                      .max_chars = 256},
                     field::as_of(),
                     field::tz(),
                     field::any_host(),
                     field::count("limit", "The most to give.", 1),
                     {"cursor", Kind::kText, "The next_cursor of the page before."}},
       .reply = "InstanceList"},
      {.name = "get_instance_details",
       .method = "GET",
       .path = "/v1/instances/{id}",
       .is_tool = true,
       .title = "Show an instance",
       .description = "Get one instance in full. If several match, you get `matches`: ask again "
                      "with a full id or a project.",
       .arguments = {field::instance_id(
                         "A full id, or the start of an id or of its six-character hash."),
                     field::project("Look only in this project."), field::as_of(), field::tz(),
                     field::host()},
       .reply = "InstanceDetails"},
      {.name = "emit_event",
       .method = "POST",
       .path = "/v1/instances/{id}/events",
       .status = 201,
       .access = Access::kWrite,
       .is_tool = true,
       .title = "Record an event",
       .description =
           "Record a milestone in the permanent log, such as epic_started, epic_completed, "
           "test_failed or commit_created. "
           "Types that start with instance_, checkpoint_, wake_ or log_ are rollcall's own.",
       .arguments = {field::instance_id(), field::event_type().needed(), field::event_data(),
                     field::request_id()},
       .reply = "WriteReply"},
      {.name = "create_checkpoint",
       .method = "POST",
       .path = "/v1/instances/{id}/checkpoints",
       .status = 201,
       .access = Access::kWrite,
       .is_tool = true,
       .title = "Save a checkpoint",
       .description = "Write down where the work stands, for yourself after compaction or for a "
                      "successor after a crash. Do so at each milestone.",
       .arguments = {field::instance_id(),
                     {"summary", Kind::kText, "What is done, and what was decided.", true, 16'000},
                     {"next_steps", Kind::kTexts, "What remains, in order."},
                     {"work_state", Kind::kData,
                      "Anything else that a successor needs, as an object."},
                     field::request_id()},
       .reply = "WriteReply"},
      {.name = "get_brief",
       .method = "GET",
       .path = "/v1/instances/{id}/brief",
       .title = "Brief a successor",
       .description = "What an instance was asked, what it did and where it stopped, with the "
                      "command that resumes it.",
       .arguments = {field::instance_id(
                         "A full id, or the start of an id or of its six-character hash."),
                     {"short", Kind::kBoolean, "Only what its own transcript cannot tell it."},
                     field::host()},
       .reply = "Brief"},
      {.name = "resume_instance",
       .method = "POST",
       .path = "/v1/resume",
       .access = Access::kWrite,
       .is_tool = true,
       .title = "Resume an instance",
       .description = "Take over an instance that has died or closed, and get its brief. You go on "
                      "under its instance_id, and your former instance closes. "
                      "One that is still running is refused.",
       .arguments = {{.name = "instance_id_hint",
                      .description = "An id, the start of one, an epic or a project. Leave it out "
                                     "for the newest stale instance.",
                      .max_chars = 256},
                     field::harness(),
                     field::process(),
                     field::address(),
                     {.name = "instance_id",
                      .description = "The caller's own instance, which closes as replaced.",
                      .max_chars = 256,
                      .for_models = false},
                     {.name = "dry_run",
                      .kind = Kind::kBoolean,
                      .description = "Give the reply, and resume nothing.",
                      .for_models = false},
                     {.name = "launching",
                      .kind = Kind::kBoolean,
                      .description = "Hold it for a harness that the caller is about to start.",
                      .for_models = false},
                     field::request_id()},
       .reply = "Brief"},
      {.name = "wake_instance",
       .method = "POST",
       .path = "/v1/instances/{id}/wake",
       .access = Access::kWrite,
       .title = "Wake an instance",
       .description = "Leaves a message for its next hook or heartbeat, and nudges it now if it "
                      "has a fresh address and that is safe.",
       .arguments = {field::instance_id(),
                     {"message", Kind::kText, "What to tell it.", true, 2000},
                     {.name = "policy",
                      .kind = Kind::kChoice,
                      .description = "Whether to try now (the default), or only leave the message.",
                      .choices = {"immediate", "next_turn"}},
                     field::request_id()},
       .reply = "Wake"},
      report_operation(),
  };
}

}  // namespace rollcall
