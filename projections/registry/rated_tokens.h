// A sum of tokens, kept apart by rate so that it can be priced whenever it is asked for.
#pragma once

#include "core/pricing/prices.h"

namespace rollcall {

struct RatedTokens : events::Rate, events::Tokens {};
BOOST_DESCRIBE_STRUCT(RatedTokens, (events::Rate, events::Tokens), ())

void add_tokens(std::vector<RatedTokens>& sum, const events::Usage& usage);

struct UsageSoFar {
  int64_t total = 0;
  std::optional<double> cost_usd;

  static constexpr std::string_view kSchemaName = "UsageSoFar";
  static constexpr std::string_view kRequired = "total";
  static constexpr auto kNotes = std::to_array<FieldNote>({
      {"", "Its tokens so far, with those of its sub-agents."},
      {"cost_usd", "At list prices. Absent if one of those is not known."},
  });
};
BOOST_DESCRIBE_STRUCT(UsageSoFar, (), (total, cost_usd))

UsageSoFar priced_sum(const std::vector<RatedTokens>& own,
                      const std::vector<RatedTokens>& of_subagents, const OwnPrices& prices);

}  // namespace rollcall
