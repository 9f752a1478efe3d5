#include "core/base/text.h"
#include "core/pricing/prices.h"
#include "net/api/operations/get_limits.h"
#include "projections/history/replies.h"
#include "tools/rollcall/commands/history/asking.h"
#include "tools/rollcall/views/events.h"
#include "tools/rollcall/views/limits.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

using history::PricedTokens;
using history::UsageReply;

struct UsageFormat {
  bool csv = false;
  bool limits = false;
};
BOOST_DESCRIBE_STRUCT(UsageFormat, (), (csv, limits))

struct UsageGrouping {
  std::string by;
  std::optional<std::string> split;
};
BOOST_DESCRIBE_STRUCT(UsageGrouping, (), (by, split))

std::array<int64_t, 5> counts_in(const PricedTokens& row) {
  return {row.input, row.cache_read, row.cache_write, row.output, row.total};
}

std::string with_commas(int64_t count) {
  std::string text = std::to_string(count);
  for (size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, ",");
  return text;
}

std::string cost_of_row(const PricedTokens& row) {
  if (row.cost_usd) return dollars(*row.cost_usd);
  return row.known_cost_usd ? "over " + dollars(*row.known_cost_usd) : "unknown";
}

// Empty if none is.
std::string unknown_tokens_note(const UsageReply& reply) {
  const uint64_t count = reply.total.uncounted;
  if (count == 0) return {};
  return fmt::format("The total leaves out {} whose tokens are unknown: no transcript has them.",
                     counted(count, "conversation"));
}

void show_usage_table(const UsageReply& reply, std::string by) {
  std::vector<PricedTokens> rows = reply.rows;
  rows.emplace_back(reply.total).key = "Total";
  // Numbers stand to the right, under headings that do too.
  Words headings = {"INPUT", "CACHE READ", "CACHE WRITE", "OUTPUT", "TOTAL", "COST"};
  std::vector<Words> numbers;
  for (const PricedTokens& row : rows) {
    Words& cells = numbers.emplace_back();
    for (const int64_t count : counts_in(row)) cells.push_back(with_commas(count));
    cells.push_back(cost_of_row(row));
    for (size_t i = 0; i < cells.size(); ++i)
      headings[i] = fmt::format("{:>{}}", headings[i], cells[i].size());
  }
  const bool by_instance = by == "instance" || by == "conversation";
  if (by_instance) by = "id";
  std::ranges::transform(by, by.begin(), [](unsigned char c) { return std::toupper(c); });
  Words all = {by, by_instance ? "TITLE" : "PROJECT"};
  all.insert(all.end(), headings.begin(), headings.end());
  Table table(all);
  for (size_t row = 0; row < rows.size(); ++row) {
    const Style style = row + 1 == rows.size() ? Style::kBold : Style::kPlain;
    std::vector<Cell> cells = {
        {rows[row].key.value_or("").empty() ? "(none)" : *rows[row].key, style},
        shorten(by_instance ? rows[row].title : rows[row].project, 50)};
    for (size_t i = 0; i < headings.size(); ++i)
      cells.emplace_back(fmt::format("{:>{}}", numbers[row][i], headings[i].size()), style);
    table.add(std::move(cells));
  }
  print_raw(table.render(terminal_width(), {1}) + '\n');
  say(reply.note, Style::kFaint);
  if (const Words& unpriced = reply.unpriced; !unpriced.empty()) {
    say(fmt::format("No price is known for {}. Give one under [prices.\"{}\"] in config.toml, and "
                    "run `rollcall restart`.",
                    join(unpriced, ", "), unpriced[0]),
        Style::kAttention);
  }
}

// A cost that is not known is left empty.
void show_usage_csv(const UsageReply& reply, bool split) {
  print_raw(fmt::format("key,{}input,cache_read,cache_write,output,total,cost_usd\r\n",
                        split ? "project," : ""));
  for (const PricedTokens& row : reply.rows) {
    Words cells = {csv_cell(row.key.value_or(""))};
    if (split) cells.push_back(csv_cell(row.project));
    for (const int64_t count : counts_in(row)) cells.push_back(std::to_string(count));
    cells.push_back(row.cost_usd ? fmt::format("{:.6f}", *row.cost_usd) : "");
    print_raw(join(cells, ",") + "\r\n");
  }
}

void show_limits(const LimitList& reply) {
  if (reply.limits.empty())
    say("No limit is known. Claude Code and Codex tell of them as they work, if they run on a "
        "plan.");
  print_raw(limits_table(reply.limits, wall_time(), terminal_width()));
}

Result<int> usage(Invocation& invocation) {
  const auto format = invocation.take<UsageFormat>();
  const bool csv = format.csv;
  if (format.limits) {
    if (csv || !without(invocation.args, {"host"}).empty())
      return bad_usage("--limits goes only with --host and --json");
    return call_and_show(invocation, "get_limits", showing<LimitList>(show_limits));
  }
  if (csv && invocation.json) return bad_usage("Choose --csv or --json, not both");
  const auto grouping = invocation.peek<UsageGrouping>();
  const std::string by = ascii_lower(trim(grouping.by));
  if (by == "conversation") invocation.set(UsageGrouping{"instance"});
  const auto show = [&](const UsageReply& reply) {
    const std::string unknown = unknown_tokens_note(reply);
    if (csv) {
      show_usage_csv(reply, grouping.split.has_value());
      if (!unknown.empty()) warn(unknown);
      return;
    }
    if (reply.rows.empty()) {
      say("No tokens are recorded. " + advice_if_empty(invocation));
    } else {
      show_usage_table(reply, by.empty() ? "day" : by);
    }
    if (!unknown.empty()) say(unknown, Style::kAttention);
  };
  return ask_and_show(invocation, "get_usage", showing<UsageReply>(show));
}

}  // namespace

Command define_usage() {
  Command command =
      command_for("get_usage", "usage", "Add up tokens, and what they cost",
                  "  rollcall usage --since today\n  rollcall usage --by project --since 30d\n"
                  "  rollcall usage --by conversation --csv > usage.csv\n  rollcall usage "
                  "--limits\n  rollcall usage billing --by model");
  std::ranges::replace(command.option("by").choices, std::string("instance"),
                       std::string("conversation"));
  command.with({"csv", "Print CSV for a spreadsheet.", Option::Shape::kSwitch})
      .with({"limits", "Show how much of each plan is used, and when it resets.",
             Option::Shape::kSwitch})
      .run = usage;
  return command;
}

}  // namespace rollcall
