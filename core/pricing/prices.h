// List prices, in dollars for a million tokens. prices.json has the built-in ones.
#pragma once

#include <map>

#include "core/events/types.h"

namespace rollcall {

// Where a price for cached tokens is missing, they cost as much as other input.
struct TokenPrices {
  std::optional<double> input;
  std::optional<double> output;
  std::optional<double> cache_read;
  std::optional<double> cache_write;
  std::optional<double> cache_write_1h;
};
BOOST_DESCRIBE_STRUCT(TokenPrices, (), (input, output, cache_read, cache_write, cache_write_1h))

using OwnPrices = std::map<std::string, TokenPrices>;  // By model.

// The setting `prices`, checked.
Result<OwnPrices> read_own_prices(const Json& setting);

// In dollars. Nothing if the price is not known. A user's own price takes the built-in one's place,
// and the harness's own figure stands in where there is neither.
std::optional<double> cost_of(const events::Tokens& tokens, const events::Rate& rate,
                              const OwnPrices& own);

// For Rate::prompt_over.
int64_t size_class_of(int64_t prompt_tokens);

const std::string& date_of_prices();

// "$12.30", or "$0.0042" for what would round to nothing.
std::string dollars(double amount);

}  // namespace rollcall
