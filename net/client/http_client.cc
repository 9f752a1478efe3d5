#include "net/client/http_client.h"

#include <algorithm>
#include <array>

#include <boost/beast/http/basic_parser.hpp>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

namespace rollcall {
namespace {

namespace beast = boost::beast;

class ResponseParser : public beast::http::basic_parser<false> {
 public:
  explicit ResponseParser(const BodySink& sink) : sink_(sink) {
    eager(true);
    body_limit(UINT64_MAX);
  }

  HttpResponse response;
  bool declined = false;

 private:
  using Text = beast::string_view;
  using Failure = beast::error_code;

  size_t take(Text piece) {
    const std::string_view bytes(piece.data(), piece.size());
    if (!sink_ || response.status >= 300) {
      response.body += bytes;
    } else if (!declined) {
      declined = !sink_(bytes);
    }
    return piece.size();
  }

  void on_response_impl(int status, Text, int, Failure&) override { response.status = status; }
  size_t on_body_impl(Text piece, Failure&) override { return take(piece); }
  size_t on_chunk_body_impl(uint64_t, Text piece, Failure&) override { return take(piece); }
  void on_request_impl(beast::http::verb, Text, Text, int, Failure&) override {}
  void on_field_impl(beast::http::field, Text, Text, Failure&) override {}
  // Only newer releases of Beast have this, so it cannot say `override`.
  void on_trailer_field_impl(beast::http::field, Text, Text, Failure&) {}
  void on_header_impl(Failure&) override {}
  void on_body_init_impl(const boost::optional<uint64_t>&, Failure&) override {}
  void on_chunk_header_impl(uint64_t, Text, Failure&) override {}
  void on_finish_impl(Failure&) override {}

  const BodySink& sink_;
};

}  // namespace

Status HttpClient::connect(const std::string& socket_path) {
  disconnect();
  sockaddr_un address{.sun_family = AF_UNIX};
  socket_path.copy(address.sun_path, sizeof address.sun_path - 1);
  socket_ = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (::connect(socket_, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0) return ok();
  Error error = system_failure("reach the daemon");
  disconnect();
  return error;
}

bool HttpClient::is_connected() {
  pollfd watch{socket_, POLLIN, 0};
  if (socket_ >= 0 && poll(&watch, 1, 0) != 0) disconnect();
  return socket_ >= 0;
}

void HttpClient::disconnect() {
  if (socket_ >= 0) close(std::exchange(socket_, -1));
}

Status HttpClient::wait_for(short events, Deadline deadline) const {
  pollfd watch{socket_, events, 0};
  while (!has_passed(deadline)) {
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
    if (poll(&watch, 1, static_cast<int>(std::clamp<int64_t>(left.count(), 0, 60'000))) > 0)
      return ok();
  }
  return fail(Code::kUnavailable, "The daemon did not answer in time");
}

Status HttpClient::wait_for_answer(Deadline deadline) const {
  constexpr std::chrono::milliseconds kStep(250);
  for (auto waited = kStep;
       on_silence && deadline_in(kStep) < deadline && !wait_for(POLLIN, deadline_in(kStep));
       waited += kStep)
    TRY(on_silence(waited));
  return ok();
}

Status HttpClient::transmit(std::string_view bytes, Deadline deadline) const {
  while (!bytes.empty()) {
    const ssize_t count = ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count >= 0) {
      bytes.remove_prefix(static_cast<size_t>(count));
    } else if (errno == EAGAIN) {
      TRY(wait_for(POLLOUT, deadline));
    } else {
      break;  // The server may have refused early; its answer says more than our errno.
    }
  }
  return ok();
}

Result<HttpResponse> HttpClient::receive(Deadline deadline, const BodySink& sink) {
  TRY(wait_for_answer(deadline));
  ResponseParser parser(sink);
  std::string unread;
  std::array<char, 65536> buffer;
  while (!parser.is_done() && !parser.declined) {
    TRY(wait_for(POLLIN, deadline));
    const ssize_t count = read(socket_, buffer.data(), buffer.size());
    if (count <= 0)
      return fail(Code::kUnavailable, "The daemon went away before it had answered in full");
    unread.append(buffer.data(), static_cast<size_t>(count));
    beast::error_code failure;
    while (!failure && !unread.empty() && !parser.is_done()) {
      unread.erase(0, parser.put(boost::asio::buffer(unread), failure));
    }
    if (failure && failure != beast::http::error::need_more) {
      return fail(Code::kInternal, "The daemon's answer is not HTTP: {}", failure.message());
    }
  }
  if (!parser.is_done() || !parser.keep_alive()) disconnect();
  return std::move(parser.response);
}

Result<HttpResponse> HttpClient::send(const HttpRequest& request, Deadline deadline,
                                      const BodySink& sink) {
  const std::string bytes = fmt::format(
      "{} {} HTTP/1.1\r\nHost: localhost\r\nAccept: {}\r\n{}Content-Length: {}\r\n\r\n{}",
      request.method, request.target, request.accept, request.more_headers, request.body.size(),
      request.body);
  const Status sent = transmit(bytes, deadline);
  Result<HttpResponse> response = sent ? receive(deadline, sink) : sent.error();
  if (!response) disconnect();
  return response;
}

std::string percent_encode(std::string_view text) {
  std::string encoded;
  for (const unsigned char c : text) {
    const bool plain = std::isalnum(c) || c == '-' || c == '_' || c == '.';
    encoded += plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return encoded;
}

}  // namespace rollcall
