#include "projections/history/usage.h"

#include <cmath>

#include "core/base/text.h"

namespace rollcall::history {
namespace {

// Takes rows of either table.
class Adder {
 public:
  Adder(const IndexReader& index_reader, const UsageQuery& query, UsageRows& rows)
      : index_reader_(index_reader), query_(query), rows_(rows) {}

  void add_all(sql::Rows found) {
    while (found.next()) {
      const std::string project = fold_case(found.text(1));
      if (!query_.project.empty() && project != query_.project) continue;
      auto& by_rate = row_for(found, project).spending.by_rate;
      auto place = by_rate.find(found.text(2));
      if (place == by_rate.end()) place = by_rate.emplace(found.text(2), events::Tokens()).first;
      place->second += {found.number(3), found.number(4), found.number(5),
                        found.number(6), found.number(7), found.number(8)};
    }
  }

 private:
  UsageRow& row_for(const sql::Rows& found, const std::string& project) {
    if (query_.by == Grouping::kInstance) return conversation_row(found.number(9));
    if (const Timestamp time = found.time(0);
        query_.by == Grouping::kDay && time >= day_known_until_) {
      // Rows come in order, and naming a day is slow.
      constexpr std::chrono::hours kStride(4);
      day_ = query_.day_of(time);
      day_known_until_ =
          quarter_of(time) + (query_.day_of(time + kStride) == day_ ? kStride : kQuarter);
    }
    const std::string key = query_.by == Grouping::kDay ? day_
                            : query_.by == Grouping::kProject
                                ? std::string(found.text(1))
                                : decode<events::Rate>(found.text(2)).model;
    UsageRow& row = rows_[{fold_case(key), query_.split_by_project ? project : ""}];
    row.key = key;
    if (query_.split_by_project) row.project = found.text(1);
    return row;
  }

  UsageRow& conversation_row(int64_t number) {
    UsageRow*& row = conversations_[number];
    if (row) return *row;
    const Subject subject = index_reader_.subject(number);
    row = &rows_[{subject.id.text(), {}}];
    std::tie(row->key, row->project, row->title) =
        std::tie(subject.id.text(), subject.project, subject.title());
    return *row;
  }

  const IndexReader& index_reader_;
  const UsageQuery& query_;
  UsageRows& rows_;
  Timestamp day_known_until_;
  std::string day_;
  std::map<int64_t, UsageRow*> conversations_;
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
  const Timestamp first = quarter_of(since + kQuarter - Duration(1));
  const Timestamp end = quarter_of(query.window.until);
  if (query.by == Grouping::kInstance || first >= end) {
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
           "SELECT project FROM uncounted WHERE time >= ? AND time < ? GROUP BY conversation",
           query.window.since, query.window.until);
       rows.next();) {
    if (query.project.empty() || fold_case(rows.text(0)) == query.project) ++count;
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
  if (by != Grouping::kDay)
    std::ranges::stable_sort(reply.rows, std::greater(), &PricedTokens::total);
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
