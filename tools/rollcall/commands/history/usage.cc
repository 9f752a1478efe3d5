#include "core/base/text.h"
#include "core/pricing/prices.h"
#include "tools/rollcall/commands/history/asking.h"
#include "tools/rollcall/views/events.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

constexpr std::array kCounts = {"input", "cache_read", "cache_write", "output", "total"};

std::string with_commas(int64_t count) {
  std::string text = std::to_string(count);
  for (size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, ",");
  return text;
}

std::string cost_cell(const Json& row) {
  if (has(row, "cost_usd")) return dollars(at(row, "cost_usd"));
  return has(row, "known_cost_usd") ? "over " + dollars(at(row, "known_cost_usd")) : "unknown";
}

// Empty if none is.
std::string unknown_tokens_note(const Json& reply) {
  const int64_t count = integer_at(at(reply, "total"), "uncounted").value_or(0);
  if (count == 0) return {};
  return fmt::format("The total leaves out {} whose tokens are unknown: no transcript has them.",
                     counted(count, "conversation"));
}

void show_usage_table(const Json& reply, std::string by) {
  Json::array_t rows = list_at(reply, "rows");
  rows.emplace_back(at(reply, "total"))["key"] = "Total";
  // Numbers stand to the right, under headings that do too.
  Words headings = {"INPUT", "CACHE READ", "CACHE WRITE", "OUTPUT", "TOTAL", "COST"};
  std::vector<Words> numbers;
  for (const Json& row : rows) {
    Words& cells = numbers.emplace_back();
    for (const char* key : kCounts) cells.push_back(with_commas(integer_at(row, key).value_or(0)));
    cells.push_back(cost_cell(row));
    for (size_t i = 0; i < cells.size(); ++i)
      headings[i] = fmt::format("{:>{}}", headings[i], cells[i].size());
  }
  const bool by_instance = by == "instance";
  std::ranges::transform(by, by.begin(), [](unsigned char c) { return std::toupper(c); });
  Words all = {by, by_instance ? "TITLE" : "PROJECT"};
  all.insert(all.end(), headings.begin(), headings.end());
  Table table(all);
  for (size_t row = 0; row < rows.size(); ++row) {
    const Style style = row + 1 == rows.size() ? Style::kBold : Style::kPlain;
    std::vector<Cell> cells = {{text_at(rows[row], "key"), style},
                               shorten(text_at(rows[row], by_instance ? "title" : "project"), 50)};
    for (size_t i = 0; i < headings.size(); ++i)
      cells.emplace_back(fmt::format("{:>{}}", numbers[row][i], headings[i].size()), style);
    table.add(std::move(cells));
  }
  print_raw(table.render(terminal_width(), {1}) + '\n');
  say(text_at(reply, "note"), Style::kFaint);
  if (const Words unpriced = texts_at(reply, "unpriced"); !unpriced.empty()) {
    say(fmt::format("No price is known for {}. Give one under [prices.\"{}\"] in config.toml, and "
                    "run `rollcall restart`.",
                    join(unpriced, ", "), unpriced[0]),
        Style::kAttention);
  }
}

// A cost that is not known is left empty.
void show_usage_csv(const Json& reply, bool split) {
  print_raw(fmt::format("key,{}input,cache_read,cache_write,output,total,cost_usd\r\n",
                        split ? "project," : ""));
  for (const Json& row : list_at(reply, "rows")) {
    Words cells = {csv_cell(text_at(row, "key"))};
    if (split) cells.push_back(csv_cell(text_at(row, "project")));
    for (const char* key : kCounts) cells.push_back(dump(at(row, key)));
    cells.push_back(has(row, "cost_usd") ? fmt::format("{:.6f}", at(row, "cost_usd").get<double>())
                                         : "");
    print_raw(join(cells, ",") + "\r\n");
  }
}

Result<int> usage(Invocation& invocation) {
  const bool csv = invocation.take("csv") == true;
  if (csv && invocation.json) return bad_usage("Choose --csv or --json, not both");
  const std::string by = ascii_lower(trim(text_at(invocation.args, "by")));
  return ask_and_show(invocation, "get_usage", [&](const Json& reply) {
    const std::string unknown = unknown_tokens_note(reply);
    if (csv) {
      show_usage_csv(reply, has(invocation.args, "split"));
      if (!unknown.empty()) warn(unknown);
      return;
    }
    if (list_at(reply, "rows").empty()) {
      say("No tokens are recorded. " + advice_if_empty(invocation.args));
    } else {
      show_usage_table(reply, by.empty() ? "day" : by);
    }
    if (!unknown.empty()) say(unknown, Style::kAttention);
  });
}

}  // namespace

Command define_usage() {
  Command command =
      command_for("get_usage", "usage", "Add up tokens, and what they cost",
                  "  rollcall usage --since today\n  rollcall usage --by project --since 30d\n"
                  "  rollcall usage --by instance --csv > usage.csv");
  command.with({"csv", "Print CSV for a spreadsheet.", Option::Shape::kSwitch}).run = usage;
  return command;
}

}  // namespace rollcall
