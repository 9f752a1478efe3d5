#include "net/api/mcp.h"

#include <algorithm>
#include <array>

#include "core/base/crypto.h"
#include "core/base/text.h"
#include "core/base/version.h"
#include "net/api/mcp_tools.h"

namespace rollcall::mcp {
namespace {

std::string_view instructions_for(const Transport& transport) {
  if (transport.is_guest)
    return "rollcall records your work automatically, and has no tools in a sandbox.";
  return instructions(transport.is_bridge);
}

constexpr std::string_view kModern = "2026-07-28";
constexpr std::string_view kBatchingVersion = "2025-03-26";
constexpr std::array<std::string_view, 4> kLegacy = {"2025-11-25", "2025-06-18", kBatchingVersion,
                                                     "2024-11-05"};
constexpr std::string_view kVersionKey = "io.modelcontextprotocol/protocolVersion";
constexpr std::string_view kCapabilitiesKey = "io.modelcontextprotocol/clientCapabilities";
constexpr std::string_view kInstancesUri = "rollcall://instances";
constexpr size_t kLargestBatch = 64;

enum RpcCode {
  kParseError = -32700,
  kInvalidRequest = -32600,
  kMethodNotFound = -32601,
  kInvalidParams = -32602,
  kInternalError = -32603,
  kResourceNotFound = -32002,
  kHeaderMismatch = -32020,
  kUnsupportedVersion = -32022,
};

bool is_legacy(std::string_view version) { return std::ranges::count(kLegacy, version) > 0; }
Json server_info() { return {{"name", "rollcall"}, {"version", version()}}; }

Json capabilities() {
  return {{"tools", Json::object()}, {"resources", Json::object()}, {"prompts", Json::object()}};
}

// Clients reject "id": null, so an id that could not be read is left out.
Json error_reply(const Json& id, RpcCode code, std::string_view text, Json data = {}) {
  Json reply = {{"jsonrpc", "2.0"}};
  if (!id.is_null()) reply["id"] = id;
  reply["error"] = {{"code", code}, {"message", text}};
  put(reply["error"], "data", std::move(data));
  return reply;
}

Json result_reply(const Json& id, bool modern, Json result, bool cacheable) {
  if (modern) {
    result["resultType"] = "complete";
    result["_meta"]["io.modelcontextprotocol/serverInfo"] = server_info();
    if (cacheable) result.update({{"ttlMs", 0}, {"cacheScope", "private"}});
  }
  return {{"jsonrpc", "2.0"}, {"id", id}, {"result", std::move(result)}};
}

std::string decode_header(std::string_view value) {
  value = trim(value);
  if (!value.starts_with("=?base64?") || !value.ends_with("?=") || value.size() < 11)
    return std::string(value);
  return from_base64(value.substr(9, value.size() - 11)).value_or("");
}

// Works out what one well-formed request needs.
class Request {
 public:
  Request(Message& message, Json id, const Transport& transport)
      : message_(message),
        id_(std::move(id)),
        transport_(transport),
        meta_(at(message.params, "_meta")),
        modern_(has(meta_, kVersionKey) || message.method == "server/discover" ||
                transport.version == kModern) {}

  void handle() {
    if (modern_ ? check_modern() : check_legacy()) dispatch();
  }

 private:
  bool refuse(int http_status, RpcCode code, std::string_view text, Json data = {}) {
    message_.reply = error_reply(id_, code, text, std::move(data));
    message_.http_status = http_status;
    return false;
  }

  void reply(Json result, bool cacheable = true) {
    message_.reply = result_reply(id_, modern_, std::move(result), cacheable);
  }

  bool check_legacy() {
    if (!transport_.version || is_legacy(*transport_.version) || message_.method == "initialize")
      return true;
    return refuse(400, kInvalidRequest, "Unsupported MCP-Protocol-Version",
                  {{"supported", kLegacy}});
  }

  bool check_modern() {
    const std::string& asked = text_at(meta_, kVersionKey);
    const bool over_http = !transport_.is_bridge;
    if (asked.empty() || !at(meta_, kCapabilitiesKey).is_object()) {
      return refuse(400, kInvalidParams,
                    fmt::format("params._meta needs {} and {}", kVersionKey, kCapabilitiesKey));
    }
    if (over_http && transport_.version != asked) {
      return refuse(400, kHeaderMismatch,
                    "The MCP-Protocol-Version header must equal the version in _meta");
    }
    if (asked != kModern) {
      return refuse(400, kUnsupportedVersion, "Unsupported protocol version",
                    {{"supported", {kModern}}, {"requested", asked}});
    }
    if (over_http && transport_.method != message_.method) {
      return refuse(400, kHeaderMismatch, "The Mcp-Method header must equal the method");
    }
    const bool named = message_.method == "tools/call" || message_.method == "prompts/get" ||
                       message_.method == "resources/read";
    const std::string& name =
        text_at(message_.params, message_.method == "resources/read" ? "uri" : "name");
    if (over_http && named && (!transport_.name || decode_header(*transport_.name) != name)) {
      return refuse(400, kHeaderMismatch,
                    "The Mcp-Name header must equal the name or uri in params");
    }
    return true;
  }

  void dispatch() {
    const std::string& method = message_.method;
    if (method == "tools/call") {
      call_tool();
    } else if (method == "resources/read") {
      read_resource();
    } else if (method == "server/discover") {
      reply({{"supportedVersions", {kModern}},
             {"capabilities", capabilities()},
             {"instructions", instructions_for(transport_)}});
    } else if (method == "initialize" && !modern_) {
      const std::string& asked = text_at(message_.params, "protocolVersion");
      reply({{"protocolVersion", is_legacy(asked) ? asked : kLegacy[0]},
             {"capabilities", capabilities()},
             {"serverInfo", server_info()},
             {"instructions", instructions_for(transport_)}});
    } else if (method == "ping" && !modern_) {
      reply(Json::object());
    } else if (method == "prompts/get") {
      refuse(200, kInvalidParams, "rollcall has no prompts");
    } else if (Json listed = list(method); listed.is_null()) {
      refuse(modern_ ? 404 : 200, kMethodNotFound, "Method not found: " + shorten(method, 80));
    } else if (has(message_.params, "cursor")) {
      refuse(200, kInvalidParams, "Unknown cursor: the list has one page");
    } else {
      reply(std::move(listed));
    }
  }

  Json list(std::string_view method) const {
    if (method == "tools/list")
      return {{"tools", transport_.is_guest ? Json::array() : tool_list(transport_.is_bridge)}};
    if (method == "prompts/list") return {{"prompts", Json::array()}};
    if (method == "resources/templates/list") return {{"resourceTemplates", Json::array()}};
    if (method != "resources/list") return {};
    const Json instances = {
        {"uri", kInstancesUri},
        {"name", "instances"},
        {"mimeType", kJsonType},
        {"description", "The agents that rollcall knows of, with their status."}};
    return {{"resources", Json::array({instances})}};
  }

  void call_tool() {
    const std::string& name = text_at(message_.params, "name");
    const Json& arguments = at(message_.params, "arguments");
    const Operation* operation = find_tool(name);
    if (!operation) {
      refuse(200, kInvalidParams, "Unknown tool: " + shorten(name, 80));
    } else if (!arguments.is_null() && !arguments.is_object()) {
      refuse(200, kInvalidParams, "params.arguments must be an object");
    } else {
      message_.call =
          Call{id_, modern_, false, operation, tool_arguments(*operation, arguments), meta_};
    }
  }

  void read_resource() {
    const std::string& uri = text_at(message_.params, "uri");
    if (uri != kInstancesUri) {
      refuse(200, modern_ ? kInvalidParams : kResourceNotFound, "Resource not found",
             {{"uri", uri}});
      return;
    }
    const Operation& operation = operation_named("list_instances");
    message_.call = Call{id_, modern_, true, &operation, tool_arguments(operation, {}), meta_};
  }

  Message& message_;
  const Json id_;
  const Transport& transport_;
  const Json& meta_;
  const bool modern_;
};

Message malformed(const Json& id, RpcCode code, std::string_view why) {
  return {.reply = error_reply(id, code, why), .http_status = 400};
}

Message receive_one(const Json& sent, const Transport& transport) {
  const Json& id = at(sent, "id");
  const bool usable_id = id.is_string() || id.is_number_integer();
  const bool is_response = sent.contains("result") || sent.contains("error");
  Message message{.method = text_at(sent, "method"), .params = at(sent, "params")};
  if (text_at(sent, "jsonrpc") != "2.0" || (message.method.empty() && !is_response) ||
      (!message.method.empty() && sent.contains("id") && !usable_id) ||
      !(message.params.is_null() || message.params.is_object())) {
    return malformed(usable_id ? id : Json(), kInvalidRequest, "Not a valid JSON-RPC 2.0 message");
  }
  if (usable_id && !message.method.empty()) Request(message, id, transport).handle();
  return message;
}

// Whatever can be made out of the id of a message that is refused unread. Without it, the sender
// would wait for ever for an answer.
Json id_in(std::string_view text) {
  Json id;
  bool id_is_next = false;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth != 1) return depth == 0;
    if (id_is_next && (parsed.is_string() || parsed.is_number_integer())) id = parsed;
    id_is_next = event == Json::parse_event_t::key && parsed == "id";
    return id_is_next;
  };
  std::ignore = Json::parse(mend_surrogates(text), watch, false);
  return id;
}

// It may be JSON that only rollcall's own rules refuse: a repeated key, or deep nesting.
Message unreadable(std::string_view text, const Error& why) {
  if (!Json::accept(mend_surrogates(text))) return malformed({}, kParseError, why.message);
  return malformed(id_in(text), kInvalidRequest, why.message);
}

}  // namespace

Delivery receive(std::string_view text, const Transport& transport) {
  constexpr size_t kEnvelopeDepth = 2;
  const Result<Json> parsed = parse_json(text, limits::kNesting + kEnvelopeDepth);
  if (!parsed) return {{unreadable(text, parsed.error())}};
  const Json& sent = parsed.value();
  if (!sent.is_array()) return {{receive_one(sent, transport)}};

  const bool batching =
      transport.version ? transport.version == kBatchingVersion : !transport.is_bridge;
  if (!batching || sent.empty() || sent.size() > kLargestBatch) {
    return {{malformed({}, kInvalidRequest,
                       "A batch needs protocol version 2025-03-26, and 1 to 64 messages")}};
  }
  Delivery delivery{.is_batch = true};
  for (const Json& one : sent) delivery.messages.push_back(receive_one(one, transport));
  return delivery;
}

std::string Delivery::response() const {
  Json replies = Json::array();
  for (const Message& message : messages) {
    if (!message.reply.is_null()) replies.push_back(message.reply);
  }
  if (replies.empty()) return {};
  return dump(is_batch ? replies : replies[0]);
}

Json answer(const Call& call, const Result<std::string>& outcome) {
  const ToolResult result = tool_result(*call.operation, call.arguments, outcome);
  if (call.is_resource) {
    if (result.is_error) return error_reply(call.id, kInternalError, outcome.error().message);
    const Json content = {{"uri", kInstancesUri}, {"mimeType", kJsonType}, {"text", result.text}};
    return result_reply(call.id, call.modern, {{"contents", Json::array({content})}}, true);
  }
  Json reply = {{"content", Json::array({{{"type", "text"}, {"text", result.text}}})}};
  if (result.is_error) reply["isError"] = true;
  return result_reply(call.id, call.modern, std::move(reply), false);
}

Json oversize_reply(std::string_view start) {
  return error_reply(id_in(start), kInvalidRequest, "The message is too large; the limit is 1 MiB");
}

}  // namespace rollcall::mcp
