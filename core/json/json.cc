#include "core/json/json.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <vector>

#include <boost/container/small_vector.hpp>
#include <simdjson.h>

#include "core/base/text.h"
#include "core/json/codec.h"

namespace rollcall {
namespace {

namespace dom = simdjson::dom;

thread_local dom::parser parser;
thread_local dom::parser viewer;  // Its own, so that a view outlasts parse_json.

Status convert(dom::element element, size_t depth_left, Json& into);

Status refuse_repeated_keys(const Json::object_t& fields) {
  boost::container::small_vector<std::string_view, 16> keys;
  for (const auto& field : fields) keys.emplace_back(field.first);
  // Lengths tell most keys apart.
  std::ranges::sort(keys, {}, [](std::string_view key) { return std::pair(key.size(), key); });
  const auto repeated = std::ranges::adjacent_find(keys);
  if (repeated == keys.end()) return ok();
  return repeated_field(*repeated);
}

Status convert_object(dom::object object, size_t depth_left, Json& into) {
  into = Json::value_t::object;
  // Straight onto the underlying vector: inserting by key would take quadratic time.
  auto& fields = into.get_ref<Json::object_t&>();
  fields.reserve(object.size());
  for (const auto [key, value] : object)
    TRY(convert(value, depth_left, fields.emplace_back(key, nullptr).second));
  return refuse_repeated_keys(fields);
}

Status convert(dom::element element, size_t depth_left, Json& into) {
  if (depth_left == 0 && (element.is_object() || element.is_array())) {
    return invalid("The JSON is nested too deeply; the limit is {} levels", limits::kNesting);
  }
  switch (element.type()) {
    case dom::element_type::OBJECT:
      return convert_object(dom::object(element), depth_left - 1, into);
    case dom::element_type::ARRAY:
      into = Json::value_t::array;
      for (const dom::element item : dom::array(element))
        TRY(convert(item, depth_left - 1, into.emplace_back()));
      break;
    case dom::element_type::STRING:
      into = element.get_string().value_unsafe();
      break;
    case dom::element_type::INT64:
      into = element.get_int64().value_unsafe();
      break;
    case dom::element_type::UINT64:
      into = element.get_uint64().value_unsafe();
      break;
    case dom::element_type::DOUBLE:
      into = element.get_double().value_unsafe();
      break;
    case dom::element_type::BOOL:
      into = element.get_bool().value_unsafe();
      break;
    default:
      break;
  }
  return ok();
}

// The code unit of the \uXXXX escape at `position`, or 0 if there is none.
unsigned escaped_unit(std::string_view text, size_t position) {
  if (position + 6 > text.size() || text.substr(position, 2) != "\\u") return 0;
  unsigned unit = 0;
  std::from_chars(&text[position + 2], &text[position + 2] + 4, unit, 16);
  return unit;
}

dom::element element_of(JsonView view) { return std::bit_cast<dom::element>(view); }
JsonView view_of(dom::element element) { return std::bit_cast<JsonView>(element); }

template <class T>
std::optional<T> value_of(JsonView view) {
  T value{};
  return element_of(view).get(value) ? std::nullopt : std::optional(value);
}

Result<dom::element> parse_with(dom::parser& own, std::string_view text) {
  text = skip_bom(text);
  dom::element root;
  auto error = own.parse(text.data(), text.size()).get(root);
  if (error == simdjson::STRING_ERROR) {
    const std::string mended = mend_surrogates(text);
    error = own.parse(mended.data(), mended.size()).get(root);
  }
  if (error == simdjson::DEPTH_ERROR) {
    return invalid("The JSON is nested too deeply; the limit is {} levels", limits::kNesting);
  }
  if (error) return invalid("Not valid JSON: {}", simdjson::error_message(error));
  return root;
}

}  // namespace

Error repeated_field(std::string_view name) {
  const std::string key = shorten(name, 80);
  return invalid("Field '{}' is repeated; give it once", key).with("field", key);
}

Result<JsonView> JsonView::parse_given(std::string_view text) {
  return view_of(TRY(parse_with(viewer, text)));
}

JsonView JsonView::parse(std::string_view text) {
  dom::element root;
  return viewer.parse(text.data(), text.size()).get(root) ? parse("null") : view_of(root);
}

JsonView JsonView::operator[](std::string_view key) const {
  static dom::parser keeper;
  static const dom::element null = keeper.parse(std::string("null")).value_unsafe();
  dom::element found;
  return view_of(element_of(*this).at_key(key).get(found) ? null : found);
}

int64_t JsonView::or_zero() const {
  const int64_t count = integer().value_or(0);
  constexpr int64_t kLargest = 100'000'000'000;
  return count >= 0 && count <= kLargest ? count : 0;
}

bool JsonView::is_object() const { return element_of(*this).is_object(); }
bool JsonView::is_null() const { return element_of(*this).is_null(); }
std::optional<std::string_view> JsonView::text() const { return value_of<std::string_view>(*this); }
std::optional<int64_t> JsonView::integer() const { return value_of<int64_t>(*this); }
std::optional<double> JsonView::number() const { return value_of<double>(*this); }
std::optional<bool> JsonView::flag() const { return value_of<bool>(*this); }

bool JsonView::for_each_field(const std::function<void(std::string_view, JsonView)>& visit) const {
  const std::optional<dom::object> object = value_of<dom::object>(*this);
  if (!object) return false;
  for (const auto [key, value] : *object) visit(key, view_of(value));
  return true;
}

bool JsonView::for_each_item(const std::function<void(JsonView)>& visit) const {
  const std::optional<dom::array> list = value_of<dom::array>(*this);
  if (!list) return false;
  for (const dom::element item : *list) visit(view_of(item));
  return true;
}

Json JsonView::copy() const {
  Json tree;
  if (!convert(element_of(*this), 2 * limits::kNesting, tree)) tree = nullptr;
  return tree;
}

Result<Json> JsonView::copy_within(size_t max_depth) const {
  Json tree;
  TRY(convert(element_of(*this), max_depth, tree));
  return tree;
}

std::string enumerator_in_json(std::string_view enumerator) {
  std::string name;
  for (const char c : enumerator.substr(1)) {
    if (std::isupper(c) && !name.empty()) name += '_';
    name += static_cast<char>(std::tolower(c));
  }
  return name;
}

std::string mend_surrogates(std::string_view text) {
  const auto is_high = [](unsigned unit) { return unit >= 0xD800 && unit < 0xDC00; };
  const auto is_low = [](unsigned unit) { return unit >= 0xDC00 && unit < 0xE000; };
  std::string mended(text);
  for (size_t i = text.find('\\'); i != std::string_view::npos; i = text.find('\\', i + 2)) {
    const unsigned unit = escaped_unit(text, i);
    if (is_high(unit) && is_low(escaped_unit(text, i + 6))) {
      i += 6;
    } else if (is_high(unit) || is_low(unit)) {
      mended.replace(i + 2, 4, "FFFD");
    }
  }
  return mended;
}

Result<Json> parse_json(std::string_view text, size_t max_depth) {
  return view_of(TRY(parse_with(parser, text))).copy_within(max_depth);
}

Json parse_stored(std::string_view text) {
  // Replies and events wrap what a caller sent in a few more levels.
  auto parsed = parse_json(text, 2 * limits::kNesting);
  return parsed ? std::move(parsed).value() : Json();
}

bool is_json(std::string_view text) { return !parser.parse(text.data(), text.size()).error(); }

std::string dump(const Json& value) {
  std::string text;
  if (value.is_structured()) text.reserve(240);
  append_tree(text, value);
  return text;
}

std::string as_text(const Json& value) {
  return value.is_string() ? value.get<std::string>() : dump(value);
}

const Json& at(const Json& object, std::string_view key) {
  static const Json absent;
  if (!object.is_object()) return absent;
  for (const auto& [name, value] : object.get_ref<const Json::object_t&>()) {
    if (name == key) return value;
  }
  return absent;
}

const std::string& text_at(const Json& object, std::string_view key) {
  static const std::string absent;
  const Json& value = at(object, key);
  return value.is_string() ? value.get_ref<const std::string&>() : absent;
}

bool flag_at(const Json& object, std::string_view key) {
  const Json& value = at(object, key);
  return value.is_boolean() && value.get<bool>();
}

std::optional<int64_t> integer_at(const Json& object, std::string_view key) {
  const Json& value = at(object, key);
  if (!value.is_number_integer()) return std::nullopt;
  return value.get<int64_t>();
}

const Json::array_t& list_at(const Json& object, std::string_view key) {
  static const Json::array_t absent;
  const Json& value = at(object, key);
  return value.is_array() ? value.get_ref<const Json::array_t&>() : absent;
}

std::vector<std::string> texts_at(const Json& object, std::string_view key) {
  std::vector<std::string> texts;
  for (const Json& item : list_at(object, key)) {
    if (item.is_string()) texts.push_back(item);
  }
  return texts;
}

void put(Json& object, const std::string& key, Json value) {
  const bool empty = value.is_string() ? value.get_ref<std::string&>().empty() : value.empty();
  if (!empty) object[key] = std::move(value);
}

Json pick(const Json& object, std::initializer_list<std::string_view> keys) {
  Json picked = Json::object();
  for (const std::string_view key : keys) {
    if (has(object, key)) picked[std::string(key)] = at(object, key);
  }
  return picked;
}

Json without(const Json& object, std::initializer_list<std::string_view> keys) {
  Json rest = object.is_object() ? object : Json::object();
  for (const std::string_view key : keys) rest.erase(std::string(key));
  return rest;
}

}  // namespace rollcall
