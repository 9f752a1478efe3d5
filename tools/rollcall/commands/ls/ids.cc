#include "tools/rollcall/commands/ls/ids.h"

#include "projections/registry/list_reply.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {

Result<int> print_ids(Invocation& invocation) {
  invocation.daemon.never_start();
  invocation.daemon.set_patience(std::chrono::seconds(1));
  if (!resolve_times(invocation.args)) return 1;
  const Result<InstanceList> reply =
      invocation.daemon.ask<InstanceList>("list_instances", invocation.args);
  if (!reply) return 1;
  for (const InstanceReply& instance : reply.value().instances) say(instance.instance_id.text());
  return 0;
}

}  // namespace rollcall
