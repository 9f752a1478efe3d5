#pragma once

#include <array>
#include <string>
#include <string_view>

#include "core/json/json.h"

namespace rollcall {

// Reads the top few levels of JSON that rollcall may not refuse, such as a hook's payload, in
// bounded memory. What is deeper, longer or unreadable is passed over. A text that is cut ends with
// kRestUnread.
class JsonSkimmer {
 public:
  void feed(std::string_view bytes);
  // Whether one whole object has been fed.
  bool is_complete() const { return opened_ && depth_ == 0; }
  // Null if it is not an object.
  Json result() const;

 private:
  void feed_quoted(char c);

  static constexpr size_t kDepthKept = 8;

  std::string kept_;
  size_t deepest_ = kDepthKept;  // Less while the rest of a long list or object is passed over.
  std::array<size_t, kDepthKept + 1> items_{};  // By depth.
  size_t depth_ = 0;
  size_t string_bytes_ = 0;
  bool opened_ = false;
  bool in_string_ = false;
  bool escaped_ = false;
  bool cutting_ = false;
};

}  // namespace rollcall
