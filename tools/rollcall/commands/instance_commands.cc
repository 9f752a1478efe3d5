#include "core/base/text.h"
#include "tools/rollcall/cli/command.h"
#include "tools/rollcall/commands/watch.h"
#include "tools/rollcall/views/instances.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

// Only the id, so that id=$(rollcall register ...) works.
Result<int> register_instance(Invocation& invocation) {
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

void show_recorded(const Json& reply) {
  say(fmt::format("Recorded for {} as event {}", text_at(reply, "instance_id"),
                  dump(at(reply, "seq"))));
}

Command register_command() {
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

Command list_command() {
  Command command = command_for(
      "list_instances", "ls", "List instances",
      "  rollcall ls --active-only\n  rollcall ls --watch\n  rollcall ls --state waiting\n  "
      "rollcall ls --project odin --as-of 'yesterday 18:00'");
  command.with({"watch", "Keep the list on the screen, with those waiting for you first.",
                Option::Shape::kSwitch});
  command.run = [](Invocation& invocation) {
    if (invocation.take("watch") == true) return watch_instances(invocation);
    return call_and_show(invocation, "list_instances",
                         [](const Json& reply) { print_raw(instance_list(reply)); });
  };
  return command;
}

}  // namespace

std::vector<Command> instance_commands() {
  Command show = command_for("get_instance_details", "show", "Show one instance",
                             "  rollcall show odin-PS-8f4a2b\n  rollcall show 8f4");
  show.run = showing("get_instance_details",
                     [](const Json& reply) { print_raw(instance_sheet(at(reply, "instance"))); });

  Command heartbeat =
      command_for("heartbeat", "heartbeat", "Say that an instance is alive, and how far it has got",
                  "  rollcall heartbeat odin-PS-8f4a2b --context-percent 42 --current-epic 003");
  heartbeat.option("current_epic").alias = "--epic";
  heartbeat.run = showing("heartbeat", show_heartbeat);

  Command emit =
      command_for("emit_event", "emit", "Record an event",
                  "  rollcall emit odin-PS-8f4a2b --event-type test_failed --event-data "
                  "'{\"test\":\"login\"}'\n  rollcall emit odin-PS-8f4a2b epic_completed");
  emit.option("event_type").positional = "TYPE";
  emit.option("event_data").alias = "--data";
  emit.run = showing("emit_event", show_recorded);

  Command close = command_for("close_instance", "close", "Mark an instance as finished",
                              "  rollcall close odin-PS-8f4a2b --reason done");
  close.run = showing("close_instance",
                      [](const Json& reply) { say(text_at(reply, "instance_id") + " is closed"); });

  Command checkpoint =
      command_for("create_checkpoint", "checkpoint", "Write down where the work stands",
                  "  rollcall checkpoint odin-PS-8f4a2b --summary 'Schema done' --next-steps "
                  "'Migrate' --next-steps 'Test'");
  checkpoint.option("next_steps").alias = "--next-step";
  checkpoint.run = showing("create_checkpoint", show_recorded);

  Command brief =
      command_for("get_brief", "brief", "Show what a successor to an instance needs to know",
                  "  rollcall brief 8f4a2b");
  brief.run = showing("get_brief", [](const Json& reply) {
    say_lines(text_at(reply, "brief"));
    if (has(reply, "resume_command"))
      say_lines("\n## To resume\n    " + printable(text_at(reply, "resume_command")));
  });

  return {list_command(), show, brief, register_command(), heartbeat, emit, checkpoint, close};
}

}  // namespace rollcall
