#include "projections/registry/rated_tokens.h"

#include <algorithm>

namespace rollcall {

void add_tokens(std::vector<RatedTokens>& sum, const events::Usage& usage) {
  const events::Rate& rate = usage;
  const auto known =
      std::ranges::find_if(sum, [&](const events::Rate& other) { return other == rate; });
  RatedTokens& tokens = known == sum.end() ? sum.emplace_back(RatedTokens{rate, {}}) : *known;
  tokens += usage;
}

UsageSoFar priced_sum(const std::vector<RatedTokens>& own,
                      const std::vector<RatedTokens>& of_subagents, const OwnPrices& prices) {
  UsageSoFar usage{.cost_usd = 0.0};
  for (const std::vector<RatedTokens>* sum : {&own, &of_subagents}) {
    for (const RatedTokens& tokens : *sum) {
      usage.total += tokens.total();
      const std::optional<double> cost = cost_of(tokens, tokens, prices);
      usage.cost_usd =
          cost && usage.cost_usd ? std::optional(*usage.cost_usd + *cost) : std::nullopt;
    }
  }
  return usage;
}

}  // namespace rollcall
