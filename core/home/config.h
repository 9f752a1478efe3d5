// Settings: flags first, then ROLLCALL_* variables, then config.toml.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/home/exclusion.h"
#include "core/home/home.h"
#include "core/home/wake_config.h"
#include "core/json/fields.h"
#include "core/pricing/prices.h"
#include "core/redaction/redactor.h"

namespace rollcall {

struct FleetConfig {
  std::string urls;  // Separated by commas. Empty if this daemon works alone.
  int64_t replicas = 1;
  bool ship_only = false;
  std::string credentials_file;
  std::string ca_file;
  std::string cert_file;
  std::string key_file;
};
BOOST_DESCRIBE_STRUCT(FleetConfig, (),
                      (replicas, ship_only, credentials_file, ca_file, cert_file, key_file))

struct NotifyConfig {
  std::vector<std::string> on = {"waiting", "lost", "failed", "limit"};
  Duration after = std::chrono::seconds(5);
  std::vector<std::string> command;  // Empty for the desktop's notices, or tmux's.
};
BOOST_DESCRIBE_STRUCT(NotifyConfig, (), (on, after, command))

struct StampConfig {
  std::string url;  // Of an RFC 3161 authority. Empty if no stamps are wanted.
  Duration every = std::chrono::hours(1);
};
BOOST_DESCRIBE_STRUCT(StampConfig, (), (url, every))

struct Config {
  std::string listen;  // Empty for the default.
  Duration stale_after = std::chrono::seconds(120);
  Duration archive_after = std::chrono::days(30);
  std::string host_name;
  bool record_prompts = true;
  bool record_replies = true;      // Never without prompts.
  bool replies_held_back = false;  // They are off only because the log is an older one.
  bool record_arguments = true;    // These two go as those for replies do.
  bool arguments_held_back = false;
  std::optional<Duration> keep_words_for;
  Exclusion exclusion;
  OwnPrices prices;
  NotifyConfig notify;
  std::vector<std::string> redact_patterns;
  WakeConfig wake;
  SwarmConfig swarm;
  FleetConfig fleet;
  StampConfig stamp;
  bool prometheus = false;

  // For one start only.
  bool rebuild = false;
  bool accept_clock = false;

  // What came from flags and variables, as typed, so that a restart can give it again.
  Json overrides = Json::object();

  // `flags` holds the typed text of each flag that was given, under its key.
  static Result<Config> load(const Home& home, const Json& flags = Json::object());

  // Succeeds for a config that has loaded.
  Result<Redactor> redactor() const { return Redactor::create(redact_patterns); }
};

// The settings that are also flags and variables: `stale_after`, `--stale-after` and
// ROLLCALL_STALE_AFTER.
std::span<const Field> lasting_flags();
std::string flag_name(std::string_view key);
// Refuses a lasting flag whose value, as typed, is of the wrong kind or out of range.
Status check_flags(const Json& flags);

inline constexpr std::string_view kHowToRecordReplies =
    "Put `record_replies = true` at the top of config.toml, and run `rollcall restart`.";
inline constexpr std::string_view kHowToRecordArguments =
    "Put `record_arguments = true` at the top of config.toml, and run `rollcall restart`.";

// Who this process works as, as typed; empty if no variable says.
std::string identity_variable();

}  // namespace rollcall
