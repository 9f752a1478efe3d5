#include "net/http/message.h"

#include <boost/beast/http/status.hpp>
#include <fmt/format.h>

namespace rollcall::http {

void Incoming::reset() {
  for (std::string* text : {&host, &authorization, &last_event_id, &body}) text->clear();
  if (body.capacity() > 4 * limits::kKiB) body.shrink_to_fit();
  host_count = 0;
  origin.reset();
  wants_event_stream = wants_minimal_reply = expects_continue = false;
  mcp = {};
}

Outgoing Outgoing::refusal(const Error& error) {
  Outgoing response{.status = http_status(error.code), .body = dump(error.to_json())};
  if (error.code == Code::kUnauthorized) response.headers = "WWW-Authenticate: Bearer\r\n";
  if (error.code == Code::kMethodNotAllowed)
    response.headers = "Allow: " + text_at(error.details, "allow") + "\r\n";
  if (response.status == 503) response.headers = "Retry-After: 1\r\n";
  return response;
}

void write_head(std::string& out, const Outgoing& response, bool chunked, bool keep_alive) {
  const auto reason =
      obsolete_reason(boost::beast::http::int_to_status(static_cast<unsigned>(response.status)));
  out += "HTTP/1.1 ";
  out += fmt::format_int(response.status).c_str();
  out += ' ';
  out.append(reason.data(), reason.size());
  out += "\r\nContent-Type: ";
  out += response.media_type;
  out += "\r\nCache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n";
  out += response.headers;
  if (!keep_alive) out += "Connection: close\r\n";
  if (!response.replay) {
    out += "Content-Length: ";
    out += fmt::format_int(response.body.size()).c_str();
    out += "\r\n";
  } else if (chunked) {
    out += "Transfer-Encoding: chunked\r\n";
  }
  out += "\r\n";
}

}  // namespace rollcall::http
