#include "core/json/writer.h"

#include <algorithm>

#include <boost/container/small_vector.hpp>
#include <fmt/format.h>

#include "core/base/text.h"

namespace rollcall {

namespace {

enum : char { kPlain, kEscaped, kWide };
constexpr auto kByteSorts = [] {
  std::array<char, 256> sorts{};
  for (size_t c = 0; c < sorts.size(); ++c)
    sorts[c] = c < ' ' || c == '"' || c == '\\' ? kEscaped : c < 0x80 ? kPlain : kWide;
  return sorts;
}();

void append_escaped(std::string& out, std::string_view text) {
  constexpr std::string_view kShort = "\"\\\n\t\r\b\f";
  size_t start = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (kByteSorts[static_cast<unsigned char>(text[i])] != kEscaped) continue;
    out.append(text, start, i - start);
    start = i + 1;
    const size_t place = kShort.find(text[i]);
    if (place == std::string_view::npos) {
      out += fmt::format("\\u{:04x}", int{text[i]});
    } else {
      out += {'\\', "\"\\ntrbf"[place]};
    }
  }
  out.append(text, start);
}

}  // namespace

// The library's own writer gives the same bytes, in several times as long.
void append_json(std::string& out, std::string_view text) {
  int sorts = kPlain;
  for (const unsigned char c : text) sorts |= kByteSorts[c];
  if ((sorts & kWide) != 0 && !is_utf8(text)) {
    out += Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
    return;
  }
  out += '"';
  if ((sorts & kEscaped) != 0) {
    append_escaped(out, text);
  } else {
    out += text;
  }
  out += '"';
}

void append_tree(std::string& out, const Json& value, KeyOrder order) {
  if (value.is_string()) return append_json(out, value.get_ref<const std::string&>());
  if (value.is_array()) {
    out += '[';
    for (const Json& item : value.get_ref<const Json::array_t&>())
      append_tree(out.back() == '[' ? out : out += ',', item, order);
    out += ']';
  } else if (value.is_object()) {
    using Member = Json::object_t::value_type;
    boost::container::small_vector<const Member*, 16> members;
    for (const Member& member : value.get_ref<const Json::object_t&>()) members.push_back(&member);
    if (order == KeyOrder::kSorted) std::ranges::sort(members, {}, &Member::first);
    out += '{';
    for (const Member* member : members) {
      append_json(member == members[0] ? out : out += ',', member->first);
      append_tree(out += ':', member->second, order);
    }
    out += '}';
  } else if (value.is_number_unsigned()) {
    out += fmt::format_int(value.get<uint64_t>()).c_str();
  } else if (value.is_number_integer()) {
    out += fmt::format_int(value.get<int64_t>()).c_str();
  } else {
    out += value.is_boolean() ? (value.get<bool>() ? "true" : "false") : value.dump();
  }
}

void append_json(std::string& out, Timestamp time) {
  append_time(out += '"', time);
  out += '"';
}

std::string& ObjectWriter::begin(std::string_view key) {
  if (out_.back() != '{') out_ += ',';
  out_ += '"';
  out_ += key;
  return out_ += "\":";
}

void ObjectWriter::text(std::string_view key, std::string_view value) {
  append_json(begin(key), value);
}

void ObjectWriter::text_if_any(std::string_view key, std::string_view value) {
  if (!value.empty()) text(key, value);
}

void ObjectWriter::number(std::string_view key, int64_t value) {
  const fmt::format_int digits(value);
  json(key, {digits.data(), digits.size()});
}

void ObjectWriter::flag(std::string_view key, bool value) { json(key, value ? "true" : "false"); }

void ObjectWriter::time(std::string_view key, Timestamp value) { append_json(begin(key), value); }

void ObjectWriter::json(std::string_view key, std::string_view value) {
  begin(key);
  out_ += value;
}

void ObjectWriter::fields(std::string_view written) {
  if (written.empty()) return;
  if (out_.back() != '{') out_ += ',';
  out_ += written;
}

}  // namespace rollcall
