#include "tools/bench/dialects.h"

#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

namespace rollcall::bench {
namespace {

std::string heartbeat_body(unsigned context_percent) {
  return fmt::format(R"({{"context_percent":{}}})", context_percent);
}

[[noreturn]] void refuse(const std::string& reply) {
  throw std::runtime_error("a write was not acknowledged: " + reply);
}

class Http : public Dialect {
 public:
  explicit Http(std::string token) : token_(std::move(token)) {}

  std::string heartbeat(std::string_view instance_id, unsigned context_percent) override {
    return post(fmt::format("/v1/instances/{}/heartbeat", instance_id),
                heartbeat_body(context_percent));
  }
  std::string report(const Json& fields) override { return post("/v1/reports", dump(fields)); }
  std::string batch(const Json& fields) override { return post("/v1/events", dump(fields)); }

  bool take_reply(std::string& in, std::string&) override {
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
  std::string post(std::string_view path, std::string_view body) const {
    return fmt::format(
        "POST {} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {}\r\n"
        "Content-Length: {}\r\n\r\n{}",
        path, token_, body.size(), body);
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
  bool take_reply(std::string& in, std::string&) override {
    if (in.starts_with('-') || in.find("\n-") != in.npos) refuse(in);
    if (std::ranges::count(in, '\n') < 2 * commands_) return false;
    in.clear();
    return true;
  }

 private:
  static constexpr std::string_view kAdd = "$4\r\nXADD\r\n$6\r\nevents\r\n$1\r\n*\r\n";
  ptrdiff_t commands_ = 1;  // In each request.
};

// As much of HTTP/2 as one small call at a time needs. Headers are sent whole and never decoded:
// a call that fails has no message, and that is how failure is seen.
class Grpc : public Dialect {
 public:
  std::string heartbeat(std::string_view instance_id, unsigned context_percent) override {
    std::string out;
    if (next_stream_ == 1) greet(out);
    const std::string put =
        "\x0a" + counted(instance_id) + "\x12" + counted(heartbeat_body(context_percent));
    add_frame(out, kHeaders, kEndHeaders, next_stream_, headers_);
    add_frame(out, kData, kEndStream, next_stream_, '\0' + big_endian(put.size()) + put);
    next_stream_ += 2;
    has_message_ = false;
    return out;
  }

  bool take_reply(std::string& in, std::string& out) override {
    bool ended = false;
    while (in.size() >= kFrameHeaderBytes) {
      const size_t length = static_cast<uint8_t>(in[0]) << 16 | static_cast<uint8_t>(in[1]) << 8 |
                            static_cast<uint8_t>(in[2]);
      if (in.size() < kFrameHeaderBytes + length) break;
      const char type = in[3];
      const char flags = in[4];
      const std::string payload = in.substr(kFrameHeaderBytes, length);
      if (type == kSettings && !(flags & kAck)) add_frame(out, kSettings, kAck, 0, "");
      if (type == kPing && !(flags & kAck)) add_frame(out, kPing, kAck, 0, payload);
      if (type == kReset || type == kGoAway) refuse("the stream was reset");
      if (type == kData && length > 0) has_message_ = true;
      if (type == kHeaders && (flags & kEndStream)) ended = true;
      in.erase(0, kFrameHeaderBytes + length);
    }
    if (ended && !has_message_) refuse("the call ended without a message");
    return ended;
  }

 private:
  static constexpr size_t kFrameHeaderBytes = 9;
  static constexpr char kData = 0, kHeaders = 1, kReset = 3, kSettings = 4, kPing = 6, kGoAway = 7,
                        kWindowUpdate = 8;
  static constexpr char kEndStream = 1, kAck = 1, kEndHeaders = 4;

  static std::string big_endian(uint32_t n) {
    return {static_cast<char>(n >> 24), static_cast<char>(n >> 16), static_cast<char>(n >> 8),
            static_cast<char>(n)};
  }

  // HPACK and Protocol Buffers agree on strings under 127 bytes.
  static std::string counted(std::string_view text) {
    return static_cast<char>(text.size()) + std::string(text);
  }

  static std::string header(std::string_view name, std::string_view value) {
    return '\0' + counted(name) + counted(value);
  }

  static void add_frame(std::string& out, char type, char flags, uint32_t stream,
                        const std::string& payload) {
    out += big_endian(payload.size()).substr(1) + type + flags + big_endian(stream) + payload;
  }

  static void greet(std::string& out) {
    out += "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
    add_frame(out, kSettings, 0, 0, "");
    add_frame(out, kWindowUpdate, 0, 0, big_endian(1 << 30));
  }

  const std::string headers_ =
      header(":method", "POST") + header(":scheme", "http") +
      header(":path", "/etcdserverpb.KV/Put") + header(":authority", "127.0.0.1") +
      header("content-type", "application/grpc") + header("te", "trailers");
  uint32_t next_stream_ = 1;
  bool has_message_ = false;
};

}  // namespace

std::unique_ptr<Dialect> make_dialect(const Arguments& args) {
  const std::string& protocol = args.text("protocol");
  if (protocol == "http") return std::make_unique<Http>(args.text("token"));
  if (protocol == "resp") return std::make_unique<Resp>();
  if (protocol == "grpc") return std::make_unique<Grpc>();
  throw std::runtime_error("no such protocol: " + protocol);
}

}  // namespace rollcall::bench
