#include "core/base/text.h"
#include "tools/rollcall/cli/command.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

void show_hosts(const Json& reply) {
  Table table({"HOST", "STATUS", "EVENTS", "VERIFIED", "LAG", "SEEN", "REFUSED", "PROBLEM"});
  for (const Json& host : list_at(reply, "hosts")) {
    const auto count = [&](std::string_view key) {
      return has(host, key) ? dump(at(host, key)) : "";
    };
    const std::optional<Timestamp> seen = read_time(text_at(host, "last_seen"));
    const std::string& status = text_at(host, "status");
    table.add(
        {text_at(host, "host") + (flag_at(host, "self") ? " (this one)" : ""),
         {status, status == "silent" || status == "not_shipping" ? Style::kBad : Style::kGood},
         count("size"),
         count("verified_size"),
         count("lag"),
         seen ? format_age(wall_time() - *seen) + " ago" : "never",
         at(host, "refused_batches") == 0 ? "" : count("refused_batches"),
         {text_at(host, "problem"), Style::kBad}});
  }
  print_raw(table.render());
  for (const Json& host : list_at(reply, "hosts")) {
    if (has(host, "problem_detail"))
      say(fmt::format("{}: {}.", text_at(host, "host"), text_at(host, "problem_detail")));
    if (flag_at(host, "erasing"))
      say(fmt::format("{}: erased words may still be in {}.", text_at(host, "host"),
                      flag_at(host, "self") ? "its NATS stream, which is to be replaced"
                                            : "the files of its copy here"));
    if (has(host, "offered_key")) say("  offered_key: " + text_at(host, "offered_key"));
  }
}

Result<int> hosts(Invocation& invocation) {
  const Json accepted = invocation.take("accept");
  if (accepted.is_null()) return call_and_show(invocation, "hosts", show_hosts);
  invocation.args["host"] = accepted;
  return call_and_show(invocation, "accept_host", [](const Json& reply) {
    say(fmt::format("Now following {} under the key {}", text_at(reply, "host"),
                    text_at(reply, "key")));
  });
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
