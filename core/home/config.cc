#include "core/home/config.h"

#include <algorithm>
#include <array>

#include <unistd.h>

#include "core/base/text.h"
#include "core/home/toml.h"

namespace rollcall {
namespace {

std::vector<Field> all_settings() {
  std::vector<Field> fields(lasting_flags().begin(), lasting_flags().end());
  fields.push_back({"record_prompts", Kind::kBoolean});
  fields.push_back({"record_replies", Kind::kBoolean});
  fields.push_back(
      {.name = "notify",
       .kind = Kind::kRecord,
       .fields = {{"on", Kind::kTexts}, {"after", Kind::kDuration}, {"command", Kind::kTexts}}});
  fields.push_back({"redact_patterns", Kind::kTexts});
  fields.push_back({"exclude", Kind::kTexts});
  fields.push_back({"prices", Kind::kData});
  fields.push_back({.name = "keep_words_for", .kind = Kind::kDuration, .min = 1000});
  fields.push_back({.name = "fleet",
                    .kind = Kind::kRecord,
                    .fields = {{.name = "replicas", .kind = Kind::kInteger, .min = 1, .max = 5},
                               {"ship_only", Kind::kBoolean},
                               {"credentials_file"},
                               {"ca_file"},
                               {"cert_file"},
                               {"key_file"}}});
  std::ranges::move(wake_settings(), std::back_inserter(fields));
  return fields;
}

Result<Json> check_settings(std::span<const Field> fields, Json settings, std::string_view source) {
  Result<Json> checked = check_fields(fields, std::move(settings), {});
  if (!checked) return invalid("{}: {}", source, checked.error().message);
  return checked;
}

Result<Json> read_settings(const Path& file) {
  const Result<std::string> text = read_file(file);
  if (!text && text.error().code == Code::kNotFound) return Json::object();
  Result<Json> settings = parse_toml(TRY(text));
  if (!settings) return invalid("{}: {}", file.string(), settings.error().message);
  // Somebody who means months would lose nearly all their words, for good.
  if (const Json& age = at(settings.value(), "keep_words_for");
      as_text(age).find_first_not_of("0123456789. mM") == std::string::npos) {
    return invalid(
        "{}: 'keep_words_for' is ambiguous; give days, hours or seconds, such as \"90d\"",
        file.string());
  }
  return check_settings(all_settings(), std::move(settings).value(), file.string());
}

std::string variable_name(std::string_view key) {
  std::string name = "ROLLCALL_" + std::string(key);
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::toupper(c); });
  return name;
}

FleetConfig fleet_in(const Json& settings, const Home& home) {
  const Json& fleet = at(settings, "fleet");
  const auto file = [&](std::string_view key) {
    return has(fleet, key) ? (home.root() / text_at(fleet, key)).string() : "";
  };
  return {text_at(settings, "nats"),
          integer_at(fleet, "replicas").value_or(1),
          flag_at(fleet, "ship_only"),
          file("credentials_file"),
          file("ca_file"),
          file("cert_file"),
          file("key_file")};
}

Result<NotifyConfig> notify_in(const Json& settings, const Home& home) {
  NotifyConfig config{.command = texts_at(settings, "command")};
  config.after = duration_at(settings, "after", config.after);
  if (has(settings, "on")) config.on = texts_at(settings, "on");
  for (std::string& reason : config.on) {
    reason = ascii_lower(trim(reason));
    if (reason != "waiting" && reason != "lost" && reason != "turn_ended")
      return invalid("{}: 'notify.on' may hold waiting, lost and turn_ended",
                     home.config().string());
  }
  return config;
}

std::string machine_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace

std::span<const Field> lasting_flags() {
  static const std::vector<Field> flags = {
      {"listen", Kind::kText,
       "Loopback HOST:PORT; port 0 means any (default 127.0.0.1:7655, or any if that is taken)"},
      {.name = "stale_after",
       .kind = Kind::kDuration,
       .description = "Silence after which an instance is stale (default 120s)",
       .min = 100},
      {.name = "archive_after",
       .kind = Kind::kDuration,
       .description = "Silence after which it leaves the lists (default 30d)",
       .min = 100},
      {"prometheus", Kind::kBoolean, "Serve Prometheus text at /metrics"},
      {"nats", Kind::kText, "NATS servers to ship the log to, separated by commas"},
      {.name = "host_name",
       .description = "This machine's name in the fleet (default its host name)",
       .max_chars = 128},
  };
  return flags;
}

std::string flag_name(std::string_view key) {
  std::string name = "--" + std::string(key);
  std::ranges::replace(name, '_', '-');
  return name;
}

Status check_flags(const Json& flags) {
  for (const auto& [key, typed] : flags.items()) {
    if (!as_text(typed).empty())
      TRY(check_settings(lasting_flags(), {{key, typed}}, flag_name(key)));
  }
  return ok();
}

std::string identity_variable() {
  return variable("ROLLCALL_AGENT_IDENTITY", "NEO_AGENT_IDENTITY");
}

Result<Config> Config::load(const Home& home, const Json& flags) {
  Config config;
  Json settings = TRY(read_settings(home.config()));
  for (const Field& field : lasting_flags()) {
    const std::string key(field.name);
    const bool is_flag = has(flags, key);
    const std::string typed = is_flag ? text_at(flags, key) : variable(variable_name(key).c_str());
    if (typed.empty()) continue;
    settings.update(TRY(check_settings({&field, 1}, {{key, typed}},
                                       is_flag ? flag_name(key) : variable_name(key))));
    config.overrides[key] = typed;
  }
  config.listen = text_at(settings, "listen");
  config.stale_after = duration_at(settings, "stale_after", config.stale_after);
  config.archive_after = duration_at(settings, "archive_after", config.archive_after);
  config.wake = WakeConfig::from(settings, home.root());
  config.swarm = SwarmConfig::from(settings);
  config.fleet = fleet_in(settings, home);
  config.prometheus = flag_at(settings, "prometheus");
  config.record_prompts = at(settings, "record_prompts") != false;
  // Logs of the first release were promised that replies would never be recorded.
  config.replies_held_back = config.record_prompts && !has(settings, "record_replies") &&
                             !is_present(home.replies_mark()) && is_present(home.log());
  config.record_replies =
      config.record_prompts && !config.replies_held_back && at(settings, "record_replies") != false;
  if (has(settings, "keep_words_for"))
    config.keep_words_for = duration_at(settings, "keep_words_for", {});
  Result<Exclusion> exclusion = Exclusion::of(texts_at(settings, "exclude"));
  if (!exclusion) return invalid("{}: {}", home.config().string(), exclusion.error().message);
  config.exclusion = std::move(exclusion).value();
  Result<OwnPrices> prices = read_own_prices(at(settings, "prices"));
  if (!prices) return invalid("{}: {}", home.config().string(), prices.error().message);
  config.prices = std::move(prices).value();
  config.notify = TRY(notify_in(at(settings, "notify"), home));
  config.redact_patterns = texts_at(settings, "redact_patterns");
  if (!config.redact_patterns.empty()) TRY(config.redactor());
  config.host_name = has(settings, "host_name") ? text_at(settings, "host_name") : machine_name();
  if (ascii_lower(config.host_name) == "all")
    return invalid("'host_name' may not be 'all', which means every host");
  return config;
}

}  // namespace rollcall
