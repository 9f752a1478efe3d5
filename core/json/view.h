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
  // With parse_json's tolerances and errors. Repeated keys and depth are left for the reader.
  static Result<JsonView> parse_given(std::string_view text);

  bool is_null() const;
  bool is_object() const;
  std::optional<std::string_view> text() const;
  std::optional<int64_t> integer() const;
  std::optional<double> number() const;
  std::optional<bool> flag() const;
  JsonView operator[](std::string_view key) const;
  // Empty, or 0, unless it is a text, or a count that can be added to others without overflow.
  std::string_view or_empty() const { return text().value_or(""); }
  int64_t or_zero() const;
  // These say whether it is an object, or a list.
  bool for_each_field(const std::function<void(std::string_view, JsonView)>& visit) const;
  bool for_each_item(const std::function<void(JsonView)>& visit) const;
  Json copy() const;
  // Refuses as parse_json does.
  Result<Json> copy_within(size_t max_depth) const;

  // The parser's own handle, kept opaque since its header is slow to compile.
  std::array<void*, 2> handle;
};

// The same look into a tree.
struct TreeView {
  const Json& tree;

  bool is_null() const { return tree.is_null(); }
  bool is_object() const { return tree.is_object(); }
  TreeView operator[](std::string_view key) const { return {at(tree, key)}; }
  std::optional<std::string_view> text() const { return as<std::string_view>(tree.is_string()); }
  std::optional<int64_t> integer() const { return as<int64_t>(tree.is_number_integer()); }
  std::optional<double> number() const { return as<double>(tree.is_number()); }
  std::optional<bool> flag() const { return as<bool>(tree.is_boolean()); }
  bool for_each_field(const auto& visit) const {
    if (!tree.is_object()) return false;
    for (const auto& [key, one] : tree.get_ref<const Json::object_t&>()) visit(key, TreeView{one});
    return true;
  }
  bool for_each_item(const auto& visit) const {
    if (!tree.is_array()) return false;
    for (const Json& item : tree) visit(TreeView{item});
    return true;
  }
  const Json& copy() const { return tree; }
  Result<Json> copy_within(size_t /*checked when it was parsed*/) const { return tree; }

  template <class T>
  std::optional<T> as(bool fits) const {
    return fits ? std::optional(tree.get<T>()) : std::nullopt;
  }
};

}  // namespace rollcall
