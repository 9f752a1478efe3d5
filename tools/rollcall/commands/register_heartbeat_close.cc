#include "core/base/text.h"
#include "net/api/replies/write.h"
#include "tools/rollcall/agent/base_report.h"
#include "tools/rollcall/cli/command.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

struct TypedProcess {
  std::optional<std::string> pid;
};
BOOST_DESCRIBE_STRUCT(TypedProcess, (), (pid))

struct RegisterArguments {
  std::optional<std::string> instance_type;
  std::optional<Words> tags;  // Absent too if they were typed as JSON.
  TypedProcess process;
};
BOOST_DESCRIBE_STRUCT(RegisterArguments, (), (instance_type, tags, process))

// Only the id, so that id=$(rollcall register ...) works.
Result<int> register_instance(Invocation& invocation) {
  if (is_excluded_here(exclusion_in(invocation.home), current_folder())) return excluded();
  auto arguments = invocation.peek<RegisterArguments>();
  if (!arguments.instance_type) arguments.instance_type = "PS";
  if (arguments.tags) arguments.tags = split(join(*arguments.tags, ","), ',');
  arguments.process = invocation.take<TypedProcess>();
  invocation.set(arguments);
  const auto show = [](const api::WriteReply& reply) { say(reply.instance_id.text()); };
  return call_and_show(invocation, "register_instance", showing<api::WriteReply>(show));
}

void show_closed(const api::WriteReply& reply) { say(reply.instance_id.text() + " is closed"); }

void show_heartbeat(const api::HeartbeatReply& reply) {
  say(fmt::format("{} is active{}, at {}% context", reply.instance_id.text(),
                  reply.stale ? " again" : "", reply.context_percent));
  for (const Message& message : reply.messages)
    say("Message: " + message.message, Style::kAttention);
}

}  // namespace

Command define_register() {
  Command command = command_for(
      "register_instance", "register", "Put a conversation on the roll, and print its id",
      "  id=$(rollcall register --project odin)\n  rollcall register --project odin "
      "--instance-type MS --tags nightly --pid $$");
  command.option("instance_type") = {
      .key = "instance_type",
      .description = "PS for a project supervisor (the default), or MS for a meta supervisor.",
      .alias = "--type"};
  command.option("tags").alias = "--tag";
  command.with({"pid", "The process whose end makes it stale."}).run = register_instance;
  return command;
}

Command define_heartbeat() {
  Command command = command_for(
      "heartbeat", "heartbeat", "Say that a conversation is alive, and how far it has got",
      "  rollcall heartbeat odin-PS-8f4a2b --context-percent 42 --current-epic 003",
      showing<api::HeartbeatReply>(show_heartbeat));
  command.option("current_epic").alias = "--epic";
  return command;
}

Command define_close() {
  return command_for("close_instance", "close",
                     "Mark a conversation as finished, or a lost one as not wanted back",
                     "  rollcall close odin-PS-8f4a2b --reason done",
                     showing<api::WriteReply>(show_closed));
}

}  // namespace rollcall
