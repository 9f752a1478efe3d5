// What a hook's payload says, and the pieces that each harness's decoder is made of. Decoders
// forgive: what is missing, or has another type, is left blank.
#pragma once

#include "core/events/types.h"

namespace rollcall {

// Texts are untrimmed, and paths are as sent.
struct HookCall {
  enum class Kind { kEvent, kStart, kEnd, kJoin, kHeartbeat, kCompacting };
  BOOST_DESCRIBE_NESTED_ENUM(Kind, kEvent, kStart, kEnd, kJoin, kHeartbeat, kCompacting)

  Kind kind = Kind::kEvent;
  events::Body event;
  std::string cause;   // Of a start.
  std::string reason;  // For an end.
  std::optional<InstanceState> state;
  bool take_messages = false;  // The harness will show the model what this hook prints.
  std::string agent_id;        // Set for a sub-agent.
  std::string agent_type;
  std::string model;
  std::string title;
  std::optional<int> context_percent;  // With a heartbeat.
  HarnessFacts conversation;           // But for its name.
  // If a service runs the hook: the process that shows the conversation, or 0 if none does.
  std::optional<int64_t> client_pid;
};

// For the agent_id of a sub-agent's end, if the harness gives only its type.
inline constexpr std::string_view kUnnamedAgent = "unnamed";

struct HarnessTool {
  std::string_view name;
  // Notes a call's command, files or plan: never contents, and never output.
  void (*read)(const Json& input, events::Work& work);
};

namespace hooks {

HookCall start(const std::string& cause);
HookCall end(const std::string& reason);
HookCall prompt(std::string_view text);
HookCall turn_ended(std::string outcome, std::string reply = {});
HookCall turn_failed(std::string failure);
// A tool that asks the person a question is input_requested instead.
HookCall tool_started(const Json& payload);
HookCall tool_finished(const Json& payload, std::optional<bool> ok);
HookCall input_requested(std::string reason, const Json& payload);
HookCall taking_messages(HookCall call);

// From the fields that most harnesses name alike.
HarnessFacts conversation_in(const Json& payload);
std::optional<HookCall> in_conversation(std::optional<HookCall> call, HarnessFacts conversation);

std::string command_in(const Json& input);
// What a person answered, from what the model was told of that. Empty for any other tool's output.
std::string answer_in(std::string_view tool, std::string_view output);

// For HarnessTool::read.
void runs(const Json& input, events::Work& work);
void reads(const Json& input, events::Work& work);
void writes(const Json& input, events::Work& work);
void edits(const Json& input, events::Work& work);
void deletes(const Json& input, events::Work& work);
void applies_patch(const Json& input, events::Work& work);
void plans(const Json& input, events::Work& work);

}  // namespace hooks

}  // namespace rollcall
