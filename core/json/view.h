#pragma once

#include <array>
#include <functional>

#include "core/json/json.h"

namespace rollcall {

// A look into JSON that builds no tree. Whatever is asked of a value of another type is absent.
// A view is good until its thread next calls `parse`.
class JsonView {
 public:
  // Null if the text is not JSON.
  static JsonView parse(std::string_view text);

  bool is_null() const;
  std::optional<std::string_view> text() const;
  std::optional<int64_t> integer() const;
  std::optional<double> number() const;
  std::optional<bool> flag() const;
  // These say whether it is an object, or a list.
  bool for_each_field(const std::function<void(std::string_view, JsonView)>& visit) const;
  bool for_each_item(const std::function<void(JsonView)>& visit) const;
  Json copy() const;

  // The parser's own handle, kept opaque since its header is slow to compile.
  std::array<void*, 2> handle;
};

}  // namespace rollcall
