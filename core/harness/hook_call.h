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
  // A call was allowed, of which only this hook tells.
  std::optional<events::Decided> decided;
  // It may be from a thread that the harness runs for itself, which only managed hooks hear of.
  bool may_be_internal = false;
};

// For the agent_id of a sub-agent's end, if the harness gives only its type.
inline constexpr std::string_view kUnnamedAgent = "unnamed";

struct HarnessTool {
  std::string_view name;
  // Notes a call's command, files, plan, URL or query: never contents, and never output.
  void (*read)(const Json& input, events::ToolStarted& work);
};

namespace hooks {

HookCall start(const std::string& cause);
HookCall end(const std::string& reason);
HookCall prompt(std::string_view text);
HookCall turn_ended(std::string outcome, std::string reply = {});
HookCall turn_failed(std::string failure);
// A tool that asks the person a question is input_requested instead. A call is to an MCP server if
// its name starts with mcp__, or if the payload has the object `mcp_server`.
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
void runs(const Json& input, events::ToolStarted& work);
void reads(const Json& input, events::ToolStarted& work);
void writes(const Json& input, events::ToolStarted& work);
void edits(const Json& input, events::ToolStarted& work);
void deletes(const Json& input, events::ToolStarted& work);
void applies_patch(const Json& input, events::ToolStarted& work);
void plans(const Json& input, events::ToolStarted& work);
void fetches(const Json& input, events::ToolStarted& work);
void searches(const Json& input, events::ToolStarted& work);

// Whether it is one that fetches a page or searches the web.
bool is_web_tool(std::string_view name);

}  // namespace hooks

}  // namespace rollcall
