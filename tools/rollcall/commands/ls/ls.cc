#include "core/base/text.h"
#include "core/home/config.h"
#include "tools/rollcall/commands/ls/ids.h"
#include "tools/rollcall/commands/ls/watch.h"
#include "tools/rollcall/views/roll.h"

namespace rollcall {
namespace {

// A daemon of an earlier release gives the closed too.
Result<Json> list_without_closed(Invocation& invocation) {
  Json query = invocation.args;
  query["hide_closed"] = true;
  Result<Json> reply = invocation.daemon.call_for_json("list_instances", query);
  if (reply || text_at(reply.error().details, "field") != "hide_closed") return reply;
  return invocation.daemon.call_for_json("list_instances", invocation.args);
}

// For a status bar, which runs it every few seconds and must never wait.
Result<int> print_counts(Invocation& invocation) {
  invocation.daemon.never_start();
  invocation.daemon.set_patience(std::chrono::seconds(1));
  const Result<Json> reply = list_without_closed(invocation);
  if (!reply && reply.error().code == Code::kInvalidArgument) return reply.error();
  Json::array_t instances = reply ? list_at(reply.value(), "instances") : Json::array_t();
  keep_open_and_lost(instances);
  Json counts = Json::object();
  for (const Json& one : instances) {
    const std::string word(name_of(shown_as(one)));
    counts[word] = counts.value(word, 0) + 1;
  }
  invocation.json ? print_json(dump(counts)) : say(instance_counts(instances));
  return 0;
}

// So that a first look after an import shows something.
bool print_latest_imported(Json::array_t closed) {
  constexpr size_t kShown = 10;
  if (std::ranges::none_of(closed, [](const Json& one) { return flag_at(one, "imported"); }))
    return false;
  std::erase_if(closed, [](const Json& one) { return has(one, "agent_id"); });
  const size_t total = closed.size();
  arrange(closed);
  closed.resize(std::min(closed.size(), kShown));
  print_raw(instance_table(closed, terminal_width()) + '\n');
  say(total > kShown
          ? fmt::format("None open. These are the latest of {}; --all shows the rest.", total)
          : "None open.");
  say("`rollcall search WORDS` finds one, and `rollcall resume ID` reopens it.", Style::kFaint);
  return true;
}

void print_roll(const Json& reply, bool all) {
  Json::array_t instances = list_at(reply, "instances");
  const size_t listed = instances.size();
  if (!all) keep_open_and_lost(instances);
  if (instances.empty() && print_latest_imported(list_at(reply, "instances"))) return;
  arrange(instances);
  if (!instances.empty()) print_raw(instance_table(instances, terminal_width()) + '\n');
  std::string summary =
      instances.empty() ? (listed > 0 ? "None open" : "No instances") : instance_counts(instances);
  if (listed > instances.size()) {
    // Sub-agents are no conversations of their own.
    const auto conversations = [](const Json::array_t& some) {
      return std::ranges::count_if(some, [](const Json& one) { return !has(one, "agent_id"); });
    };
    if (const auto hidden = conversations(list_at(reply, "instances")) - conversations(instances);
        hidden > 0)
      summary += fmt::format("; {} closed, which --all shows", hidden);
  }
  say(summary + '.');
  const auto any = [&](ShownAs shown) {
    return std::ranges::count(instances, shown, shown_as) > 0;
  };
  if (any(ShownAs::kWaiting))
    say("`rollcall jump` goes to the one that has waited longest.", Style::kFaint);
  if (any(ShownAs::kLost))
    say("`rollcall resume --all --tmux` brings the lost back.", Style::kFaint);
  if (has(reply, "next_cursor")) {
    say(fmt::format("Showing {} of {}. For more, raise --limit or add --cursor {}", listed,
                    dump(at(reply, "total_count")), text_at(reply, "next_cursor")));
  }
}

Result<int> list(Invocation& invocation) {
  if (invocation.take("ids") == true) return print_ids(invocation);
  Json& args = invocation.args;
  const bool watch = invocation.take("watch") == true;
  const bool count = invocation.take("count") == true;
  const bool all = invocation.take("all") == true || has(args, "status") || has(args, "limit") ||
                   has(args, "cursor");
  if (watch || count || !invocation.json) args.emplace("limit", kWholeRoll);
  if (count) return print_counts(invocation);
  if (const Result<Config> config = Config::load(invocation.home); !config)
    warn(config.error().message +
         ". Until that is mended, hooks record no prompts, replies or commands.");
  if (watch) return watch_roll(invocation, all);
  return call_and_show(invocation, "list_instances",
                       [&](const Json& reply) { print_roll(reply, all); });
}

}  // namespace

Command define_ls() {
  Command command =
      command_for("list_instances", "ls", "List agents, with those that wait for you first",
                  "  rollcall ls\n  rollcall ls --watch\n  rollcall ls --count\n  rollcall ls "
                  "--all --project odin --as-of 'yesterday 18:00'");
  command.with({"all", "Show the closed too.", Option::Shape::kSwitch})
      .with({"watch", "Keep the list on the screen, and pick an agent to go to or resume.",
             Option::Shape::kSwitch})
      .with({"count", "Print one line for a status bar. It starts no daemon.",
             Option::Shape::kSwitch})
      .with({"ids", "Print only the ids, for a shell to complete. It starts no daemon.",
             Option::Shape::kSwitch})
      .run = list;
  return command;
}

}  // namespace rollcall
