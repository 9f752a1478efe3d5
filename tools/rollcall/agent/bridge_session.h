#pragma once

#include <map>
#include <string>

#include "net/api/mcp.h"
#include "tools/rollcall/agent/base_report.h"
#include "tools/rollcall/cli/daemon_link.h"

namespace rollcall {

// What a bridge does with the daemon: it serves tool calls on behalf of its harness's conversation,
// and keeps that conversation on the roll. For one thread.
class BridgeSession {
 public:
  BridgeSession(const Home& home, int64_t harness_pid, bool presence);

  // The name that the MCP client gave for itself.
  void meet(std::string_view client_name);

  Result<std::string> serve(const mcp::Call& call);

  // For any thread. While it is set, a call that takes long is given up.
  std::atomic<bool>& abandoned() { return daemon_.abandoned; }

  // Sends a heartbeat, if this bridge has a presence, and says when the next is due.
  Duration keep_present();

  // The harness is done with this bridge, and lives on.
  void leave();

 private:
  Report report(Report::Kind kind, const Json& meta = {}) const;
  Result<std::string> send(const Report& report);
  Result<std::string> register_caller(const mcp::Call& call);
  Result<std::string> serve_without_presence(const Operation& operation, Json args);

  const Home home_;
  DaemonLink daemon_;
  const int64_t harness_pid_;
  const bool presence_;
  const Envelope envelope_;
  std::string harness_ = "mcp";
  std::string session_guess_;
  bool warned_ = false;
  std::string instance_id_;  // The last that the daemon named as this conversation's.
  Duration stale_after_ = std::chrono::seconds(120);
  std::map<std::string, Report> conversations_;  // Each one's last report, to end it with.
};

}  // namespace rollcall
