#pragma once

#include "net/api/operations/fields.h"
#include "projections/registry/writes/report.h"

namespace rollcall::api {

inline Declared<Report> report() {
  return {
      {.name = "report",
       .method = "POST",
       .path = "/v1/reports",
       .access = Access::kWrite,
       .title = "Report on a conversation",
       .description =
           "What hooks and bridges send. Finds, links or registers the conversation's instance and "
           "appends, in one decision."},
      {{&Report::source,
        {.name = "source",
         .kind = Kind::kChoice,
         .description = "Who speaks.",
         .required = true,
         .choices = {"bridge", "hook", "statusline"}}},
       {&Report::kind,
        {.name = "kind",
         .kind = Kind::kChoice,
         .description = "What happened. join only finds the instance, or registers it. briefed "
                        "says that the model has been given the owed_brief.",
         .required = true,
         .choices = {"join", "start", "register", "heartbeat", "event", "compacting", "end",
                     "briefed"}}},
       {&Report::harness, field::harness().needed()},
       {&Report::project, field::project("The project, should an instance be registered.")},
       {&Report::instance_type, field::instance_type()},
       {&Report::initial_context, field::initial_context()},
       {&Report::parent_id, field::parent_id()},
       {&Report::tags, field::tags()},
       {&Report::identity, field::identity()},
       {&Report::process, field::process()},
       {&Report::bridge, field::process("bridge", "The bridge's own process.")},
       {&Report::git, field::git()},
       {&Report::instance_id,
        {.name = "instance_id",
         .description = "The instance that a bridge was last told of.",
         .max_chars = 256}},
       {&Report::resumes,
        {.name = "resumes",
         .description = "An ended instance that this new conversation is to go on as.",
         .max_chars = 256}},
       {&Report::agent_id,
        {.name = "agent_id", .description = "The sub-agent that this is about.", .max_chars = 256}},
       {&Report::agent_type,
        {.name = "agent_type", .description = "That sub-agent's kind.", .max_chars = 64}},
       {&Report::call_id,
        {.name = "call_id",
         .description =
             "The tool call that a bridge is serving, to find the sub-agent that made it.",
         .max_chars = 256}},
       {&Report::cause,
        {.name = "cause",
         .description = "Why it starts: startup, resume, clear or compact.",
         .max_chars = 64}},
       {&Report::model,
        {.name = "model",
         .description = "As the harness names it.",
         .max_chars = limits::kLineChars}},
       {&Report::title,
        {.name = "title",
         .description = "The harness's name for the conversation.",
         .max_chars = limits::kLineChars}},
       {&Report::event_type, field::event_type()},
       {&Report::event_data, field::event_data()},
       {&Report::context_percent, field::context_percent()},
       {&Report::state, field::state()},
       {&Report::reason, field::reason()},
       {&Report::occurred_at,
        {"occurred_at", Kind::kTime, "When it happened, for a report that had to wait."}},
       {&Report::address, field::address()},
       {&Report::unroutable, field::unroutable()},
       {&Report::take_messages,
        {"take_messages", Kind::kBoolean, "Whether waiting wakes can be handed to the agent."}},
       {&Report::request_id, field::request_id()}}};
}

}  // namespace rollcall::api
