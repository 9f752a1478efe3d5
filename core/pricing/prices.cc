#include "core/pricing/prices.h"

#include <re2/re2.h>

#include "core/base/text.h"

namespace rollcall {
namespace {

struct LongPrices : TokenPrices {
  int64_t over = 0;
};
BOOST_DESCRIBE_STRUCT(LongPrices, (TokenPrices), (over))

struct ModelPrices : TokenPrices {
  std::optional<double> fast;  // These two multiply the rest.
  double us = 1;
  std::optional<LongPrices> long_prompt;
};
BOOST_DESCRIBE_STRUCT(ModelPrices, (TokenPrices), (fast, us, long_prompt))

struct PriceTable {
  std::string date;
  std::map<std::string, ModelPrices> models;
};
BOOST_DESCRIBE_STRUCT(PriceTable, (), (date, models))

const PriceTable& price_table() {
  static const auto table = decode<PriceTable>(
#include "pricing/prices.json.inc"
  );
  return table;
}

// Without what gateways and clouds put around it, or the date of its snapshot.
std::string plain_model(std::string model) {
  static const RE2 around(R"(^(.*/)?((\w+\.)?anthropic\.)?|([-@]\d{8}|-\d{4}-\d\d-\d\d)?)"
                          R"((-v\d+(:\d+)?)?(-latest|@default|@latest)?(\[1m\])?$)");
  RE2::GlobalReplace(&model, around, "");
  if (model.starts_with("claude-")) std::ranges::replace(model, '.', '-');
  if (model.starts_with("claude-") && model.ends_with("-0")) model.resize(model.size() - 2);
  return model;
}

// Bedrock charges as much more to stay within any region as Anthropic does for the US.
bool is_kept_in_a_region(const events::Rate& rate) {
  static const RE2 regional(R"((?i)(^|/)(us|eu|jp|au|apac)\.anthropic\.)");
  return rate.region == "us" || RE2::PartialMatch(rate.model, regional);
}

double priced(const events::Tokens& tokens, const TokenPrices& prices) {
  const double write = prices.cache_write.value_or(*prices.input);
  const auto times = [](int64_t count, double price) { return static_cast<double>(count) * price; };
  return (times(tokens.input, *prices.input) + times(tokens.output, *prices.output) +
          times(tokens.cache_read, prices.cache_read.value_or(*prices.input)) +
          times(tokens.cache_write - tokens.cache_write_1h, write) +
          times(tokens.cache_write_1h, prices.cache_write_1h.value_or(write))) /
         1e6;
}

}  // namespace

Result<OwnPrices> read_own_prices(const Json& setting) {
  OwnPrices own;
  for (const auto& [model, given] : setting.items()) {
    const auto prices = json_as<TokenPrices>(given);
    const auto is_price = [](const Json& price) { return price.is_number() && price >= 0; };
    if (!prices.input || !prices.output || as_json(prices).size() != given.size() ||
        !std::ranges::all_of(given, is_price)) {
      return invalid(
          "[prices.\"{}\"] needs input and output, and may have cache_read, cache_write and "
          "cache_write_1h: each a number of dollars. A model's name with a dot needs its quotes",
          model);
    }
    own[ascii_lower(trim(model))] = prices;
  }
  return own;
}

std::optional<double> cost_of(const events::Tokens& tokens, const events::Rate& rate,
                              const OwnPrices& own) {
  const std::array names = {ascii_lower(rate.model), plain_model(ascii_lower(rate.model))};
  for (const std::string& name : names) {
    if (own.contains(name)) return priced(tokens, own.at(name));
  }
  for (const std::string& name : names) {
    if (!price_table().models.contains(name)) continue;
    const ModelPrices& prices = price_table().models.at(name);
    if (rate.speed == "fast" && !prices.fast) break;
    const bool is_long = prices.long_prompt && rate.prompt_over >= prices.long_prompt->over;
    return (is_long ? priced(tokens, *prices.long_prompt) : priced(tokens, prices)) *
           (rate.speed == "fast" ? *prices.fast : 1) * (is_kept_in_a_region(rate) ? prices.us : 1);
  }
  if (rate.self_priced) return static_cast<double>(tokens.nanodollars) / 1e9;
  return std::nullopt;
}

// A request is classed when it is recorded, so a size that is added here counts only from then.
int64_t size_class_of(int64_t prompt_tokens) {
  for (const int64_t size : {272'000, 200'000, 100'000}) {
    if (prompt_tokens > size) return size;
  }
  return 0;
}

std::string dollars(double amount) {
  if (amount > 0 && amount < 0.0001) return "<$0.0001";
  return fmt::format("${:.{}f}", amount, amount > 0 && amount < 0.01 ? 4 : 2);
}

const std::string& date_of_prices() { return price_table().date; }

}  // namespace rollcall
