#include "net/api/replies/hosts.h"

#include "core/base/text.h"
#include "net/api/operations/hosts.h"
#include "tools/rollcall/cli/command.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

struct HostsOptions {
  std::optional<std::string> accept;
};
BOOST_DESCRIBE_STRUCT(HostsOptions, (), (accept))

void show_hosts(const api::HostsReply& reply) {
  Table table({"HOST", "STATUS", "EVENTS", "VERIFIED", "LAG", "SEEN", "REFUSED", "PROBLEM"});
  for (const api::HostReply& host : reply.hosts) {
    const bool is_failing = host.status == "silent" || host.status == "not_shipping";
    const uint64_t refused = host.refused_batches.value_or(0);
    table.add({host.host + (host.self ? " (this one)" : ""),
               {host.status, is_failing ? Style::kBad : Style::kGood},
               std::to_string(host.size),
               std::to_string(host.verified_size),
               host.lag ? std::to_string(*host.lag) : "",
               host.last_seen ? format_age(wall_time() - *host.last_seen) + " ago" : "never",
               refused == 0 ? "" : std::to_string(refused),
               {host.problem, Style::kBad}});
  }
  print_raw(table.render());
  for (const api::HostReply& host : reply.hosts) {
    if (!host.problem_detail.empty()) say(fmt::format("{}: {}.", host.host, host.problem_detail));
    if (host.erasing)
      say(fmt::format(
          "{}: erased words may still be in {}.", host.host,
          host.self ? "its NATS stream, which is to be replaced" : "the files of its copy here"));
    if (!host.offered_key.empty()) say("  offered_key: " + host.offered_key);
  }
}

void show_accepted(const api::AcceptedHost& reply) {
  say(fmt::format("Now following {} under the key {}", reply.host, reply.key));
}

Result<int> hosts(Invocation& invocation) {
  const auto options = invocation.take<HostsOptions>();
  if (!options.accept)
    return call_and_show(invocation, "hosts", showing<api::HostsReply>(show_hosts));
  invocation.args = api::accept_host().encode({*options.accept});
  return call_and_show(invocation, "accept_host", showing<api::AcceptedHost>(show_accepted));
}

}  // namespace

Command define_hosts() {
  return {"hosts",
          "Show the fleet's hosts, with their lag and last contact",
          "  rollcall hosts\n  rollcall hosts --accept build-7",
          {{"accept", "Trust the new key that this host offers, as it does after a restore."}},
          hosts};
}

}  // namespace rollcall
