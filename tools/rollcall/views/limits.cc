#include "tools/rollcall/views/limits.h"

#include <algorithm>

#include "core/base/text.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

// With no more than it takes to tell it from the others.
std::string account_name(const PlanLimit& limit, const std::vector<PlanLimit>& all) {
  const auto differs_in = [&](std::string PlanLimit::* part) {
    return std::ranges::any_of(all, [&](const PlanLimit& other) {
      return other.harness == limit.harness && other.*part != limit.*part;
    });
  };
  std::string name = limit.harness;
  if (differs_in(&PlanLimit::account)) name += " " + limit.account;
  if (differs_in(&PlanLimit::host)) name += " on " + limit.host;
  return name;
}

}  // namespace

std::string limits_table(const std::vector<PlanLimit>& limits, Timestamp now, size_t width) {
  constexpr size_t kWindowsInALine = 2;
  std::vector<std::vector<Cell>> rows;
  for (const PlanLimit& limit : limits) {
    const std::string name = account_name(limit, limits);
    const bool has_room = width == 0 || name == limit.harness;
    if (rows.empty() || rows.back()[0].text != name || !has_room ||
        rows.back().size() > kWindowsInALine)
      rows.push_back({{name, Style::kFaint}});
    const bool is_near = limit.used_percent >= PlanLimit::kNearPercent;
    rows.back().emplace_back(limit_in_words(limit, now),
                             is_near ? Style::kAttention : Style::kFaint);
  }
  Table table;
  for (std::vector<Cell>& row : rows) {
    row.resize(1 + kWindowsInALine, "");
    table.add(std::move(row));
  }
  return table.render(width, {0, 2});
}

}  // namespace rollcall
