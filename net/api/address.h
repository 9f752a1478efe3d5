// Where an agent can be reached. An address's value is never stored, logged or put in an error.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/json/json.h"
#include "projections/registry/writes/registration.h"

namespace rollcall {

struct WebhookUrl {
  bool secure = false;
  std::string authority;
  std::string host;
  uint16_t port = 0;
  std::string target;

  static std::optional<WebhookUrl> parse(std::string_view text);
};

struct Address {
  static constexpr std::string_view kUserDataDir = "userDataDir";
  static constexpr std::string_view kPid = "pid";
  static constexpr std::string_view kTmuxSession = "tmuxSession";
  static constexpr std::string_view kWebhookUrl = "webhookUrl";

  std::string type;
  std::string value;
  std::string app_name;
  std::string adapter;  // Never empty: "tmux" or "webhook" if none was named.

  static Result<Address> parse(const GivenAddress& given);
  GivenAddress as_given() const { return {type, value, app_name, adapter}; }
  friend bool operator==(const Address&, const Address&) = default;
};

// What config.toml adds to the built-in ways of delivering.
struct Deliverers {
  std::vector<std::string> adapters;
  std::vector<std::string> allowed_hosts;

  Status can_deliver(const Address& address) const;
};

// The boot envelope. With neither variable it gives no address: the instance is reached on its
// next turn. An error means that it must get no route at all, not even that one.
Result<std::optional<Address>> read_envelope(
    const std::function<std::string(const char*)>& variable, const Deliverers& deliverers);

}  // namespace rollcall
