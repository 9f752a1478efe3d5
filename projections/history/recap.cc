#include "projections/history/recap.h"

#include "core/base/markdown_text.h"
#include "core/base/text.h"
#include "projections/history/passage.h"

namespace rollcall::history {
namespace {

constexpr size_t kItemsTold = 500;
constexpr size_t kCommitsTold = 20;
constexpr size_t kTitleChars = 100;

// A reply's opening, without the marks that would be clutter on one line.
std::string opening_of(std::string_view reply) {
  std::vector<std::string> lines;
  for (std::string& line : split(reply.substr(0, reply.find("```")), '\n')) {
    if (line.starts_with('#') || line.starts_with('|')) continue;
    std::erase(line, '`');
    for (size_t at = 0; (at = line.find("**", at)) != std::string::npos;) line.erase(at, 2);
    lines.push_back(line.starts_with("- ") || line.starts_with("* ") ? line.substr(2) : line);
  }
  std::string text = one_line(join(lines, " "), limits::kLineChars);
  const size_t stop = text.rfind(". ");
  if (text.ends_with("…") && stop != std::string::npos && stop > 40) text.resize(stop + 1);
  return text;
}

std::string outcome_of(const Event& event) {
  if (event.is<events::Prompt>()) return "Not finished.";
  const std::string said = opening_of(passage_of(event).text);
  const auto* ended = event.as<events::TurnEnded>();
  if (ended && ended->outcome == "failed") return std::string(trim("Stopped by an error. " + said));
  if (ended && ended->outcome == "interrupted") return std::string(trim("Interrupted. " + said));
  return said.empty() && ended && ended->outcome == "completed" ? "Finished." : said;
}

Recap::Item item_for(const IndexReader& index_reader, const Subject& subject,
                     const Window& window) {
  Recap::Item item{{subject.id, subject.title(), subject.project}};
  item.one_shot = subject.one_shot;
  std::optional<Seq> last;
  for (sql::Rows rows = index_reader.database.query(
           "SELECT seq, kind FROM moments WHERE conversation = ? AND time >= ? AND time < ?"
           " ORDER BY time, seq",
           subject.number, window.since, window.until);
       rows.next();) {
    if (rows.number(1) != static_cast<int64_t>(Moment::kCommit)) {
      last = rows.seq(0);
      continue;
    }
    const Stored stored = index_reader.at(rows.seq(0));
    const auto& commit = *stored.event.as<events::Committed>();
    if (std::ranges::count(item.commits, commit.commit, &RecapCommit::commit) == 0)
      item.commits.push_back({commit.commit, commit.subject});
  }
  if (last) item.outcome = outcome_of(index_reader.at(*last).event);
  return item;
}

// Empty if nothing was counted.
std::string cost_in_words(const PricedTokens& spent) {
  if (spent.total == 0) return {};
  if (spent.cost_usd) return dollars(*spent.cost_usd);
  return spent.known_cost_usd ? "over " + dollars(*spent.known_cost_usd) : "cost unknown";
}

std::string in_brackets(const std::string& text) { return text.empty() ? "" : " (" + text + ")"; }

std::string markdown_of(const RecapConversation& item) {
  const std::string title =
      item.title.empty() ? item.instance_id.text() : shorten(item.title, kTitleChars);
  std::string text = fmt::format(
      "- **{}**{}{}{}\n", escaped_for_markdown(trim(title)), in_brackets(cost_in_words(item.usage)),
      item.outcome.empty() ? "" : ": ", escaped_for_markdown(item.outcome));
  for (const auto& [commit, subject] :
       std::span(item.commits).first(std::min(item.commits.size(), kCommitsTold)))
    text += fmt::format("  - {} {}\n", escaped_for_markdown(commit.substr(0, 7)),
                        escaped_for_markdown(subject));
  if (item.commits.size() > kCommitsTold)
    text += fmt::format("  - and {} more\n", item.commits.size() - kCommitsTold);
  return text;
}

std::string one_line_for(std::span<const Recap::Item> runs, const OwnPrices& prices) {
  constexpr size_t kTitlesTold = 3;
  constexpr size_t kShortTitleChars = 40;
  Spending spending;
  std::vector<std::string> titles;
  size_t commits = 0;
  for (const Recap::Item& run : runs) {
    spending.add(run.spending);
    commits += run.commits.size();
    std::string title = escaped_for_markdown(shorten(run.title, kShortTitleChars));
    if (title.empty() || titles.size() > kTitlesTold || std::ranges::count(titles, title) > 0)
      continue;
    titles.push_back(titles.size() < kTitlesTold ? std::move(title) : "…");
  }
  std::set<std::string> unpriced;
  return fmt::format("- **{}**{}{}{}{}\n", counted(runs.size(), "one-shot run"),
                     in_brackets(cost_in_words(spending.priced(prices, unpriced))),
                     commits == 0 ? "" : ", with " + counted(commits, "commit"),
                     titles.empty() ? "" : ": ", join(titles, "; "));
}

}  // namespace

Recap recap(const IndexReader& index_reader, const Window& window, const std::string& project,
            OneShots one_shots) {
  UsageRows spent =
      add_up(index_reader, {.by = Grouping::kInstance, .project = project, .window = window});
  Recap found;
  std::array<size_t, 2> told{};  // Of those that people attended, and of one-shot runs.
  for (sql::Rows rows = index_reader.database.query(
           "SELECT conversation, max(time) FROM ("
           "  SELECT conversation, time FROM moments WHERE time >= ?1 AND time < ?2 UNION ALL"
           "  SELECT conversation, time FROM usage WHERE time >= ?1 AND time < ?2 UNION ALL"
           "  SELECT number, worked_at FROM instances WHERE worked_at >= ?1 AND worked_at < ?2)"
           " GROUP BY 1 ORDER BY 2 DESC, 1",
           window.since, window.until);
       rows.next();) {
    const Subject subject = index_reader.subject(rows.number(0));
    if (!project.empty() && fold_case(subject.project) != project) continue;
    if (!is_let_through(subject, one_shots)) continue;
    size_t& alike = told[subject.one_shot ? 1 : 0];
    found.truncated |= alike == kItemsTold;
    if (alike == kItemsTold) continue;
    ++alike;
    Recap::Item& item = found.items.emplace_back(item_for(index_reader, subject, window));
    item.time = rows.time(1);
    item.spending = spent[{subject.id.text(), {}}].spending;
  }
  return found;
}

RecapReply recap_reply(const std::vector<Recap>& recaps, const std::string& heading, bool folds,
                       const OwnPrices& prices) {
  using Item = Recap::Item;
  std::vector<Item> items;
  for (const Recap& one : recaps) items.insert(items.end(), one.items.begin(), one.items.end());
  const bool truncated = std::ranges::any_of(recaps, &Recap::truncated);
  std::ranges::sort(items, {}, [](const Item& item) {
    return std::tuple(fold_case(item.project), item.one_shot, item.time, item.instance_id);
  });
  std::set<std::string> unpriced;
  const auto group_of = [](const Item& item) {
    return std::pair(fold_case(item.project), item.one_shot);
  };
  std::set<std::string> commits;
  Spending total;
  std::vector<RecapConversation> conversations;
  std::string markdown = "# " + heading + "\n";
  for (const Item& item : items) {
    if (&item == items.data() || fold_case((&item)[-1].project) != fold_case(item.project))
      markdown += fmt::format("\n## {}\n\n", escaped_for_markdown(item.project));
    RecapConversation& shown = conversations.emplace_back(item);
    shown.usage = item.spending.priced(prices, unpriced);
    const auto runs = std::ranges::equal_range(items, group_of(item), {}, group_of);
    if (!folds || !item.one_shot || runs.size() == 1) {
      markdown += markdown_of(shown);
    } else if (&item == &runs.front()) {
      markdown += one_line_for(runs, prices);
    }
    total.add(item.spending);
    for (const RecapCommit& commit : item.commits) commits.insert(commit.commit);
  }
  const PricedTokens spent = total.priced(prices, unpriced);
  std::vector sums = {counted(items.size(), "conversation")};
  if (!commits.empty()) sums.push_back(counted(commits.size(), "commit"));
  if (const std::string cost = cost_in_words(spent); !cost.empty())
    sums.push_back(cost + (cost.find('$') == std::string::npos ? "" : " at list prices"));
  markdown += items.empty()
                  ? "\nNothing was recorded.\n"
                  : fmt::format("\n{}{}.\n", truncated ? "The latest " : "", join(sums, ", "));
  return {markdown, std::move(conversations), spent, std::vector(unpriced.begin(), unpriced.end()),
          truncated};
}

}  // namespace rollcall::history
