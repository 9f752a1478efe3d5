#include "core/json/fields.h"

#include <algorithm>
#include <bitset>
#include <cassert>
#include <cmath>

#include <boost/container/small_vector.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/base/text.h"
#include "core/base/time_input.h"
#include "core/json/view.h"

namespace rollcall {
namespace {

// What one reading of a request or of settings goes by.
struct Reading {
  Timestamp now;
  std::string zone;
  void* request = nullptr;  // Null if the fields go into a tree.
  GivenBlanks blanks;
};

// Where the check is.
struct Place {
  Reading& reading;
  const Place* parent = nullptr;
  std::string_view name;
  size_t depth_left = limits::kNesting;

  Place inside(std::string_view field) const { return {reading, this, field, depth_left - 1}; }
  Place in_list() const { return {reading, parent, name, depth_left - 1}; }

  std::string path() const {
    const std::string outer = parent ? parent->path() : "";
    return (outer.empty() ? "" : outer + ".") + shorten(name, 80);
  }

  Error refuse(std::string_view complaint, Code code = Code::kInvalidArgument) const {
    return fail(code, "'{}' {}", path(), complaint).with("field", path());
  }
};

bool is_textual(Kind kind) {
  return kind == Kind::kText || kind == Kind::kWord || kind == Kind::kVerbatim ||
         kind == Kind::kChoice || kind == Kind::kTime || kind == Kind::kDuration;
}

template <class View>
bool is_absent(const Field& field, View value) {
  const std::optional<std::string_view> text = value.text();
  if (!text) return value.is_null();
  return field.kind != Kind::kVerbatim && field.blank_is_absent && trim(*text).empty();
}

// Query strings, flags and some MCP clients can send only strings.
Result<Json> unquote(const Field& field, std::string_view quoted, const Place& place) {
  std::string_view text = trim(quoted);
  if (field.kind == Kind::kBoolean) {
    const std::string word = ascii_lower(text);
    if (word == "true" || word == "yes" || word == "on" || word == "1") return Json(true);
    if (word == "false" || word == "no" || word == "off" || word == "0") return Json(false);
  }
  if (field.kind == Kind::kPercent && text.ends_with('%')) text.remove_suffix(1);
  auto parsed = parse_json(text, limits::kNesting - 1);
  if (!parsed && (text.starts_with('{') || text.starts_with('['))) {
    return place.refuse("is not usable. " + parsed.error().message);
  }
  return parsed ? std::move(parsed).value() : Json(quoted);
}

Status check_text(const Field& field, std::optional<std::string_view> given, const Place& place,
                  Slot into) {
  if (!given) return place.refuse("must be a string");
  const bool is_trimmed = field.kind == Kind::kText || field.kind == Kind::kWord;
  const std::string_view text = is_trimmed ? trim(*given) : *given;
  if (!is_utf8(text)) return place.refuse("is not valid UTF-8");
  if (text.size() > field.max_chars && count_chars(text) > field.max_chars) {
    return place.refuse(fmt::format("is too long; the limit is {} characters", field.max_chars));
  }
  into.set(text);
  return ok();
}

Result<FieldValue> check_choice(const Field& field, std::string_view typed, const Place& place) {
  const auto exact = std::ranges::find(field.choices, typed);
  if (exact != field.choices.end()) return FieldValue(*exact);
  for (const std::string_view choice : field.choices) {
    if (ascii_lower(choice) == ascii_lower(trim(typed))) return FieldValue(choice);
  }
  return place.refuse(fmt::format("must be one of: {}", fmt::join(field.choices, ", ")));
}

Result<FieldValue> check_integer(const Field& field, double number, const Place& place) {
  constexpr double kLargestExact = 9007199254740992.0;
  if (number == std::floor(number) && std::abs(number) <= kLargestExact) {
    const auto whole = static_cast<int64_t>(number);
    if (whole >= field.min && whole <= field.max) return FieldValue(whole);
  }
  if (field.max == Field().max) {
    return place.refuse(fmt::format("must be a whole number, {} or more", field.min));
  }
  return place.refuse(fmt::format("must be a whole number from {} to {}", field.min, field.max));
}

Result<FieldValue> check_percent(double number, const Place& place) {
  if (number >= 0 && number <= 100) return FieldValue(int64_t{std::llround(number)});
  return place.refuse("must be a number from 0 to 100");
}

Result<FieldValue> check_time(const Field& field, const std::string& text, const Place& place) {
  if (field.kind == Kind::kTime) {
    const auto time = parse_time(text, place.reading.now, place.reading.zone);
    if (!time) return place.refuse("is not usable: " + time.error().message);
    return FieldValue(time.value());
  }
  const auto duration = parse_duration(text);
  if (!duration) return place.refuse("is not usable: " + duration.error().message);
  if (duration.value().count() < field.min) {
    return place.refuse(fmt::format("must be at least {}ms", field.min));
  }
  return FieldValue(int64_t{duration.value().count()});
}

// No less than its size as JSON, and much quicker to find.
size_t most_bytes_of(const Json& value) {
  constexpr size_t kLongestEscape = 6;
  constexpr size_t kLongestNumber = 32;
  size_t bytes = kLongestNumber;
  if (value.is_string()) {
    bytes += kLongestEscape * value.get_ref<const std::string&>().size();
  } else if (value.is_array()) {
    for (const Json& item : value) bytes += most_bytes_of(item);
  } else if (value.is_object()) {
    for (const auto& [key, inner] : value.get_ref<const Json::object_t&>())
      bytes += kLongestEscape * key.size() + most_bytes_of(inner);
  }
  return bytes;
}

Result<FieldValue> check_data(Json value, const Place& place) {
  if (!value.is_object()) return place.refuse("must be a JSON object");
  if (most_bytes_of(value) > limits::kEventDataBytes &&
      dump(value).size() > limits::kEventDataBytes)
    return place.refuse("is too large; the limit is 64 KiB of JSON", Code::kTooLarge);
  return FieldValue(std::in_place_type<Json>, std::move(value));
}

Error unknown_field(std::span<const Field> fields, const Place& place) {
  std::vector<std::string_view> names;
  for (const Field& field : fields) names.push_back(field.name);
  if (names.empty()) return place.refuse("is unknown; nothing is expected here");
  return place.refuse(fmt::format("is unknown; use: {}", fmt::join(names, ", ")));
}

template <class View>
Status check_value(const Field& field, View value, const Place& place, Slot into);

// Checks the fields of one record, which may come in several objects.
class RecordCheck {
 public:
  RecordCheck(std::span<const Field> fields, const Place& place, Slot into)
      : fields_(fields), place_(place), into_(into) {
    assert(fields.size() <= kMostFields);
  }

  template <class View>
  Status add(View object) {
    Status checked = ok();
    std::bitset<kMostFields> named;
    const auto visit = [&](std::string_view name, View value) {
      if (checked) checked = add_field(name, value, named);
    };
    if (!object.for_each_field(std::cref(visit))) return place_.refuse("must be a JSON object");
    return checked;
  }

  Status finish() const {
    for (size_t i = 0; i < fields_.size(); ++i) {
      if (!fields_[i].required || given_[i]) continue;
      return place_.inside(fields_[i].name)
          .refuse(fmt::format("is required. {}", fields_[i].description));
    }
    return ok();
  }

 private:
  static constexpr size_t kMostFields = 64;

  template <class View>
  Status add_field(std::string_view name, View value, std::bitset<kMostFields>& named) {
    const auto field = std::ranges::find(fields_, name, &Field::name);
    if (field == fields_.end()) return unknown_field(fields_, place_.inside(name));
    const auto index = static_cast<size_t>(field - fields_.begin());
    if (named[index] || given_[index]) return repeated_field(name);
    named.set(index);
    if (is_absent(*field, value)) return ok();
    given_.set(index);
    Reading& reading = place_.reading;
    const bool is_requests_own = reading.request && !place_.parent && field->slot_in;
    const Slot slot = is_requests_own ? field->slot_in(reading.request) : into_.member(name);
    TRY(check_value(*field, value, place_.inside(name), slot));
    if (reading.request && slot.is_blank()) reading.blanks.push_back(&*field);
    return ok();
  }

  const std::span<const Field> fields_;
  const Place& place_;
  const Slot into_;
  std::bitset<kMostFields> given_;
};

template <class View>
Status check_record(std::span<const Field> fields, View object, const Place& place, Slot into) {
  into.begin_record();
  RecordCheck record(fields, place, into);
  TRY(record.add(object));
  return record.finish();
}

template <class View>
Status check_item(const Field& field, View item, size_t index, const Place& place, Slot list) {
  if (field.kind == Kind::kTexts) {
    if (!item.text()) return place.refuse("must be a list of strings");
    return check_text(field, item.text(), place, list.add_item());
  }
  const Status checked = check_record(field.fields, item, place.in_list(), list.add_item());
  return checked ? ok() : Status(about_item(checked.error(), index));
}

template <class View>
Status check_list(const Field& field, View list, const Place& place, Slot into) {
  size_t count = 0;
  if (!list.for_each_item([&](View) { ++count; })) {
    return place.refuse(field.kind == Kind::kTexts ? "must be a list of strings"
                                                   : "must be a list of objects");
  }
  if (count > field.max_items)
    return place.refuse(fmt::format("has too many items; the limit is {}", field.max_items));
  into.begin_list();
  Status checked = ok();
  size_t index = 0;
  list.for_each_item([&](View item) {
    if (checked) checked = check_item(field, item, index++, place, into);
  });
  return checked;
}

template <class View>
Result<FieldValue> check_scalar(const Field& field, View value, const Place& place) {
  switch (field.kind) {
    case Kind::kChoice:
      return check_choice(field, value.text().value_or(""), place);
    case Kind::kInteger:
      return check_integer(field, value.number().value_or(NAN), place);
    case Kind::kPercent:
      return check_percent(value.number().value_or(NAN), place);
    case Kind::kBoolean:
      if (!value.flag()) return place.refuse("must be true or false");
      return FieldValue(*value.flag());
    case Kind::kData:
      return check_data(TRY(value.copy_within(place.depth_left)), place);
    default:
      return check_time(field, as_text(value.copy()), place);
  }
}

template <class View>
Status check_unquoted(const Field& field, View value, const Place& place, Slot into) {
  switch (field.kind) {
    case Kind::kWord:
      if (value.integer()) return check_text(field, dump(value.copy()), place, into);
      [[fallthrough]];
    case Kind::kText:
    case Kind::kVerbatim:
      return check_text(field, value.text(), place, into);
    case Kind::kRecord:
      return check_record(field.fields, value, place, into);
    case Kind::kTexts:
    case Kind::kRecords:
      return check_list(field, value, place, into);
    default:
      into.set(TRY(check_scalar(field, value, place)));
      return ok();
  }
}

template <class View>
Status check_value(const Field& field, View value, const Place& place, Slot into) {
  if (is_textual(field.kind) || !value.text()) return check_unquoted(field, value, place, into);
  const Json unquoted = TRY(unquote(field, *value.text(), place));
  return check_unquoted(field, TreeView{unquoted}, place, into);
}

template <class View>
Status take_zone(View object, Reading& reading) {
  const std::string_view zone = trim(object["tz"].text().value_or(""));
  if (zone.empty()) return ok();
  reading.zone = zone;
  const Status known = check_zone(reading.zone);
  if (known) return ok();
  return invalid("'tz' is not usable: {}", known.error().message).with("field", "tz");
}

struct RequestWriter {
  using Member = std::pair<const Field*, Slot>;
  using Members = boost::container::small_vector<Member, 16>;

  void add(Members& members, const Field& field, Slot slot) const {
    const bool is_needed = field.required && field.kind == Kind::kChoice;
    if (!slot.is_blank() || is_needed || std::ranges::count(blanks, &field) > 0)
      members.emplace_back(&field, slot);
  }

  void write_members(Members& members) const {
    if (order == KeyOrder::kSorted)
      std::ranges::sort(members, {}, [](const Member& member) { return member.first->name; });
    ObjectWriter object(out);
    for (const auto& [field, slot] : members) {
      object.begin(field->name);
      write_value(*field, slot);
    }
    object.close();
  }

  void write_record(const Field& field, Slot record) const {
    Members members;
    for (const Field& inner : field.fields) add(members, inner, record.member(inner.name));
    write_members(members);
  }

  void write_value(const Field& field, Slot slot) const {
    if (field.kind == Kind::kRecord) return write_record(field, slot);
    if (field.kind == Kind::kData) return append_tree(out, *slot.tree(), order);
    if (field.kind != Kind::kTexts && field.kind != Kind::kRecords) return slot.write(out);
    out += '[';
    for (size_t i = 0; i < slot.size(); ++i) {
      if (i > 0) out += ',';
      if (field.kind == Kind::kTexts) {
        slot.item(i).write(out);
      } else {
        write_record(field, slot.item(i));
      }
    }
    out += ']';
  }

  std::string& out;
  const GivenBlanks& blanks;
  KeyOrder order;
};

Json type_schema(const Field& field) {
  switch (field.kind) {
    case Kind::kText:
    case Kind::kVerbatim:
    case Kind::kWord:
      return {{"type", "string"}, {"maxLength", field.max_chars}};
    case Kind::kChoice:
      return {{"type", "string"}, {"enum", field.choices}};
    case Kind::kInteger:
      return {{"type", "integer"}, {"minimum", field.min}};
    case Kind::kPercent:
      return {{"type", "number"}, {"minimum", 0}, {"maximum", 100}};
    case Kind::kBoolean:
      return {{"type", "boolean"}};
    case Kind::kTime:
    case Kind::kDuration:
      return {{"type", "string"}};
    case Kind::kTexts:
      return {{"type", "array"}, {"items", {{"type", "string"}}}};
    case Kind::kData:
      return {{"type", "object"}, {"additionalProperties", true}};
    case Kind::kRecord:
      return schema_of(field.fields);
    case Kind::kRecords:
      break;
  }
  return {{"type", "array"}, {"items", schema_of(field.fields)}};
}

}  // namespace

Field Field::needed() const {
  Field copy = *this;
  copy.required = true;
  return copy;
}

Result<Json> check_fields(std::span<const Field> fields, const Json& object, Timestamp now) {
  if (!object.is_object()) return invalid("Expected a JSON object, such as {{}}");
  Reading reading{now};
  TRY(take_zone(TreeView{object}, reading));
  Json checked;
  TRY(check_record(fields, TreeView{object}, {reading}, Slot::of(checked)));
  return checked;
}

Result<GivenBlanks> read_request(std::span<const Field> fields, const Arguments& arguments,
                                 Timestamp now, void* request) {
  Reading reading{.now = now, .request = request};
  const Place top{reading};
  RecordCheck record(fields, top, {});
  TRY(take_zone(TreeView{arguments.others}, reading));
  if (!trim(skip_bom(arguments.body)).empty()) {
    const JsonView body = TRY(JsonView::parse_given(arguments.body));
    if (!body.is_object()) return invalid("The body must be a JSON object");
    TRY(take_zone(body, reading));
    TRY(record.add(body));
  }
  if (!arguments.others.is_null()) {
    if (!arguments.others.is_object()) return invalid("Expected a JSON object, such as {{}}");
    TRY(record.add(TreeView{arguments.others}));
  }
  TRY(record.finish());
  return std::move(reading.blanks);
}

void write_request(std::string& out, std::span<const Field> fields, void* request,
                   const GivenBlanks& blanks, KeyOrder order,
                   std::initializer_list<std::string_view> left_out) {
  const RequestWriter writer{out, blanks, order};
  RequestWriter::Members members;
  for (const Field& field : fields) {
    if (field.slot_in && std::ranges::count(left_out, field.name) == 0)
      writer.add(members, field, field.slot_in(request));
  }
  writer.write_members(members);
}

Error about_item(Error error, size_t index) {
  error.message = fmt::format("Item {}: {}", index + 1, error.message);
  return std::move(error).with("index", index);
}

Json schema_of(const Field& field) {
  Json schema = type_schema(field);
  put(schema, "description", field.description);
  return schema;
}

Json schema_of(std::span<const Field> fields) {
  Json schema = {{"type", "object"}, {"properties", Json::object()}};
  for (const Field& field : fields) {
    schema["properties"][std::string(field.name)] = schema_of(field);
    if (field.required) schema["required"].push_back(field.name);
  }
  return schema;
}

}  // namespace rollcall
