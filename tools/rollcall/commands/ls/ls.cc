#include "core/base/text.h"
#include "core/home/config.h"
#include "projections/registry/list_reply.h"
#include "tools/rollcall/commands/ls/asking.h"
#include "tools/rollcall/commands/ls/ids.h"
#include "tools/rollcall/commands/ls/watch.h"
#include "tools/rollcall/views/roll.h"

namespace rollcall {
namespace {

constexpr int kMostIds = 10'000;
constexpr size_t kClosedShown = 10;

struct LsOptions {
  bool all = false;
  bool watch = false;
  bool count = false;
  bool ids = false;
};
BOOST_DESCRIBE_STRUCT(LsOptions, (), (all, watch, count, ids))

// Those arguments of list_instances that ls looks at or sets, as they were typed.
struct LsQuery {
  std::optional<std::string> status;
  std::optional<std::string> as_of;
  std::optional<std::string> limit;
  std::optional<std::string> cursor;
  std::optional<std::string> closed_limit;
};
BOOST_DESCRIBE_STRUCT(LsQuery, (), (status, as_of, limit, cursor, closed_limit))

struct StateFilter {
  std::optional<std::string> state;
  std::optional<std::string> shown_as;
  std::optional<std::string> need;
};
BOOST_DESCRIBE_STRUCT(StateFilter, (), (state, shown_as, need))

Words state_words() {
  return {"waiting", "failed", "cut_off", "done",  "lost",  "gone",
          "working", "idle",   "active",  "stale", "closed"};
}

// --state takes any word of the table, and the daemon has an argument for each kind of those.
Status route_state_filter(Invocation& invocation) {
  const std::optional<std::string> typed = invocation.peek<StateFilter>().state;
  std::string word = ascii_lower(trim(typed.value_or("")));
  if (word.empty() || word == "unknown" || enum_named<InstanceState>(word)) return ok();
  std::ranges::replace_if(word, [](char c) { return c == ' ' || c == '-'; }, '_');
  StateFilter filter;
  if (enum_named<ShownAs>(word)) {
    filter.shown_as = word;
  } else if (enum_named<Need>(word).value_or(Need::kNone) != Need::kNone) {
    filter.need = word;
  } else {
    return invalid("--state must be one of: {}", join(state_words(), ", ")).with("field", "state");
  }
  invocation.take<StateFilter>();
  invocation.set(filter);
  return ok();
}

// For a status bar, which runs it every few seconds and must never wait.
Result<int> print_counts(Invocation& invocation) {
  invocation.daemon.never_start();
  invocation.daemon.set_patience(std::chrono::seconds(1));
  const Result<std::string> reply = list_with_few_closed(invocation.daemon, invocation.args, 0);
  if (!reply && reply.error().code == Code::kInvalidArgument) return reply.error();
  std::vector<InstanceReply> instances;
  if (reply) instances = decode<InstanceList>(reply.value()).instances;
  keep_open_and_lost(instances);
  Json counts = Json::object();
  for (const InstanceReply& one : instances) {
    const std::string word(name_of(shown_as(one)));
    counts[word] = counts.value(word, 0) + 1;
  }
  if (reply) counts["needs_you"] = queue_of(instances).size();
  if (invocation.json) {
    print_json(dump(counts));
  } else {
    say(instance_counts(instances));
  }
  return 0;
}

// So that a first look after an import shows something.
bool print_latest_imported(const InstanceList& reply) {
  std::vector<InstanceReply> closed = reply.instances;
  if (!reply.omitted_imported && std::ranges::none_of(closed, &InstanceReply::imported))
    return false;
  std::erase_if(closed, is_subagent);
  const size_t total = closed.size() + static_cast<size_t>(reply.omitted_count);
  arrange(closed);
  closed.resize(std::min(closed.size(), kClosedShown));
  print_raw(instance_table(closed, terminal_width()) + '\n');
  say(total > closed.size()
          ? fmt::format("None open. These are the latest of {}; --all shows the rest.", total)
          : "None open.");
  say("`rollcall search WORDS` finds one, and `rollcall resume ID` reopens it.", Style::kFaint);
  return true;
}

// Takes them out, if there are many, and gives the line that stands for them.
std::string fold_one_shots(std::vector<InstanceReply>& instances) {
  constexpr int64_t kMostRows = 3;
  std::vector<InstanceReply> runs;
  std::ranges::copy_if(instances, std::back_inserter(runs),
                       [](const InstanceReply& one) { return one.one_shot && !is_subagent(one); });
  if (std::ssize(runs) <= kMostRows) return {};
  std::erase_if(instances, std::mem_fn(&InstanceReply::one_shot));
  return fmt::format("{} ({}); --one-shots only shows them.", counted(runs.size(), "one-shot run"),
                     instance_counts(runs));
}

// Sub-agents are no conversations of their own.
int64_t conversations(const std::vector<InstanceReply>& some) {
  return std::ranges::count_if(some, std::not_fn(is_subagent));
}

void print_roll(Invocation& invocation, const InstanceList& reply, bool all) {
  std::vector<InstanceReply> instances = reply.instances;
  const size_t listed = instances.size();
  if (!all) keep_open_and_lost(instances);
  if (instances.empty() && print_latest_imported(reply)) return;
  if (listed == 0 && reply.omitted_count == 0) return say_lines(advice_for_empty_list(invocation));
  const int64_t open = conversations(instances);
  const bool folds = !all && without(invocation.args, {"limit", "host"}).empty();
  const std::string one_shots = folds ? fold_one_shots(instances) : "";
  arrange(instances);
  if (!instances.empty()) print_raw(instance_table(instances, terminal_width()) + '\n');
  std::string summary = instance_counts(instances);
  if (instances.empty()) summary = one_shots.empty() ? "None open" : "No others open";
  if (!one_shots.empty()) say(one_shots);
  const int64_t hidden = conversations(reply.instances) + reply.omitted_count - open;
  if (hidden > 0) summary += fmt::format("; {} closed, which --all shows", hidden);
  say(summary + '.');
  print_raw(limits_under_list(invocation));
  if (!queue_of(instances).empty())
    say("`rollcall jump` goes to the next that needs you.", Style::kFaint);
  const auto has_lost = [&](bool sandboxed) {
    return std::ranges::any_of(instances, [&](const InstanceReply& one) {
      return is_wanted_back(one) && one.sandboxed == sandboxed;
    });
  };
  if (has_lost(false)) say("`rollcall resume --all --tmux` brings the lost back.", Style::kFaint);
  if (has_lost(true))
    say("`rollcall resume --all` says how to bring back those that ran in a sandbox.",
        Style::kFaint);
  if (!reply.next_cursor.empty()) {
    say(fmt::format("Showing {} of {}. For more, raise --limit or add --cursor {}", listed,
                    reply.total_count, reply.next_cursor));
  }
}

Result<int> list(Invocation& invocation) {
  const auto options = invocation.take<LsOptions>();
  TRY(route_state_filter(invocation));
  const auto typed = invocation.peek<LsQuery>();
  const bool wants_closed = invocation.peek<StateFilter>().shown_as == name_of(ShownAs::kClosed);
  const bool all = options.all || wants_closed || typed.status || typed.limit || typed.cursor ||
                   typed.closed_limit;
  const bool prints_body = invocation.json && !options.watch && !options.count && !options.ids;
  if (!typed.limit && !prints_body)
    invocation.set(LsQuery{.limit = std::to_string(options.ids ? kMostIds : kWholeRoll)});
  if (options.ids) return print_ids(invocation);
  if (options.count) return print_counts(invocation);
  if (const Result<Config> config = Config::load(invocation.home); !config)
    warn(config.error().message +
         ". Until that is mended, hooks record no prompts, replies or commands.");
  if (options.watch && (typed.as_of || typed.cursor))
    return bad_usage("--watch shows the present from the top, so it takes no --as-of or --cursor");
  if (options.watch) return watch_roll(invocation, all);
  if (!all && !invocation.json) {
    TRY(resolve_times(invocation.args));
    print_roll(invocation,
               decode<InstanceList>(
                   TRY(list_with_few_closed(invocation.daemon, invocation.args, kClosedShown))),
               all);
    return 0;
  }
  return call_and_show(invocation, "list_instances",
                       showing<InstanceList>(
                           [&](const InstanceList& reply) { print_roll(invocation, reply, all); }));
}

}  // namespace

Command define_ls() {
  Command command =
      command_for("list_instances", "ls", "List conversations, with those that need you first",
                  "  rollcall ls\n  rollcall ls --needs-you\n  rollcall ls --watch\n  rollcall ls "
                  "--count\n  rollcall ls "
                  "--all --project odin --as-of 'yesterday 18:00'");
  std::erase_if(command.options,
                [](const Option& one) { return one.key == "shown_as" || one.key == "need"; });
  command.option("state").choices = state_words();
  command.option("state").description = "Only those that are: " + join(state_words(), ", ") + ".";
  command.with({"all", "Show the closed too.", Option::Shape::kSwitch})
      .with({"watch", "Keep the list on the screen, and pick one to go to or resume.",
             Option::Shape::kSwitch})
      .with({"count", "Print one line for a status bar. It starts no daemon.",
             Option::Shape::kSwitch})
      .with({"ids", "Print only the ids, for a shell to complete. It starts no daemon.",
             Option::Shape::kSwitch})
      .run = list;
  return command;
}

}  // namespace rollcall
