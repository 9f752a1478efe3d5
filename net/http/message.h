// An HTTP exchange, reduced to what rollcall looks at.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "net/api/mcp.h"
#include "net/handlers/replay.h"

namespace rollcall::http {

struct Incoming {
  std::string method;
  std::string target;
  bool is_http_1_0 = false;
  int host_count = 0;
  std::string host;
  std::optional<std::string> origin;
  std::string authorization;
  std::string last_event_id;
  bool wants_event_stream = false;
  bool wants_minimal_reply = false;
  bool expects_continue = false;
  mcp::Transport mcp;
  std::string body;

  std::string_view path() const { return std::string_view(target).substr(0, target.find('?')); }
  // Empties it for the next request, keeping the small buffers.
  void reset();
};

struct Outgoing {
  int status = 200;
  std::string_view media_type = kJsonType;
  std::string body;
  std::string headers;             // Whole lines, each ending in CRLF.
  std::shared_ptr<Replay> replay;  // If set, its pages are the body.

  static Outgoing refusal(const Error& error);
};

// The status line and headers. A replay's body is chunked, if the client can take that.
void write_head(std::string& out, const Outgoing& response, bool chunked, bool keep_alive);

}  // namespace rollcall::http
