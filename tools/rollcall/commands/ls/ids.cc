#include "tools/rollcall/commands/ls/ids.h"

#include "tools/rollcall/views/terminal.h"

namespace rollcall {

Result<int> print_ids(Invocation& invocation) {
  invocation.daemon.never_start();
  invocation.daemon.set_patience(std::chrono::seconds(1));
  invocation.args.erase("all");  // They are all there anyway.
  invocation.args.emplace("limit", 10'000);
  if (!resolve_times(invocation.args)) return 1;
  const Result<Json> reply = invocation.daemon.call_for_json("list_instances", invocation.args);
  if (!reply) return 1;
  for (const Json& instance : list_at(reply.value(), "instances"))
    say(text_at(instance, "instance_id"));
  return 0;
}

}  // namespace rollcall
