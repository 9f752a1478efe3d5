#include <algorithm>

#include "tools/rollcall/cli/command.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

void show_swarm(const Json& reply) {
  say(flag_at(reply, "enabled")
          ? fmt::format("The swarm lane is on, with {} targets.", text_at(reply, "source"))
          : fmt::format("The swarm lane is off. {}.", text_at(reply, "reason")));
  Table table({"#", "IDENTITY", "STATUS", "INSTANCE", "NUDGES", "RECOVERIES", "DUE", "ERROR"});
  size_t position = 0;
  for (const Json& target : list_at(reply, "targets")) {
    const auto count = [&](std::string_view key) {
      return std::to_string(integer_at(target, key).value_or(0));
    };
    table.add({std::to_string(++position),
               text_at(target, "identity"),
               text_at(target, "status"),
               text_at(target, "instance_id"),
               count("nudges"),
               count("recoveries"),
               text_at(target, "action"),
               {text_at(target, "error"), Style::kBad}});
  }
  if (position > 0) print_raw(table.render());
}

Result<int> swarm(Invocation& invocation) {
  const Json reply = TRY(invocation.daemon.call_for_json("swarm", invocation.args));
  invocation.json ? print_json(dump(reply)) : show_swarm(reply);
  const auto is_refused = [](const Json& target) { return has(target, "error"); };
  if (!has(invocation.args, "identity")) return 0;
  return std::ranges::any_of(list_at(reply, "targets"), is_refused) ? 1 : 0;
}

}  // namespace

Command define_swarm() {
  Command command =
      command_for("swarm", "swarm", "Show whom the swarm lane watches, and what it finds",
                  "  rollcall swarm\n  rollcall swarm --identity @reviewer");
  command.run = swarm;
  return command;
}

}  // namespace rollcall
