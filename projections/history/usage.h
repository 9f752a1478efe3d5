// Adds up tokens, and prices them.
#pragma once

#include <set>

#include "core/base/time_input.h"
#include "core/pricing/prices.h"
#include "projections/history/index_reader.h"
#include "projections/history/replies.h"

namespace rollcall::history {

BOOST_DEFINE_ENUM_CLASS(Grouping, kDay, kWeek, kMonth, kProject, kModel, kInstance, kHarness,
                        kBranch)

inline bool is_by_time(Grouping by) { return by <= Grouping::kMonth; }

struct UsageQuery {
  Grouping by = Grouping::kDay;
  bool split_by_project = false;
  std::string project;  // Folded.
  Window window;
  DayOf day_of;
  OneShots one_shots = OneShots::kAny;
  InstanceId conversation;  // If only one is wanted.
};

// Tokens at any number of rates.
struct Spending {
  std::map<std::string, events::Tokens, std::less<>> by_rate;  // Each rate is as JSON.

  void add(const Spending& more);
  // Its counts, and its cost as far as that is known. Adds the models that have no price.
  PricedTokens priced(const OwnPrices& prices, std::set<std::string>& unpriced) const;
};

struct UsageRow {
  std::string key;
  std::string project;
  std::string title;
  Spending spending;
};

// By key and project, with their case folded.
using UsageRows = std::map<std::pair<std::string, std::string>, UsageRow>;

UsageRows add_up(const IndexReader& index_reader, const UsageQuery& query);
// The conversations that were answered, and whose harness told of no tokens.
uint64_t count_uncounted(const IndexReader& index_reader, const UsageQuery& query);

// The reply to get_usage: times in order, and anything else with the largest first.
UsageReply usage_reply(const UsageRows& rows, uint64_t uncounted, Grouping by,
                       const OwnPrices& prices);

}  // namespace rollcall::history
