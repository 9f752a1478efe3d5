#include "core/harness/arguments.h"

#include <algorithm>
#include <array>

#include "core/base/text.h"

namespace rollcall {
namespace {

constexpr size_t kCharsOfAnArgument = 500;
constexpr size_t kCharsOfArguments = 2000;
// A hook reads its payload no deeper.
constexpr int kDeepestArgument = 6;

bool names_contents(std::string_view key) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"content", "contents", "filecontent", "filecontents", "filetext", "newcontent", "oldcontent",
       "patch", "patchtext", "diff", "newstring", "oldstring", "newstr", "oldstr", "newtext",
       "oldtext", "newsource"});
  std::string name = ascii_lower(key);
  std::erase_if(name, [](char c) { return c == '_' || c == '-'; });
  return std::ranges::count(kNames, name) > 0;
}

Json without_contents(const Json& value, int depth) {
  if (!value.is_structured()) return value;
  if (depth > kDeepestArgument) return "…";
  Json kept = value.is_object() ? Json::object() : Json::array();
  for (const auto& [key, inner] : value.items()) {
    if (value.is_array()) {
      kept.push_back(without_contents(inner, depth + 1));
    } else if (names_contents(key) && (inner.is_string() || inner.is_structured())) {
      kept[key] = count_chars(as_text(inner));
    } else {
      kept[key] = without_contents(inner, depth + 1);
    }
  }
  return kept;
}

void cut_each_text(Json& value) {
  if (value.is_string()) value = shorten(value.get_ref<const std::string&>(), kCharsOfAnArgument);
  if (!value.is_structured()) return;
  for (Json& inner : value) cut_each_text(inner);
}

}  // namespace

std::string arguments_as_text(const Json& arguments) {
  return dump(without_contents(arguments, 1));
}

std::string cut_arguments(Json arguments) {
  cut_each_text(arguments);
  return shorten(dump(arguments), kCharsOfArguments);
}

}  // namespace rollcall
