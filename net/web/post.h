// The daemon's one way of calling out over HTTP. It blocks, and follows no redirect.
#pragma once

#include <functional>

#include "core/base/error.h"
#include "core/base/time.h"

namespace rollcall {

struct WebPost {
  std::string url;
  std::string content_type;
  std::string body;
  Duration timeout{};
  std::string ca_file;          // Empty for the system's authorities.
  size_t most_reply_bytes = 0;  // With 0, only the status is waited for.
  std::function<bool()> is_abandoned;
};

struct WebReply {
  long status = 0;
  std::string body;
};

// An error's message is timeout, tls_failed, connection_lost, http_error or unreachable.
Result<WebReply> post_to_web(const WebPost& post);

}  // namespace rollcall
