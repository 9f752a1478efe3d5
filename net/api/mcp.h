// MCP messages, in both eras: "legacy" is 2024-11-05 to 2025-11-25, and "modern" is 2026-07-28.
// Sessionless and free of I/O, so that POST /mcp and the stdio bridge share it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "net/api/operation.h"

namespace rollcall::mcp {

struct Transport {
  bool is_bridge = false;
  bool is_guest = false;  // In a sandbox, from which the daemon takes no tool's call.
  // Over HTTP, the headers MCP-Protocol-Version, Mcp-Method and Mcp-Name. For a bridge, the version
  // is the one agreed by `initialize`.
  std::optional<std::string> version;
  std::optional<std::string> method;
  std::optional<std::string> name;
};

// A request that needs the daemon: a tool call, or a read of the instance list.
struct Call {
  Json id;
  bool modern = false;
  bool is_resource = false;
  const Operation* operation = nullptr;
  Json arguments;  // Unchecked.
  Json meta;
};

// One message received. It has a reply already, or a call to make, or neither if it needs no
// answer.
struct Message {
  std::string method;
  Json params;
  Json reply;
  int http_status = 200;
  std::optional<Call> call;
};

struct Delivery {
  std::vector<Message> messages;
  bool is_batch = false;

  // What to send back once every call has its reply. Empty if nothing.
  std::string response() const;
};

Delivery receive(std::string_view text, const Transport& transport);

// The reply to a call, from what its operation gave.
Json answer(const Call& call, const Result<std::string>& outcome);

// The reply to a message that is too large, of which only the start was kept.
Json oversize_reply(std::string_view start);

}  // namespace rollcall::mcp
