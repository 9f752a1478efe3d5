// The adapters. They block, so they run on threads of their own.
// A failure's message is a reason from a closed list, since it goes into the log.
#pragma once

#include <string>

#include "core/home/wake_config.h"
#include "core/json/codec.h"
#include "net/engine/presence.h"
#include "projections/registry/instance.h"

namespace rollcall {

// All that is ever typed. It has no y, no n and no digit, so it answers no prompt by accident.
inline constexpr std::string_view kWakePhrase = "rollcall: check messages";

inline Error undelivered(std::string reason) { return {Code::kUnavailable, std::move(reason), {}}; }

// The process that a pid or userDataDir address leads to; none for the other types.
Result<int64_t> addressed_pid(const Presence::Route& route);

struct Pane {
  std::string socket;  // Empty for tmux's default server.
  std::string id;
};

// The one pane that the address names, if the instance's own process is in its foreground.
Result<Pane> find_pane(const Presence::Route& route);
Status type_phrase(const Pane& pane);
Status press_enter(const Pane& pane);

struct WakeNotice {
  InstanceId instance_id;
  Seq seq;  // Of the message.
  InstanceState state = InstanceState::kUnknown;

  static constexpr std::string_view kRequired = "instance_id seq state";
};
BOOST_DESCRIBE_STRUCT(WakeNotice, (), (instance_id, seq, state))

struct WebhookNotice : WakeNotice {
  std::string message;

  static constexpr std::string_view kRequired = "message";
};
BOOST_DESCRIBE_STRUCT(WebhookNotice, (WakeNotice), (message))

Status post_webhook(const std::string& url, const WebhookNotice& body, const WakeConfig& config);

// Gives the command `notice`, with the address, as JSON on its standard input.
Status run_adapter(const WakeConfig::Adapter& adapter, const Presence::Route& route,
                   const WakeNotice& notice, Duration timeout);

}  // namespace rollcall
