#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/time.h"

namespace rollcall {

// Appends one JSON object to a string without building a tree. For the paths that every heartbeat
// takes. Keys must need no escaping, and text must be valid UTF-8.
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
  void close() { out_ += '}'; }

 private:
  void begin(std::string_view key);

  std::string& out_;
};

}  // namespace rollcall
