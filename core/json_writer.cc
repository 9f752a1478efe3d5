#include "core/json_writer.h"

#include <algorithm>

#include <fmt/format.h>

#include "core/json.h"

namespace rollcall {

void ObjectWriter::begin(std::string_view key) {
  if (out_.back() != '{') out_ += ',';
  out_ += '"';
  out_ += key;
  out_ += "\":";
}

void ObjectWriter::text(std::string_view key, std::string_view value) {
  begin(key);
  const auto needs_escape = [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; };
  if (std::ranges::any_of(value, needs_escape)) {
    out_ += dump(value);
    return;
  }
  out_ += '"';
  out_ += value;
  out_ += '"';
}

void ObjectWriter::text_if_any(std::string_view key, std::string_view value) {
  if (!value.empty()) text(key, value);
}

void ObjectWriter::number(std::string_view key, int64_t value) {
  const fmt::format_int digits(value);
  json(key, {digits.data(), digits.size()});
}

void ObjectWriter::flag(std::string_view key, bool value) { json(key, value ? "true" : "false"); }

void ObjectWriter::time(std::string_view key, Timestamp value) {
  begin(key);
  out_ += '"';
  append_time(out_, value);
  out_ += '"';
}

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
