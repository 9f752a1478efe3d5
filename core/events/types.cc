#include "core/events/types.h"

#include "core/base/text.h"

namespace rollcall::events {
namespace {

// Most of a log is heartbeats with only a percentage, and those need no JSON parser.
std::optional<uint64_t> lone_percent(std::string_view data) {
  constexpr std::string_view kOpening = R"({"context_percent":)";
  if (!data.starts_with(kOpening)) return std::nullopt;
  return parse_count(data.substr(kOpening.size(), data.size() - kOpening.size() - 1));
}

Body parse_body(std::string_view type, std::string_view data) {
  Body body;
  bool known = false;
  boost::mp11::mp_for_each<boost::mp11::mp_transform<std::type_identity, Body>>([&](auto one) {
    using Type = typename decltype(one)::type;
    if (known || Type::kType != type) return;
    known = true;
    body.emplace<Type>();
  });
  if (data != "{}") std::visit([&](auto& one) { codec::read(JsonView::parse(data), one); }, body);
  return body;
}

}  // namespace

Tokens& Tokens::operator+=(const Tokens& more) {
  boost::mp11::mp_for_each<MembersOf<Tokens>>(
      [&](auto member) { this->*member.pointer += more.*member.pointer; });
  return *this;
}

Tokens Tokens::beyond(const Tokens& earlier) const {
  Tokens added;
  boost::mp11::mp_for_each<MembersOf<Tokens>>([&](auto member) {
    added.*member.pointer = std::max<int64_t>(this->*member.pointer - earlier.*member.pointer, 0);
  });
  return added;
}

bool LogErased::is_ageing() const {
  return reason.starts_with(kAgeing) &&
         reason.find_first_not_of("0123456789dhms ", kAgeing.size()) == std::string::npos;
}

std::string_view type_of(const Body& body) {
  return std::visit([](const auto& data) { return data.kType; }, body);
}

std::string render(const Body& body) {
  return std::visit([](const auto& data) { return encode(data); }, body);
}

Body read_body(std::string_view type, std::string_view data) {
  const std::optional<uint64_t> percent =
      type == Heartbeat::kType ? lone_percent(data) : std::nullopt;
  return percent ? Heartbeat{static_cast<int>(*percent)} : parse_body(type, data);
}

}  // namespace rollcall::events
