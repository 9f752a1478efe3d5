#include <array>

#include <netdb.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <unistd.h>

#include "core/base/deadline.h"
#include "core/base/text.h"
#include "core/os/files.h"
#include "net/wake/delivery.h"

namespace rollcall {
namespace {

// One POST, of which only the status is read: so a redirect is never followed.
class WebhookCall {
 public:
  WebhookCall(WebhookUrl url, const WakeConfig& config)
      : url_(std::move(url)), config_(config), deadline_(deadline_in(config.timeout)) {}

  Status send(const std::string& body) {
    TRY(connect());
    TRY(url_.secure ? open_tls() : open_plain());
    std::string request = fmt::format(
        "POST {} HTTP/1.1\r\nHost: {}\r\nUser-Agent: rollcall\r\nContent-Type: application/json\r\n"
        "Content-Length: {}\r\nConnection: close\r\n\r\n{}",
        url_.target, url_.authority, body.size(), body);
    while (!request.empty()) {
      request.erase(0, TRY(persist("connection_lost", [&] {
                      return BIO_write(stream_.get(), request.data(),
                                       static_cast<int>(request.size()));
                    })));
    }
    std::string answer;
    constexpr size_t kUpToStatus = std::string_view("HTTP/1.1 200").size();
    for (std::array<char, 4096> buffer; answer.size() < kUpToStatus;) {
      answer.append(buffer.data(), TRY(persist("connection_lost", [&] {
                      return BIO_read(stream_.get(), buffer.data(), buffer.size());
                    })));
    }
    if (!answer.starts_with("HTTP/1.") || answer[9] != '2')
      return undelivered(answer[9] == '3' ? "redirected" : "http_error");
    return ok();
  }

 private:
  Status wait_for(short events) const {
    pollfd watch{socket_.get(), events, 0};
    const auto left =
        std::chrono::ceil<Duration>(deadline_ - std::chrono::steady_clock::now()).count();
    if (left <= 0 || poll(&watch, 1, static_cast<int>(left)) == 0) return undelivered("timeout");
    return ok();
  }

  // Repeats a non-blocking step until it gets somewhere.
  template <class Step>
  Result<size_t> persist(const char* failure, Step step) {
    while (true) {
      if (const auto done = step(); done > 0) return static_cast<size_t>(done);
      if (!BIO_should_retry(stream_.get())) return undelivered(failure);
      TRY(wait_for(BIO_should_read(stream_.get()) ? POLLIN : POLLOUT));
    }
  }

  Status connect() {
    const addrinfo hints{.ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (getaddrinfo(url_.host.c_str(), std::to_string(url_.port).c_str(), &hints, &found) != 0)
      return undelivered("unreachable");
    const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, &freeaddrinfo);
    for (; found; found = found->ai_next) {
      socket_ = Descriptor(socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
      if (::connect(socket_.get(), found->ai_addr, found->ai_addrlen) != 0 && errno != EINPROGRESS)
        continue;
      TRY(wait_for(POLLOUT));
      if (BIO_sock_error(socket_.get()) == 0) return ok();
    }
    return undelivered("unreachable");
  }

  Status open_plain() {
    stream_.reset(BIO_new_socket(socket_.get(), BIO_NOCLOSE));
    return ok();
  }

  Status open_tls() {
    const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context(
        SSL_CTX_new(TLS_client_method()), &SSL_CTX_free);
    const int trusted = config_.ca_file.empty()
                            ? SSL_CTX_set_default_verify_paths(context.get())
                            : SSL_CTX_load_verify_file(context.get(), config_.ca_file.c_str());
    SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
    SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
    stream_.reset(
        BIO_push(BIO_new_ssl(context.get(), 1), BIO_new_socket(socket_.get(), BIO_NOCLOSE)));
    SSL* tls = nullptr;
    BIO_get_ssl(stream_.get(), &tls);
    if (trusted != 1 || !tls || SSL_set1_host(tls, url_.host.c_str()) != 1)
      return undelivered("tls_failed");
    SSL_set_tlsext_host_name(tls, url_.host.c_str());
    TRY(persist("tls_failed", [&] { return BIO_do_handshake(stream_.get()); }));
    return ok();
  }

  const WebhookUrl url_;
  const WakeConfig& config_;
  const Deadline deadline_;
  Descriptor socket_;
  std::unique_ptr<BIO, decltype(&BIO_free_all)> stream_{nullptr, &BIO_free_all};
};

}  // namespace

Status post_webhook(const std::string& url, const Json& body, const WakeConfig& config) {
  return WebhookCall(*WebhookUrl::parse(url), config).send(dump(body));
}

}  // namespace rollcall
