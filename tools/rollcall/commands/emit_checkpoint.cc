#include "net/api/replies/write.h"
#include "tools/rollcall/agent/base_report.h"
#include "tools/rollcall/cli/command.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

void show_recorded(const api::WriteReply& reply) {
  say(fmt::format("Recorded for {} as event {}", reply.instance_id.text(), reply.seq.value));
}

Result<int> record(std::string_view operation, Invocation& invocation) {
  if (is_excluded_here(exclusion_in(invocation.home), current_folder())) return excluded();
  return call_and_show(invocation, operation, showing<api::WriteReply>(show_recorded));
}

}  // namespace

Command define_emit() {
  Command command =
      command_for("emit_event", "emit", "Record an event",
                  "  rollcall emit odin-PS-8f4a2b --event-type test_failed --event-data "
                  "'{\"test\":\"login\"}'\n  rollcall emit odin-PS-8f4a2b epic_completed");
  command.run = std::bind_front(record, "emit_event");
  command.option("event_type").positional = "TYPE";
  command.option("event_data").alias = "--data";
  return command;
}

Command define_checkpoint() {
  Command command =
      command_for("create_checkpoint", "checkpoint", "Write down where the work stands",
                  "  rollcall checkpoint odin-PS-8f4a2b --summary 'Schema done' --next-steps "
                  "'Migrate' --next-steps 'Test'");
  command.run = std::bind_front(record, "create_checkpoint");
  command.option("next_steps").alias = "--next-step";
  return command;
}

}  // namespace rollcall
