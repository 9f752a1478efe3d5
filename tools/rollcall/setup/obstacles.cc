#include "tools/rollcall/setup/obstacles.h"

#include "core/home/toml.h"
#include "tools/rollcall/setup/settings_edits.h"
#include "tools/rollcall/setup/settings_file.h"

namespace rollcall {
namespace {

std::vector<Path> files_in_order(const Path& folder) {
  std::vector<Path> files;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(folder, absent))
    files.push_back(entry.path());
  std::ranges::sort(files);
  return files;
}

SettingsView view_from_here(const HarnessFiles& files) {
  return {files,         without_links("."), variable, read_harness_settings,
          without_links, files_in_order};
}

}  // namespace

Json read_harness_settings(const Path& path) {
  const Result<SettingsFile> file = SettingsFile::read(path);
  if (!file) return {};
  if (path.extension() != ".toml") return file.value().meaning();
  const Result<Json> settings = parse_toml(file.value().text());
  return settings ? settings.value() : Json();
}

Path without_links(const Path& path) {
  std::error_code missing;
  const Path real = std::filesystem::canonical(path, missing);
  return missing ? path : real;
}

std::optional<Obstacle> find_switched_off(const Harness& harness, const HarnessFiles& files,
                                          bool has_managed_hooks) {
  SettingsView view = view_from_here(files);
  view.has_managed_hooks = has_managed_hooks;
  return harness.find_obstacle ? harness.find_obstacle(view) : std::nullopt;
}

std::optional<Obstacle> find_against_managed(const Harness& harness, const HarnessFiles& files,
                                             const Path& root) {
  for (const Path& file : {files.hooks, files.servers}) {
    std::error_code absent;
    const auto rights = std::filesystem::status(file, absent).permissions();
    if (!absent && (rights & std::filesystem::perms::others_read) == std::filesystem::perms::none)
      return Obstacle{
          fmt::format("Not every user can read {}, so its hooks may not run", file.string()),
          "Run chmod a+r on it."};
  }
  SettingsView view = view_from_here(files);
  view.has_managed_hooks = true;
  // Harnesses name their files as they are on a running machine.
  const auto in_root = [&root](const Path& path) {
    return path.native().starts_with("/etc/") ? root / path.relative_path() : path;
  };
  view.read = [&](const Path& file) { return read_harness_settings(in_root(file)); };
  view.list = [&](const Path& folder) { return files_in_order(in_root(folder)); };
  const std::optional<Obstacle> found =
      harness.find_obstacle ? harness.find_obstacle(view) : std::nullopt;
  return found && !found->is_usual ? found : std::nullopt;
}

std::set<std::string_view> trusted_events(const Harness& harness, const HarnessFiles& files) {
  std::set<std::string_view> trusted;
  if (!harness.trusts_hook) return trusted;
  const Json settings = read_harness_settings(files.hooks);
  const SettingsView view = view_from_here(files);
  for (const std::string_view event : harness.hook_events) {
    const std::optional<HookPlace> place = place_of_our_hook(settings, event);
    if (place && harness.trusts_hook(view, *place)) trusted.insert(event);
  }
  return trusted;
}

std::optional<Obstacle> find_untrusted(const Harness& harness, const HarnessFiles& files) {
  if (!harness.trusts_hook) return std::nullopt;
  const Json settings = read_harness_settings(files.hooks);
  const auto installed = std::ranges::count_if(harness.hook_events, [&](std::string_view event) {
    return place_of_our_hook(settings, event).has_value();
  });
  const auto untrusted = installed - std::ssize(trusted_events(harness, files));
  if (untrusted == 0) return std::nullopt;
  return Obstacle{
      fmt::format("{} has not been told to trust {} of rollcall's {} hooks, so it skips "
                  "them",
                  harness.title, untrusted, installed),
      fmt::format("Open {}, run /hooks, and trust them.", harness.title)};
}

}  // namespace rollcall
