#include "core/events/types.h"

namespace rollcall::events {

std::string_view type_of(const Body& body) {
  return std::visit([](const auto& data) { return data.kType; }, body);
}

std::string render(const Body& body) {
  return std::visit([](const auto& data) { return encode(data); }, body);
}

}  // namespace rollcall::events
