// What clients send.
#include "net/api/mcp.h"
#include "tests/fuzz/targets.h"

namespace rollcall::fuzz {
namespace {

Json sample_of(std::span<const Field> fields);

Json sample_of(const Field& field) {
  switch (field.kind) {
    case Kind::kText:
    case Kind::kVerbatim:
    case Kind::kWord:
      return field.name == "tz" ? "Europe/Berlin" : "odin";
    case Kind::kChoice:
      return field.choices.front();
    case Kind::kInteger:
      return field.min;
    case Kind::kPercent:
      return "42.5%";
    case Kind::kBoolean:
      return true;
    case Kind::kTime:
      return "today 14:00";
    case Kind::kDuration:
      return "1h30m";
    case Kind::kTexts:
      return Json::array({"one", "två"});
    case Kind::kData:
      return {{"list", {1, -2.5e10, nullptr}}};
    case Kind::kRecord:
      return sample_of(field.fields);
    case Kind::kRecords:
      break;
  }
  return Json::array({sample_of(field.fields)});
}

Json sample_of(std::span<const Field> fields) {
  Json object = Json::object();
  for (const Field& field : fields) object[std::string(field.name)] = sample_of(field);
  return object;
}

// The first byte picks the operation.
void read_as_arguments(std::string_view text) {
  if (text.empty()) return;
  const Operation& operation = operations()[static_cast<uint8_t>(text[0]) % operations().size()];
  const Result<Json> sent = parse_json(text.substr(1));
  if (!sent) return check_refusal(sent.error());
  const Result<Json> checked = check_fields(operation.arguments, sent.value(), kNow);
  if (!checked) return check_refusal(checked.error());
  // A client checks arguments, and the daemon checks what the client made of them.
  const Result<Json> again = check_fields(operation.arguments, checked.value(), kNow);
  insist(again && again.value() == checked.value(), "checked arguments pass again, unchanged");
  insist(parse_json(dump(checked.value())).has_value(), "checked arguments can be sent on");
}

// A reply in the daemon's shapes that holds what was sent, long enough to need paging.
Result<std::string> echo(const mcp::Call& call) {
  const Json args = TRY(check_fields(call.operation->arguments, call.arguments, kNow));
  const Json item = {
      {"seq", 1}, {"instance_id", "a"}, {"data", args}, {"x", std::string(4000, 'x')}};
  if (call.operation->media_type == kLinesType) return fmt::format("{0}\n{0}\n{0}\n", dump(item));
  return dump({{"instances", {item, item, item}}, {"instance", item}});
}

void read_as_message(std::string_view text) {
  const std::array<mcp::Transport, 3> transports = {{
      {},
      {.is_bridge = true},
      {.version = "2026-07-28", .method = "tools/call", .name = "mcp_meta_heartbeat"},
  }};
  for (const mcp::Transport& transport : transports) {
    mcp::Delivery delivery = mcp::receive(text, transport);
    for (mcp::Message& message : delivery.messages) {
      if (message.call) message.reply = mcp::answer(*message.call, echo(*message.call));
      insist(message.reply.is_null() || has(message.reply, "result") != has(message.reply, "error"),
             "a reply has a result or an error");
    }
    const std::string response = delivery.response();
    insist(response.empty() || Json::accept(response), "a response is JSON");
    insist(response.find('\n') == std::string::npos, "a response is one line");
  }
  insist(has(mcp::oversize_reply(text), "error"), "an oversize message is refused");
}

}  // namespace

Target arguments() {
  Target target{.run = read_as_arguments};
  for (const Operation& operation : operations()) {
    const Json sample = sample_of(operation.arguments);
    insist(check_fields(operation.arguments, sample, kNow).has_value(), "the seeds are valid");
    target.seeds.push_back(static_cast<char>(target.seeds.size()) + dump(sample));
  }
  return target;
}

Target messages() {
  Target target{.run = read_as_message};
  const auto add = [&](std::string_view method, const Json& params) {
    Json message = {{"jsonrpc", "2.0"}, {"id", 1}, {"method", method}, {"params", params}};
    target.seeds.push_back(dump(message));
    message["params"]["_meta"] = {{"io.modelcontextprotocol/protocolVersion", "2026-07-28"},
                                  {"io.modelcontextprotocol/clientCapabilities", Json::object()}};
    target.seeds.push_back(dump(message));
  };
  add("initialize", {{"protocolVersion", "2025-06-18"}});
  add("resources/read", {{"uri", "rollcall://instances"}});
  for (const char* method : {"ping", "server/discover", "tools/list", "resources/list"})
    add(method, Json::object());
  for (const Operation& operation : operations()) {
    if (!operation.is_tool) continue;
    add("tools/call", {{"name", fmt::format("mcp_meta_{}", operation.name)},
                       {"arguments", sample_of(operation.arguments)}});
  }
  target.seeds.push_back(fmt::format("[{},{}]", target.seeds[0], target.seeds[2]));
  return target;
}

}  // namespace rollcall::fuzz
