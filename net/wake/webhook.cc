#include "net/wake/delivery.h"
#include "net/web/post.h"

namespace rollcall {

Status post_webhook(const std::string& address, const WebhookNotice& body,
                    const WakeConfig& config) {
  // From its parts, so that libcurl cannot find another host in it than the one that was allowed.
  const WebhookUrl url = *WebhookUrl::parse(address);
  const Result<WebReply> reply =
      post_to_web({.url = (url.secure ? "https://" : "http://") + url.authority + url.target,
                   .content_type = "application/json",
                   .body = encode(body),
                   .timeout = config.timeout,
                   .ca_file = config.ca_file});
  if (!reply) return undelivered(reply.error().message);
  const long hundreds = reply.value().status / 100;
  if (hundreds == 2) return ok();
  return undelivered(hundreds == 3 ? "redirected" : "http_error");
}

}  // namespace rollcall
