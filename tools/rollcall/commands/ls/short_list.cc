#include "tools/rollcall/commands/ls/short_list.h"

namespace rollcall {

Result<std::string> list_with_few_closed(Invocation& invocation, int64_t closed_limit) {
  Json query = invocation.args;
  query.emplace("closed_limit", closed_limit);
  Result<std::string> reply = invocation.daemon.call("list_instances", query);
  if (reply || text_at(reply.error().details, "field") != "closed_limit") return reply;
  return invocation.daemon.call("list_instances", invocation.args);
}

}  // namespace rollcall
