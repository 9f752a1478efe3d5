#include "core/base/text.h"
#include "tools/rollcall/agent/base_report.h"
#include "tools/rollcall/cli/command.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

// Only the id, so that id=$(rollcall register ...) works.
Result<int> register_instance(Invocation& invocation) {
  if (is_excluded_here(exclusion_in(invocation.home), current_folder())) return excluded();
  invocation.args.emplace("instance_type", "PS");
  if (const Json pid = invocation.take("pid"); !pid.is_null())
    invocation.args["process"] = {{"pid", pid}};
  if (const Json::array_t typed = list_at(invocation.args, "tags"); !typed.empty()) {
    invocation.args["tags"] = split(join(Json(typed).get<Words>(), ","), ',');
  }
  return call_and_show(invocation, "register_instance",
                       [](const Json& reply) { say(text_at(reply, "instance_id")); });
}

void show_heartbeat(const Json& reply) {
  say(fmt::format("{} is active{}, at {}% context", text_at(reply, "instance_id"),
                  flag_at(reply, "stale") ? " again" : "", dump(at(reply, "context_percent"))));
  for (const Json& message : list_at(reply, "messages"))
    say("Message: " + text_at(message, "message"), Style::kAttention);
}

}  // namespace

Command define_register() {
  Command command =
      command_for("register_instance", "register", "Put an agent on the roll, and print its id",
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
  Command command =
      command_for("heartbeat", "heartbeat", "Say that an instance is alive, and how far it has got",
                  "  rollcall heartbeat odin-PS-8f4a2b --context-percent 42 --current-epic 003",
                  show_heartbeat);
  command.option("current_epic").alias = "--epic";
  return command;
}

Command define_close() {
  return command_for("close_instance", "close",
                     "Mark an instance as finished, or a lost one as not wanted back",
                     "  rollcall close odin-PS-8f4a2b --reason done",
                     [](const Json& reply) { say(text_at(reply, "instance_id") + " is closed"); });
}

}  // namespace rollcall
