#include "core/harness/settings.h"

#include <ranges>

namespace rollcall {

std::optional<std::filesystem::path> SettingsView::switched_off_in(
    const std::vector<Path>& layers, std::initializer_list<std::string_view> keys, bool off) const {
  for (const Path& file : std::views::reverse(layers)) {
    const Json settings = read(file);
    const Json* value = &settings;
    for (const std::string_view key : keys) value = &at(*value, key);
    if (value->is_boolean()) return *value == off ? std::optional(file) : std::nullopt;
  }
  return std::nullopt;
}

Obstacle Obstacle::switched_off(const std::filesystem::path& file, std::string_view setting) {
  return {
      fmt::format("{} switches all hooks off, so no prompt or command is recorded", file.string()),
      fmt::format("Take {} out of it.", setting)};
}

Obstacle Obstacle::managed_only(const std::filesystem::path& file, std::string_view setting) {
  return {fmt::format("{} allows only the administrator's hooks, so no prompt or command is "
                      "recorded",
                      file.string()),
          fmt::format("Ask the administrator to take {} out of it.", setting)};
}

}  // namespace rollcall
