#include "projections/history/usage.h"

#include <cmath>

#include "core/base/text.h"

namespace rollcall::history {
namespace {

// By ISO 8601, such as "2026-W53": a week is of the year that has its Thursday.
std::string week_of(std::string_view day) {
  using namespace std::chrono;
  const auto date =
      floor<days>(read_time(fmt::format("{}T00:00:00.000Z", day)).value_or(Timestamp()));
  const sys_days thursday = date - (weekday(date) - Monday) + days(3);
  const year of = year_month_day(thursday).year();
  return fmt::format("{}-W{:02}", static_cast<int>(of),
                     (thursday - sys_days(of / 1 / 1)).count() / 7 + 1);
}

// Harnesses spell one version as both 4.5 and 4-5.
std::string spelled_alike(std::string model) {
  if (model.find("claude-") != std::string::npos) std::ranges::replace(model, '.', '-');
  return model;
}

// The sums by quarter have only times, projects and rates.
bool needs_each_row(const UsageQuery& query) {
  return query.by >= Grouping::kInstance || query.one_shots != OneShots::kAny ||
         !query.conversation.empty();
}

bool is_wanted(const Subject& conversation, const UsageQuery& query) {
  return is_let_through(conversation, query.one_shots) &&
         (query.conversation.empty() || conversation.id == query.conversation);
}

// Takes rows of either table.
class Adder {
 public:
  Adder(const IndexReader& index_reader, const UsageQuery& query, UsageRows& rows)
      : index_reader_(index_reader), query_(query), rows_(rows) {}

  void add_all(sql::Rows found) {
    while (found.next()) {
      const std::string project = fold_case(found.text(1));
      if (!query_.project.empty() && project != query_.project) continue;
      if (needs_each_row(query_) && !is_wanted(conversation_of(found), query_)) continue;
      auto& by_rate = row_for(found, project).spending.by_rate;
      auto place = by_rate.find(found.text(2));
      if (place == by_rate.end()) place = by_rate.emplace(found.text(2), events::Tokens()).first;
      place->second += {found.number(3), found.number(4), found.number(5),
                        found.number(6), found.number(7), found.number(8)};
    }
  }

 private:
  UsageRow& row_for(const sql::Rows& found, const std::string& project) {
    const std::string key = key_of(found);
    const bool by_instance = query_.by == Grouping::kInstance;
    const bool is_split = query_.split_by_project && !by_instance;
    const std::string alike =
        query_.by == Grouping::kModel ? spelled_alike(fold_case(key)) : fold_case(key);
    const auto [place, is_new] =
        rows_.try_emplace({by_instance ? key : alike, is_split ? project : ""});
    UsageRow& row = place->second;
    if (is_new || key < row.key) row.key = key;
    if (is_split) row.project = found.text(1);
    if (by_instance && is_new) {
      row.project = conversation_of(found).project;
      row.title = conversation_of(found).title();
    }
    return row;
  }

  std::string key_of(const sql::Rows& found) {
    switch (query_.by) {
      case Grouping::kDay:
      case Grouping::kWeek:
      case Grouping::kMonth:
        return period_of(found.time(0));
      case Grouping::kProject:
        return std::string(found.text(1));
      case Grouping::kModel:
        return decode<events::Rate>(found.text(2)).model;
      case Grouping::kInstance:
        return conversation_of(found).id.text();
      case Grouping::kHarness:
        return conversation_of(found).harness;
      case Grouping::kBranch:
        return branch_named_at(found.seq(11));
    }
    return {};
  }

  // Rows come in order, and naming a day is slow.
  const std::string& period_of(Timestamp time) {
    constexpr std::chrono::hours kStride(4);
    if (time < day_known_until_) return period_;
    period_ = query_.day_of(time);
    day_known_until_ =
        quarter_of(time) + (query_.day_of(time + kStride) == period_ ? kStride : kQuarter);
    if (query_.by == Grouping::kWeek) period_ = week_of(period_);
    if (query_.by == Grouping::kMonth) period_.resize(period_.rfind('-'));
    return period_;
  }

  const Subject& conversation_of(const sql::Rows& found) {
    const auto [known, is_new] = conversations_.try_emplace(found.number(9));
    if (is_new) known->second = index_reader_.subject(known->first);
    return known->second;
  }

  const std::string& branch_named_at(Seq seq) {
    const auto [known, is_new] = branches_.try_emplace(seq);
    if (is_new && seq != Seq{})
      known->second =
          index_reader_.at(seq).event.as<events::News>()->git.value.value_or(GitFacts()).branch;
    return known->second;
  }

  const IndexReader& index_reader_;
  const UsageQuery& query_;
  UsageRows& rows_;
  Timestamp day_known_until_;
  std::string period_;
  std::map<int64_t, Subject> conversations_;
  std::map<Seq, std::string> branches_;
};

}  // namespace

void Spending::add(const Spending& more) {
  for (const auto& [rate, tokens] : more.by_rate) by_rate[rate] += tokens;
}

PricedTokens Spending::priced(const OwnPrices& prices, std::set<std::string>& unpriced) const {
  events::Tokens sum;
  double dollars = 0;
  size_t with_price = 0;
  for (const auto& [text, tokens] : by_rate) {
    const auto rate = decode<events::Rate>(text);
    sum += tokens;
    if (const std::optional<double> cost = cost_of(tokens, rate, prices)) {
      dollars += *cost;
      ++with_price;
    } else {
      unpriced.insert(rate.model);
    }
  }
  PricedTokens spent{.input = sum.input,
                     .cache_read = sum.cache_read,
                     .cache_write = sum.cache_write,
                     .output = sum.output,
                     .total = sum.total()};
  const double cost = std::round(dollars * 1e9) / 1e9;
  if (with_price == by_rate.size()) {
    spent.cost_usd = cost;
  } else if (with_price > 0) {
    spent.known_cost_usd = cost;
  }
  return spent;
}

UsageRows add_up(const IndexReader& index_reader, const UsageQuery& query) {
  UsageRows rows;
  Adder adder(index_reader, query, rows);
  const auto add_each = [&](Timestamp since, Timestamp until) {
    adder.add_all(index_reader.database.query("SELECT * FROM usage WHERE time >= ? AND time < ?",
                                              since, until));
  };
  const Timestamp since = std::max(query.window.since, Timestamp());
  if (!query.conversation.empty()) {
    if (const std::optional<Subject> one = index_reader.subject(query.conversation.text()))
      add_each(std::max(since, one->first), std::min(query.window.until, one->last + Duration(1)));
    return rows;
  }
  const Timestamp first = quarter_of(since + kQuarter - Duration(1));
  const Timestamp end = quarter_of(query.window.until);
  if (needs_each_row(query) || first >= end) {
    add_each(since, query.window.until);
    return rows;
  }
  add_each(since, first);
  const bool of_all =
      query.by != Grouping::kProject && !query.split_by_project && query.project.empty();
  adder.add_all(index_reader.database.query(
      "SELECT * FROM usage_by_quarter WHERE of_all = ? AND time >= ? AND time < ?", int64_t{of_all},
      first, end));
  add_each(end, query.window.until);
  return rows;
}

uint64_t count_uncounted(const IndexReader& index_reader, const UsageQuery& query) {
  uint64_t count = 0;
  for (sql::Rows rows = index_reader.database.query(
           "SELECT project, conversation FROM uncounted WHERE time >= ? AND time < ? GROUP BY 2",
           query.window.since, query.window.until);
       rows.next();) {
    if (!query.project.empty() && fold_case(rows.text(0)) != query.project) continue;
    if (!needs_each_row(query) || is_wanted(index_reader.subject(rows.number(1)), query)) ++count;
  }
  return count;
}

UsageReply usage_reply(const UsageRows& rows, uint64_t uncounted, Grouping by,
                       const OwnPrices& prices) {
  std::set<std::string> unpriced;
  Spending total;
  UsageReply reply;
  for (const auto& [key, row] : rows) {
    PricedTokens& shown = reply.rows.emplace_back(row.spending.priced(prices, unpriced));
    shown.key = row.key;
    shown.project = row.project;
    shown.title = row.title;
    total.add(row.spending);
  }
  if (!is_by_time(by)) std::ranges::stable_sort(reply.rows, std::greater(), &PricedTokens::total);
  reply.total = total.priced(prices, unpriced);
  reply.total.uncounted = uncounted;
  reply.unpriced.assign(unpriced.begin(), unpriced.end());
  reply.prices_dated = date_of_prices();
  reply.note =
      fmt::format("Costs are list prices as of {}, not what a plan or a discount makes of them.",
                  date_of_prices());
  return reply;
}

}  // namespace rollcall::history
