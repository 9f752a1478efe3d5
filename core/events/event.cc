#include "core/events/event.h"

namespace rollcall {
namespace {

// What the data of an event ends with, if it was logged late.
struct SpoolMark {
  std::optional<Timestamp> occurred_at;
  bool spooled = false;
};
BOOST_DESCRIBE_STRUCT(SpoolMark, (), (occurred_at, spooled))

SpoolMark spool_mark_in(std::string_view data) {
  return data.find(R"("spooled":true)") == std::string_view::npos ? SpoolMark()
                                                                  : decode<SpoolMark>(data);
}

// Its occurred_at is then the time of a record, and says nothing of the spool.
bool is_read_from_files(const events::Body& body) {
  const auto* work = events::as<events::Work>(body);
  return events::as<events::Finding>(body) ||
         (work && work->observed && !events::as<events::Own>(body));
}

}  // namespace

Draft Draft::given(InstanceId instance_id, std::string type, const Json& data) {
  std::string text = data.is_null() ? "{}" : dump(data);
  return {
      std::move(instance_id), events::read_body(type, text), {}, std::move(type), std::move(text)};
}

std::string_view Draft::type() const {
  return given_type.empty() ? events::type_of(body) : given_type;
}

std::string Draft::data() const {
  std::string text = given_type.empty() ? events::render(body) : given_data;
  if (!occurred_at) return text;
  const SpoolMark ending{occurred_at,
                         !imported && !(given_type.empty() && is_read_from_files(body))};
  if (given_type.empty()) {
    text.pop_back();
    return text.append(text.size() > 1 ? "," : "").append(encode(ending), 1);
  }
  Json marked = parse_stored(given_data);
  marked.update(as_json(ending));
  return dump(marked);
}

std::string_view Draft::mark() const {
  if (imported) return kImported;
  return !occurred_at && spool_mark_in(given_data).spooled ? kNotSpooled : "";
}

Event::Event(const EventLine& line) : EventLine(line), body(events::read_body(type, data)) {
  if ((imported() || is_read_from_files(body)) && data.size() > kTimeLength + 2) {
    occurred_at = read_time(data.substr(data.size() - kTimeLength - 2, kTimeLength));
    if (occurred_at || !as<events::Work>()) return;
  }
  if (is<events::Heartbeat>()) return;
  const SpoolMark mark = spool_mark_in(data);
  if (mark.spooled && !request_hash.ends_with(kNotSpooled))
    occurred_at = mark.occurred_at.value_or(date());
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

std::span<const events::File> files_changed_by(const Event& event) {
  if (const auto* effect = event.as<events::Effect>())
    return effect->rewritten ? std::span<const events::File>() : effect->files;
  const auto* work = event.as<events::Work>();
  if (!work || event.is<events::ToolStarted>() || work->ok == false) return {};
  return work->files;
}

}  // namespace rollcall
