#include "net/api/address.h"

#include <algorithm>

#include "core/base/loopback.h"
#include "core/base/text.h"

namespace rollcall {
namespace {

Error refuse(const char* field, std::string_view complaint) {
  const std::string path = fmt::format("address.{}", field);
  return invalid("'{}' {}", path, complaint).with("field", path);
}

Status check_value(const Address& address) {
  const std::string& value = address.value;
  if (value.empty() || value.size() > 2048 || printable(value) != value)
    return refuse("value", "must be printable text of at most 2,048 bytes");
  if (address.type == Address::kPid &&
      (parse_count(value) <= 1U || parse_count(value) > uint64_t{INT32_MAX})) {
    return refuse("value", "must be a process id above 1");
  }
  if (address.type == Address::kUserDataDir && !value.starts_with('/'))
    return refuse("value", "must be an absolute path");
  if (address.type == Address::kTmuxSession && (value.starts_with('-') || value.starts_with(':') ||
                                                value.find_first_of("*?;") != std::string::npos)) {
    return refuse("value",
                  "must name one session, window or pane exactly, such as work, work:2.0 or %7");
  }
  if (address.type == Address::kWebhookUrl && !WebhookUrl::parse(value)) {
    return refuse("value", "must be an http or https URL, with no spaces, user name or password");
  }
  return ok();
}

}  // namespace

std::optional<WebhookUrl> WebhookUrl::parse(std::string_view text) {
  const std::string scheme = ascii_lower(text.substr(0, text.find("://")));
  if ((scheme != "http" && scheme != "https") || scheme.size() == text.size()) return std::nullopt;
  if (!std::ranges::all_of(text, [](char c) { return c > ' ' && c <= '~' && c != '\\'; }))
    return std::nullopt;
  text = text.substr(0, text.find('#')).substr(scheme.size() + 3);
  const std::string_view authority = text.substr(0, text.find_first_of("/?"));
  const std::optional<HostAndPort> parts = split_authority(authority);
  if (!parts || parts->host.empty() || parts->port == 0 ||
      authority.find_first_of("@%") != std::string_view::npos)
    return std::nullopt;
  const bool secure = scheme == "https";
  const std::string target(text.substr(authority.size()));
  return WebhookUrl{secure, std::string(authority), ascii_lower(parts->host),
                    parts->port.value_or(secure ? 443 : 80),
                    target.starts_with('/') ? target : "/" + target};
}

Result<Address> Address::parse(const GivenAddress& given) {
  Address address{{},
                  std::string(trim(given.value)),
                  std::string(trim(given.app_name)),
                  ascii_lower(trim(given.adapter))};
  for (const std::string_view type : {kUserDataDir, kPid, kTmuxSession, kWebhookUrl}) {
    if (ascii_lower(type) == ascii_lower(trim(given.type))) address.type = type;
  }
  if (address.type.empty())
    return refuse("type", "must be one of: userDataDir, pid, tmuxSession, webhookUrl");
  TRY(check_value(address));
  if (address.app_name.size() > 128 || printable(address.app_name) != address.app_name) {
    return refuse("app_name", "must be printable text of at most 128 bytes");
  }
  if (address.adapter.empty()) address.adapter = address.type == kWebhookUrl ? "webhook" : "tmux";
  return address;
}

Status Deliverers::can_deliver(const Address& address) const {
  const bool is_url = address.type == Address::kWebhookUrl;
  if (address.adapter == "tmux" || address.adapter == "webhook") {
    if (is_url != (address.adapter == "webhook"))
      return refuse("adapter", fmt::format("cannot deliver to a {} address", address.type));
  } else if (std::ranges::count(adapters, address.adapter) == 0) {
    return refuse("adapter",
                  "must be tmux, webhook, or the name of one of config.toml's [[wake.adapters]]");
  }
  const std::optional<WebhookUrl> url = is_url ? WebhookUrl::parse(address.value) : std::nullopt;
  if (!url || is_loopback(url->host)) return ok();
  if (std::ranges::count(allowed_hosts, url->host) == 0) {
    return refuse("value", "must be on loopback, or on a host in config.toml's wake.allowed_hosts");
  }
  if (!url->secure) return refuse("value", "must use https, since it is not on loopback");
  return ok();
}

Result<std::optional<Address>> read_envelope(
    const std::function<std::string(const char*)>& variable, const Deliverers& deliverers) {
  const auto either = [&](const char* name, const char* other_name) {
    const std::string value(trim(variable(name)));
    return value.empty() ? std::string(trim(variable(other_name))) : value;
  };
  const std::string value = either("ROLLCALL_INSTANCE_ADDRESS", "NEO_HARNESS_INSTANCE_ADDRESS");
  const std::string type =
      either("ROLLCALL_INSTANCE_ADDRESS_TYPE", "NEO_HARNESS_INSTANCE_ADDRESS_TYPE");
  if (value.empty() && type.empty()) return std::optional<Address>();
  if (value.empty())
    return invalid("ROLLCALL_INSTANCE_ADDRESS_TYPE is set, but ROLLCALL_INSTANCE_ADDRESS is not");
  if (type.empty())
    return invalid("ROLLCALL_INSTANCE_ADDRESS is set, but ROLLCALL_INSTANCE_ADDRESS_TYPE is not");
  Result<Address> address =
      Address::parse({type, value, variable("ROLLCALL_APP_NAME"), variable("ROLLCALL_ADAPTER")});
  const Status usable = address ? deliverers.can_deliver(address.value()) : address.error();
  if (!usable)
    return invalid("The ROLLCALL_INSTANCE_ADDRESS variables are not usable: {}",
                   usable.error().message);
  return std::optional(std::move(address).value());
}

}  // namespace rollcall
