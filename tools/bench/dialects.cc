#include "tools/bench/dialects.h"

#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

namespace rollcall::bench {
namespace {

[[noreturn]] void refuse(const std::string& reply) {
  throw std::runtime_error("a write was not acknowledged: " + reply);
}

class Http : public Dialect {
 public:
  explicit Http(std::string token) : token_(std::move(token)) {}

  std::string heartbeat(std::string_view instance_id, unsigned context_percent) override {
    return post(fmt::format("/v1/instances/{}/heartbeat", instance_id),
                fmt::format(R"({{"context_percent":{}}})", context_percent));
  }
  // As a hook sends it.
  std::string report(const Json& fields) override {
    return post("/v1/reports", dump(fields), "Prefer: return=minimal\r\n");
  }
  std::string batch(const Json& fields) override { return post("/v1/events", dump(fields)); }

  bool take_reply(std::string& in) override {
    constexpr std::string_view kLength = "Content-Length: ";
    const size_t blank_line = in.find("\r\n\r\n");
    if (blank_line == in.npos) return false;
    const size_t length = in.find(kLength);
    if (length > blank_line) refuse(in);
    const size_t body = blank_line + 4;
    if (in.size() < body + std::strtoul(&in[length + kLength.size()], nullptr, 10)) return false;
    if (!in.starts_with("HTTP/1.1 20") || in.rfind("\"seq\":") == in.npos) refuse(in);
    in.clear();
    return true;
  }

 private:
  std::string post(std::string_view path, std::string_view body,
                   std::string_view headers = {}) const {
    return fmt::format(
        "POST {} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {}\r\n"
        "{}Content-Length: {}\r\n\r\n{}",
        path, token_, headers, body.size(), body);
  }

  const std::string token_;
};

// An XADD for each event, with the same fields.
class Resp : public Dialect {
 public:
  std::string heartbeat(std::string_view instance_id, unsigned context_percent) override {
    const std::string percent = std::to_string(context_percent);
    return fmt::format(
        "*7\r\n{}$11\r\ninstance_id\r\n${}\r\n{}\r\n$15\r\ncontext_percent\r\n${}\r\n{}\r\n", kAdd,
        instance_id.size(), instance_id, percent.size(), percent);
  }

  std::string report(const Json& fields) override {
    std::string request = fmt::format("*{}\r\n{}", 3 + 2 * fields.size(), kAdd);
    for (const auto& [name, value] : fields.items()) {
      const std::string text = as_text(value);
      request += fmt::format("${}\r\n{}\r\n${}\r\n{}\r\n", name.size(), name, text.size(), text);
    }
    return request;
  }

  std::string batch(const Json& fields) override {
    std::string request;
    for (const Json& event : list_at(fields, "events")) request += report(event);
    commands_ = std::ssize(list_at(fields, "events"));
    return request;
  }

  // Each entry's id, as a line with its length and a line with its text.
  bool take_reply(std::string& in) override {
    if (in.starts_with('-') || in.find("\n-") != in.npos) refuse(in);
    if (std::ranges::count(in, '\n') < 2 * commands_) return false;
    in.clear();
    return true;
  }

 private:
  static constexpr std::string_view kAdd = "$4\r\nXADD\r\n$6\r\nevents\r\n$1\r\n*\r\n";
  ptrdiff_t commands_ = 1;  // In each request.
};

}  // namespace

std::unique_ptr<Dialect> make_dialect(const Arguments& args) {
  const std::string& protocol = args.text("protocol");
  if (protocol == "http") return std::make_unique<Http>(args.text("token"));
  if (protocol == "resp") return std::make_unique<Resp>();
  throw std::runtime_error("no such protocol: " + protocol);
}

}  // namespace rollcall::bench
