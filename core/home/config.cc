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
  fields.push_back({"record_arguments", Kind::kBoolean});
  fields.push_back({.name = "stamp",
                    .kind = Kind::kRecord,
                    .fields = {{.name = "url", .required = true},
                               {.name = "every", .kind = Kind::kDuration, .min = 1000}}});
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

Result<Json> check_settings(std::span<const Field> fields, const Json& settings,
                            std::string_view source) {
  Result<Json> checked = check_fields(fields, settings, {});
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
  return check_settings(all_settings(), settings.value(), file.string());
}

std::string variable_name(std::string_view key) {
  std::string name = "ROLLCALL_" + std::string(key);
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::toupper(c); });
  return name;
}

// config.toml, with the flags and variables over it.
struct Settings {
  std::string listen;
  Duration stale_after = Config().stale_after;
  Duration archive_after = Config().archive_after;
  bool prometheus = false;
  std::string nats;
  std::string host_name;
  bool record_prompts = true;
  std::optional<bool> record_replies;
  std::optional<bool> record_arguments;
  NotifyConfig notify;
  std::vector<std::string> redact_patterns;
  std::vector<std::string> exclude;
  Json prices;
  std::optional<Duration> keep_words_for;
  FleetConfig fleet;
  StampConfig stamp;
  std::string profile;
  WakeConfig wake;
  SwarmConfig swarm;
  std::vector<SwarmConfig::Member> team;
};
BOOST_DESCRIBE_STRUCT(Settings, (),
                      (listen, stale_after, archive_after, prometheus, nats, host_name,
                       record_prompts, record_replies, record_arguments, notify, redact_patterns,
                       exclude, prices, keep_words_for, fleet, stamp, profile, wake, swarm, team))

FleetConfig fleet_in(const Settings& settings, const Home& home) {
  FleetConfig fleet = settings.fleet;
  fleet.urls = settings.nats;
  for (std::string* file :
       {&fleet.credentials_file, &fleet.ca_file, &fleet.cert_file, &fleet.key_file}) {
    if (!file->empty()) *file = home.root() / *file;
  }
  return fleet;
}

constexpr auto kNotifyReasons =
    std::to_array<std::string_view>({"waiting", "lost", "failed", "limit", "turn_ended"});

Result<NotifyConfig> check_notify(NotifyConfig config, const Home& home) {
  for (std::string& reason : config.on) {
    reason = ascii_lower(trim(reason));
    if (std::ranges::count(kNotifyReasons, reason) == 0)
      return invalid("{}: 'notify.on' may hold waiting, lost, failed, limit and turn_ended",
                     home.config().string());
  }
  return config;
}

Result<StampConfig> check_stamp(StampConfig config, const Home& home) {
  config.url = std::string(trim(config.url));
  const std::string lower = ascii_lower(config.url);
  if (lower.empty() || lower.starts_with("https://") || lower.starts_with("http://")) return config;
  return invalid("{}: 'stamp.url' must start with https:// or http://", home.config().string());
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
  Json given = TRY(read_settings(home.config()));
  for (const Field& field : lasting_flags()) {
    const std::string key(field.name);
    const bool is_flag = has(flags, key);
    const std::string typed = is_flag ? text_at(flags, key) : variable(variable_name(key).c_str());
    if (typed.empty()) continue;
    given.update(TRY(check_settings({&field, 1}, {{key, typed}},
                                    is_flag ? flag_name(key) : variable_name(key))));
    config.overrides[key] = typed;
  }
  const auto settings = json_as<Settings>(given);
  config.listen = settings.listen;
  config.stale_after = settings.stale_after;
  config.archive_after = settings.archive_after;
  config.wake = settings.wake;
  config.wake.tidy(home.root());
  config.swarm = settings.swarm;
  config.swarm.cloud_profile = settings.profile == "cloud";
  config.swarm.set_team(settings.team);
  config.fleet = fleet_in(settings, home);
  config.prometheus = settings.prometheus;
  config.record_prompts = settings.record_prompts;
  // Logs of the first release were promised that replies would never be recorded.
  config.replies_held_back = config.record_prompts && !settings.record_replies &&
                             !is_present(home.replies_mark()) && is_present(home.log());
  config.record_replies =
      config.record_prompts && !config.replies_held_back && settings.record_replies.value_or(true);
  // Likewise arguments, in those of the first two.
  config.arguments_held_back = config.record_prompts && !settings.record_arguments &&
                               !is_present(home.arguments_mark()) && is_present(home.log());
  config.record_arguments = config.record_prompts && !config.arguments_held_back &&
                            settings.record_arguments.value_or(true);
  config.stamp = TRY(check_stamp(settings.stamp, home));
  config.keep_words_for = settings.keep_words_for;
  Result<Exclusion> exclusion = Exclusion::of(settings.exclude);
  if (!exclusion) return invalid("{}: {}", home.config().string(), exclusion.error().message);
  config.exclusion = std::move(exclusion).value();
  Result<OwnPrices> prices = read_own_prices(settings.prices);
  if (!prices) return invalid("{}: {}", home.config().string(), prices.error().message);
  config.prices = std::move(prices).value();
  config.notify = TRY(check_notify(settings.notify, home));
  config.redact_patterns = settings.redact_patterns;
  if (!config.redact_patterns.empty()) TRY(config.redactor());
  config.host_name = settings.host_name.empty() ? machine_name() : settings.host_name;
  if (ascii_lower(config.host_name) == "all")
    return invalid("'host_name' may not be 'all', which means every host");
  return config;
}

}  // namespace rollcall
