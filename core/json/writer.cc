#include "core/json/writer.h"

#include <algorithm>

#include <fmt/format.h>

#include "core/json/json.h"

namespace rollcall {

void append_json(std::string& out, std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return c >= ' ' && c < 0x80 && c != '"' && c != '\\';
  };
  std::ranges::all_of(text, is_plain) ? ((out += '"') += text) += '"' : out += dump(text);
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
