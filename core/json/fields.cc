#include "core/json/fields.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/base/text.h"
#include "core/base/time_input.h"
#include "core/json/view.h"

namespace rollcall {
namespace {

// Where the check is, and what it needs to read a time.
struct Place {
  Timestamp now;
  const std::string& zone;
  const Place* parent = nullptr;
  std::string_view name;

  Place inside(std::string_view field) const { return {now, zone, this, field}; }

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

bool is_absent(const Field& field, const Json& value) {
  return value.is_null() ||
         (value.is_string() && field.kind != Kind::kVerbatim && field.blank_is_absent &&
          trim(value.get_ref<const std::string&>()).empty());
}

// Query strings, flags and some MCP clients can send only strings.
Result<Json> unquote(const Field& field, const std::string& quoted, const Place& place) {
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

Status check_text(const Field& field, Json& value, const Place& place) {
  if (!value.is_string()) return place.refuse("must be a string");
  auto& text = value.get_ref<std::string&>();
  if ((field.kind == Kind::kText || field.kind == Kind::kWord) && trim(text).size() < text.size())
    text = std::string(trim(text));
  if (!is_utf8(text)) return place.refuse("is not valid UTF-8");
  if (text.size() > field.max_chars && count_chars(text) > field.max_chars) {
    return place.refuse(fmt::format("is too long; the limit is {} characters", field.max_chars));
  }
  return ok();
}

Status check_choice(const Field& field, Json& value, const Place& place) {
  const std::string_view typed = trim(TreeView{value}.text().value_or(""));
  if (std::ranges::count(field.choices, typed) > 0 && value.get_ref<std::string&>() == typed)
    return ok();
  for (const std::string_view choice : field.choices) {
    if (ascii_lower(choice) != ascii_lower(typed)) continue;
    value = choice;
    return ok();
  }
  return place.refuse(fmt::format("must be one of: {}", fmt::join(field.choices, ", ")));
}

Result<Json> check_integer(const Field& field, const Json& value, const Place& place) {
  constexpr double kLargestExact = 9007199254740992.0;
  const double number = value.is_number() ? value.get<double>() : NAN;
  if (number == std::floor(number) && std::abs(number) <= kLargestExact) {
    const auto whole = static_cast<int64_t>(number);
    if (whole >= field.min && whole <= field.max) return Json(whole);
  }
  if (field.max == Field().max) {
    return place.refuse(fmt::format("must be a whole number, {} or more", field.min));
  }
  return place.refuse(fmt::format("must be a whole number from {} to {}", field.min, field.max));
}

Result<Json> check_percent(const Json& value, const Place& place) {
  const double number = value.is_number() ? value.get<double>() : NAN;
  if (number >= 0 && number <= 100) return Json(std::llround(number));
  return place.refuse("must be a number from 0 to 100");
}

Result<Json> check_time(const Field& field, const Json& value, const Place& place) {
  const std::string text = as_text(value);
  if (field.kind == Kind::kTime) {
    const auto time = parse_time(text, place.now, place.zone);
    if (!time) return place.refuse("is not usable: " + time.error().message);
    return Json(format_time(time.value()));
  }
  const auto duration = parse_duration(text);
  if (!duration) return place.refuse("is not usable: " + duration.error().message);
  if (duration.value().count() < field.min) {
    return place.refuse(fmt::format("must be at least {}ms", field.min));
  }
  return Json(duration.value().count());
}

Status check_data(const Json& value, const Place& place) {
  if (!value.is_object()) return place.refuse("must be a JSON object");
  if (dump(value).size() <= limits::kEventDataBytes) return ok();
  return place.refuse("is too large; the limit is 64 KiB of JSON", Code::kTooLarge);
}

Status check_record(std::span<const Field> fields, Json& object, const Place& place);

Status check_list(const Field& field, Json& list, const Place& place) {
  const bool texts = field.kind == Kind::kTexts;
  if (!list.is_array())
    return place.refuse(texts ? "must be a list of strings" : "must be a list of objects");
  if (list.size() > field.max_items)
    return place.refuse(fmt::format("has too many items; the limit is {}", field.max_items));
  for (size_t i = 0; i < list.size(); ++i) {
    if (texts && !list[i].is_string()) return place.refuse("must be a list of strings");
    const Status checked =
        texts ? check_text(field, list[i], place) : check_record(field.fields, list[i], place);
    if (!checked) return texts ? checked : about_item(checked.error(), i);
  }
  return ok();
}

Status check_value(const Field& field, Json& value, const Place& place) {
  if (value.is_string() && !is_textual(field.kind)) {
    value = TRY(unquote(field, value.get<std::string>(), place));
  }
  switch (field.kind) {
    case Kind::kWord:
      if (value.is_number_integer()) value = dump(value);
      [[fallthrough]];
    case Kind::kText:
    case Kind::kVerbatim:
      return check_text(field, value, place);
    case Kind::kChoice:
      return check_choice(field, value, place);
    case Kind::kInteger:
      value = TRY(check_integer(field, value, place));
      break;
    case Kind::kPercent:
      value = TRY(check_percent(value, place));
      break;
    case Kind::kBoolean:
      if (!value.is_boolean()) return place.refuse("must be true or false");
      break;
    case Kind::kTime:
    case Kind::kDuration:
      value = TRY(check_time(field, value, place));
      break;
    case Kind::kData:
      return check_data(value, place);
    case Kind::kRecord:
      return check_record(field.fields, value, place);
    case Kind::kTexts:
    case Kind::kRecords:
      return check_list(field, value, place);
  }
  return ok();
}

Error unknown_field(std::span<const Field> fields, const Place& place) {
  std::vector<std::string_view> names;
  for (const Field& field : fields) names.push_back(field.name);
  if (names.empty()) return place.refuse("is unknown; nothing is expected here");
  return place.refuse(fmt::format("is unknown; use: {}", fmt::join(names, ", ")));
}

Status check_record(std::span<const Field> fields, Json& object, const Place& place) {
  if (!object.is_object()) return place.refuse("must be a JSON object");
  std::vector<std::string> absent;
  for (auto& [name, value] : object.get_ref<Json::object_t&>()) {
    const auto field = std::ranges::find(fields, name, &Field::name);
    if (field == fields.end()) return unknown_field(fields, place.inside(name));
    if (is_absent(*field, value)) {
      absent.push_back(name);
    } else {
      TRY(check_value(*field, value, place.inside(name)));
    }
  }
  for (const std::string& name : absent) object.erase(name);
  for (const Field& field : fields) {
    if (field.required && !has(object, field.name)) {
      return place.inside(field.name).refuse(fmt::format("is required. {}", field.description));
    }
  }
  return ok();
}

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

Result<Json> check_fields(std::span<const Field> fields, Json object, Timestamp now) {
  if (!object.is_object()) return invalid("Expected a JSON object, such as {{}}");
  const std::string zone(trim(text_at(object, "tz")));
  if (const Status known = zone.empty() ? ok() : check_zone(zone); !known) {
    return invalid("'tz' is not usable: {}", known.error().message).with("field", "tz");
  }
  TRY(check_record(fields, object, {now, zone}));
  return object;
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
