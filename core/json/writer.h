#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/base/time.h"
#include "core/json/json.h"

namespace rollcall {

// Appends one JSON object to a string without building a tree. For the paths that every heartbeat
// takes. Keys must need no escaping.
class ObjectWriter {
 public:
  explicit ObjectWriter(std::string& out) : out_(out) { out_ += '{'; }

  void text(std::string_view key, std::string_view value);
  void text_if_any(std::string_view key, std::string_view value);
  void number(std::string_view key, int64_t value);
  void flag(std::string_view key, bool value);
  void time(std::string_view key, Timestamp value);
  void json(std::string_view key, std::string_view value);
  // Several fields that are JSON already, as in `"a":1,"b":2`.
  void fields(std::string_view written);
  // Gives the string, to which the value is to be appended.
  std::string& begin(std::string_view key);
  void close() { out_ += '}'; }

 private:
  std::string& out_;
};

// As a JSON string. Invalid UTF-8 becomes U+FFFD.
void append_json(std::string& out, std::string_view text);
void append_json(std::string& out, Timestamp time);

enum class KeyOrder { kAsGiven, kSorted };
void append_tree(std::string& out, const Json& value, KeyOrder order = KeyOrder::kAsGiven);

}  // namespace rollcall
