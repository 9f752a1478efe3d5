// An instance as replies give it, and as commands read it.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "projections/registry/instance.h"

namespace rollcall {

struct InstanceReply {
  InstanceId instance_id;
  std::string project;
  std::string type;
  InstanceStatus status = InstanceStatus::kActive;
  std::string stale_reason;
  InstanceState state = InstanceState::kUnknown;
  Ending ending = Ending::kUnknown;
  Timestamp created_at;
  Timestamp last_heartbeat;
  int64_t age_seconds = 0;
  std::optional<Timestamp> closed_at;
  std::string close_reason;
  Seq current_seq;
  int context_percent = 0;
  std::string current_epic;
  bool context_reported = false;
  std::optional<ShownAs> shown_as;  // A daemon of the first release does not say.
  std::optional<Timestamp> state_since;
  std::optional<Timestamp> last_progress;
  std::string title;
  std::string last_prompt;
  std::string last_reply;
  std::string reply_end;
  std::string failure;
  std::string doing;
  std::string was_doing;
  Need needs_you = Need::kNone;
  bool one_shot = false;
  bool sandboxed = false;
  bool cut_short = false;
  std::optional<UsageSoFar> usage;
  InstanceId parent_id;
  InstanceId previous_id;
  std::string agent_id;
  std::string identity;
  std::string host;
  User user;
  HarnessFacts harness;
  std::string model;
  std::optional<GitFacts> git;
  std::optional<Terminal> terminal;
  std::optional<HarnessLaunch> launch;
  std::string address_type;
  bool unroutable = false;
  std::vector<std::string> tags;
  Process process;  // Its pid alone.
  std::optional<bool> alive;
  bool imported = false;
  bool conflict = false;
  bool archived = false;
  Json initial_context;  // Only in its details.

  static constexpr std::string_view kSchemaName = "Instance";
  static constexpr std::string_view kRequired =
      "instance_id project type status state created_at last_heartbeat age_seconds current_seq "
      "context_percent host tags";
  static constexpr auto kNotes = std::to_array<FieldNote>({
      {"type", "", "PS MS"},
      {"stale_reason", "", "timeout process_gone reboot host_silent"},
      {"ending", "How it stopped. After any of the last three it is lost."},
      {"age_seconds", "Since last_heartbeat."},
      {"current_seq", "Of its latest event of a caller's own type, or 0."},
      {"context_reported", "context_percent means something."},
      {"shown_as", "What is true of it in one word, from status, state, alive and ending."},
      {"title", "Its name, or else its first prompt."},
      {"reply_end", "The last line of its latest reply, or a question that only a list follows."},
      {"failure", "The harness's words, if its latest turn failed."},
      {"doing", "What runs, what it asks, or what it was cut off in."},
      {"was_doing", "The call or prompt that it was at, if it was lost or cut short in a turn."},
      {"needs_you", "Why it needs a person. The last three hold until one has looked."},
      {"one_shot", "A run that no person attends."},
      {"sandboxed",
       "It has run in a container or the like, and is not reopened outside unless asked."},
      {"cut_short", "Such a run, ended in its turn."},
      {"agent_id", "The harness's id for it, if it is a sub-agent."},
      {"unroutable", "Its boot envelope was unusable, so no wake may reach it."},
      {"imported", "It is known only from its transcript."},
  });
};
BOOST_DESCRIBE_STRUCT(InstanceReply, (),
                      (instance_id, project, type, status, stale_reason, state, ending, created_at,
                       last_heartbeat, age_seconds, closed_at, close_reason, current_seq,
                       context_percent, current_epic, context_reported, shown_as, state_since,
                       last_progress, title, last_prompt, last_reply, reply_end, failure, doing,
                       was_doing, needs_you, one_shot, sandboxed, cut_short, usage, parent_id,
                       previous_id, agent_id, identity, host, user, harness, model, git, terminal,
                       launch, address_type, unroutable, tags, process, alive, imported, conflict,
                       archived, initial_context))

// With ages as they were at `now`.
InstanceReply reply_of(const Instance& instance, Timestamp now);
// The same with its usage. It must be from a whole registry, which has folded its sub-agents too.
InstanceReply reply_of(const Instance& instance, Timestamp now, const OwnPrices& prices);

}  // namespace rollcall
