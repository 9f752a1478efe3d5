#include "core/events/types.h"

namespace rollcall::events {

std::string_view type_of(const Body& body) {
  return std::visit([](const auto& data) { return data.kType; }, body);
}

std::string render(const Body& body) {
  return std::visit([](const auto& data) { return encode(data); }, body);
}

Body read_body(std::string_view type, std::string_view data) {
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

}  // namespace rollcall::events
