#include "net/http/request_parser.h"

#include <boost/beast/http/basic_parser.hpp>

#include "core/base/text.h"

namespace rollcall::http {

namespace beast = boost::beast;

// Beast's parser without its message type, which would allocate for every header.
class RequestParser::Beast : public beast::http::basic_parser<true> {
 public:
  explicit Beast(Incoming& request) : request_(request) {
    header_limit(16 * limits::kKiB);
    body_limit(limits::kBodyBytes);
  }

 private:
  using Text = beast::string_view;
  using Failure = beast::error_code;
  using Name = beast::http::field;

  void on_request_impl(beast::http::verb, Text method, Text target, int version,
                       Failure&) override {
    request_.method.assign(method.data(), method.size());
    request_.target.assign(target.data(), target.size());
    request_.is_http_1_0 = version == 10;
  }

  // Only newer releases of Beast have this, so it cannot say `override`.
  void on_trailer_field_impl(Name, Text, Text, Failure&) {}

  void on_field_impl(Name name, Text spelling, Text text, Failure&) override {
    if (past_header_) return;  // A trailer must not become the Host.
    const std::string_view value(text.data(), text.size());
    if (name == Name::host) {
      ++request_.host_count;
      request_.host = value;
    } else if (name == Name::authorization) {
      request_.authorization = value;
    } else if (name == Name::origin) {
      request_.origin = request_.origin ? "null" : value;
    } else if (name == Name::accept) {
      request_.wants_event_stream |=
          ascii_lower(value).find("text/event-stream") != std::string::npos;
    } else if (beast::iequals(spelling, "Prefer")) {
      request_.wants_minimal_reply = beast::iequals(text, "return=minimal");
    } else if (name == Name::expect) {
      request_.expects_continue = beast::iequals(text, "100-continue");
    } else if (name == Name::unknown) {
      if (beast::iequals(spelling, "Last-Event-ID")) request_.last_event_id = value;
      if (beast::iequals(spelling, "MCP-Protocol-Version")) request_.mcp.version = value;
      if (beast::iequals(spelling, "Mcp-Method")) request_.mcp.method = value;
      if (beast::iequals(spelling, "Mcp-Name")) request_.mcp.name = value;
    }
  }

  size_t on_body_impl(Text piece, Failure&) override {
    request_.body.append(piece.data(), piece.size());
    return piece.size();
  }

  size_t on_chunk_body_impl(uint64_t, Text piece, Failure& failure) override {
    return on_body_impl(piece, failure);
  }

  // A target in absolute form, as a proxy sends it, names the host in place of the header.
  void on_header_impl(Failure&) override {
    constexpr std::string_view kScheme = "http://";
    past_header_ = true;
    std::string& target = request_.target;
    if (target.starts_with('/') || ascii_lower(target.substr(0, kScheme.size())) != kScheme) return;
    const size_t end = target.find_first_of("/?", kScheme.size());
    request_.host = target.substr(0, end).substr(kScheme.size());
    target.erase(0, end);
    if (!target.starts_with('/')) target.insert(0, "/");
  }

  void on_response_impl(int, Text, int, Failure&) override {}
  void on_body_init_impl(const boost::optional<uint64_t>&, Failure&) override {}
  void on_chunk_header_impl(uint64_t, Text, Failure&) override {}
  void on_finish_impl(Failure&) override {}

  Incoming& request_;
  bool past_header_ = false;
};

struct RequestParser::Slot {
  std::optional<Beast> parser;
};

RequestParser::RequestParser(Incoming& request)
    : request_(request), slot_(std::make_unique<Slot>()) {}
RequestParser::~RequestParser() = default;

void RequestParser::begin() {
  request_.reset();
  slot_->parser.emplace(request_);
}

Result<size_t> RequestParser::feed(std::string_view bytes) {
  beast::error_code failure;
  const size_t taken =
      slot_->parser->put(boost::asio::const_buffer(bytes.data(), bytes.size()), failure);
  if (!failure || failure == beast::http::error::need_more) return taken;
  if (failure == beast::http::error::body_limit)
    return fail(Code::kTooLarge, "The body is too large; the limit is 1 MiB");
  if (failure == beast::http::error::header_limit)
    return fail(Code::kTooLarge, "The headers are too large; the limit is 16 KiB");
  return invalid("Not valid HTTP: {}", failure.message());
}

bool RequestParser::has_header() const { return slot_->parser->is_header_done(); }
bool RequestParser::is_done() const { return slot_->parser->is_done(); }
bool RequestParser::keep_alive() const { return slot_->parser->keep_alive(); }

}  // namespace rollcall::http
