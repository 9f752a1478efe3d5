#include "core/events/event.h"

namespace rollcall {
namespace {

// What the data of a spooled event ends with.
struct SpoolMark {
  std::optional<Timestamp> occurred_at;
  bool spooled = false;
};
BOOST_DESCRIBE_STRUCT(SpoolMark, (), (occurred_at, spooled))

}  // namespace

Draft Draft::given(InstanceId instance_id, std::string type, Json data) {
  if (data.is_null()) data = Json::object();
  events::Body body = events::read_body(type, dump(data));
  return {std::move(instance_id), std::move(body), {}, std::move(type), std::move(data)};
}

std::string_view Draft::type() const {
  return given_type.empty() ? events::type_of(body) : given_type;
}

std::string Draft::data() const {
  if (!spooled_at) return given_type.empty() ? events::render(body) : dump(given_data);
  Json marked = given_type.empty() ? parse_stored(events::render(body)) : given_data;
  marked.update(as_json(SpoolMark{spooled_at, true}));
  return dump(marked);
}

bool Draft::poses_as_spooled() const {
  return !spooled_at && json_as<SpoolMark>(given_data).spooled;
}

Event::Event(const EventLine& line) : EventLine(line), body(events::read_body(type, data)) {
  if (is<events::Heartbeat>() || data.find(R"("spooled":true)") == std::string_view::npos) return;
  const auto mark = decode<SpoolMark>(data);
  if (mark.spooled && !request_hash.ends_with(kNotSpooled))
    spooled_at = mark.occurred_at.value_or(time);
}

bool Event::observed() const {
  return std::visit(
      []<class Type>(const Type& one) {
        if constexpr (requires { one.observed; })
          return one.observed && !std::same_as<Type, events::Own>;
        return false;
      },
      body);
}

}  // namespace rollcall
