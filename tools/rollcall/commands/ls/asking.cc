#include "tools/rollcall/commands/ls/asking.h"

#include "net/api/operations/get_limits.h"
#include "tools/rollcall/views/limits.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

struct ListScope {
  std::string host;
  std::optional<std::string> as_of;
  bool needs_you = false;
};
BOOST_DESCRIBE_STRUCT(ListScope, (), (host, as_of, needs_you))

}  // namespace

Result<std::string> list_with_few_closed(DaemonLink& daemon, const Json& args,
                                         int64_t closed_limit) {
  Json query = args;
  query.emplace("closed_limit", closed_limit);
  Result<std::string> reply = daemon.call("list_instances", query);
  if (reply || text_at(reply.error().details, "field") != "closed_limit") return reply;
  return daemon.call("list_instances", args);
}

std::string limits_under_list(Invocation& invocation) {
  const auto scope = invocation.peek<ListScope>();
  if (scope.as_of) return {};
  // A daemon of an earlier release knows of none.
  const Result<LimitList> reply = invocation.daemon.ask<LimitList>(api::get_limits(), {scope.host});
  return reply ? limits_table(reply.value().limits, wall_time(), terminal_width()) : "";
}

std::string advice_for_empty_list(const Invocation& invocation) {
  if (invocation.peek<ListScope>().needs_you) return "Nothing needs you.";
  if (!without(invocation.args, {"limit", "host"}).empty()) return "None match.";
  return "Nothing is on the roll yet. Run `rollcall setup`, and then start an agent.\n"
         "`rollcall import` reads in your old conversations.";
}

}  // namespace rollcall
