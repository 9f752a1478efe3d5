// What names an event, and what names an instance.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/time.h"

namespace rollcall {

// An event's position in its log. The first is 1, so the last one's is also the log's size.
struct Seq {
  uint64_t value = 0;

  Seq next() const { return {value + 1}; }
  Seq previous() const { return {value - 1}; }
  friend auto operator<=>(Seq, Seq) = default;
};

// "{slug}-{PS|MS}-{six hex digits}", such as "odin-PS-8f4a2b". Empty where an event has none.
class InstanceId {
 public:
  InstanceId() = default;
  // For text that rollcall wrote itself.
  explicit InstanceId(std::string_view stored) : text_(stored) {}

  // A full id in any letter case.
  static std::optional<InstanceId> parse(std::string_view typed);
  // The caller checks for a clash, and draws again with other `entropy`.
  static InstanceId draw(std::string_view project, std::string_view type, Timestamp time,
                         std::string_view entropy);

  const std::string& text() const { return text_; }
  bool empty() const { return text_.empty(); }
  // Whether the id or its hash starts with `prefix`, which is in lower case.
  bool has_prefix(std::string_view prefix) const;

  friend auto operator<=>(const InstanceId&, const InstanceId&) = default;

 private:
  std::string text_;
};

// A project's ASCII letters and digits in lower case, with "-" for the runs between them.
std::string slug_of(std::string_view project);

// "@name" in lower case, or empty if the text holds no name.
std::string normal_identity(std::string_view typed);

}  // namespace rollcall
