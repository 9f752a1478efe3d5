#include "net/api/replies/swarm.h"

#include <algorithm>

#include "tools/rollcall/cli/command.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

struct SwarmOptions {
  std::optional<std::string> identity;
};
BOOST_DESCRIBE_STRUCT(SwarmOptions, (), (identity))

void show_swarm(const api::SwarmReply& reply) {
  say(reply.enabled ? fmt::format("The swarm lane is on, with {} targets.", reply.source)
                    : fmt::format("The swarm lane is off. {}.", reply.reason));
  Table table({"#", "IDENTITY", "STATUS", "ID", "NUDGES", "RECOVERIES", "DUE", "ERROR"});
  size_t position = 0;
  for (const api::SwarmTargetReply& target : reply.targets) {
    table.add({std::to_string(++position),
               target.identity,
               target.status,
               target.instance_id.text(),
               std::to_string(target.nudges.value_or(0)),
               std::to_string(target.recoveries.value_or(0)),
               target.action,
               {target.error, Style::kBad}});
  }
  if (position > 0) print_raw(table.render());
}

Result<int> swarm(Invocation& invocation) {
  const std::string body = TRY(invocation.daemon.call("swarm", invocation.args));
  const auto reply = decode<api::SwarmReply>(body);
  if (invocation.json) {
    print_json(body);
  } else {
    show_swarm(reply);
  }
  const auto is_refused = [](const api::SwarmTargetReply& target) { return !target.error.empty(); };
  if (!invocation.peek<SwarmOptions>().identity) return 0;
  return std::ranges::any_of(reply.targets, is_refused) ? 1 : 0;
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
