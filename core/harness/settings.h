// Where a harness keeps its settings, and what in them may keep its hooks from running.
#pragma once

#include <filesystem>
#include <functional>

#include "core/json/json.h"

namespace rollcall {

// Gives an environment variable's value, or empty.
using Variables = std::string (*)(const char* name);

struct HarnessFiles {
  std::filesystem::path folder;  // If it exists, the harness is taken to be installed.
  std::filesystem::path hooks;
  std::filesystem::path servers;  // Where MCP servers are listed: JSON, or TOML if it ends so.
  std::filesystem::path data;     // Where its transcripts are, if not in `folder`.

  const std::filesystem::path& account() const { return data.empty() ? folder : data; }
};

// Where an administrator's settings are, which hold for every user.
struct ManagedFiles {
  std::filesystem::path hooks;     // JSON or TOML. Of a plugin, the script that is loaded.
  std::filesystem::path settings;  // Of a plugin, the file that lists it.
  // The table and key of a switch that must be on there, or a user could turn the hooks off.
  std::string_view switch_table;
  std::string_view switch_key;
  // What a hook's two fields are called there.
  const char* command_key = "command";
  const char* timeout_key = "timeout";
};

// What a harness would find if it were started in `folder`.
struct SettingsView {
  using Path = std::filesystem::path;

  HarnessFiles files;
  Path folder;
  Variables variable;
  std::function<Json(const Path& settings)> read;             // Null if it cannot be read.
  Path (*resolve)(const Path& path);                          // Its symbolic links.
  std::function<std::vector<Path>(const Path& folder)> list;  // In the order of their names.
  bool has_managed_hooks = false;                             // Of rollcall's.

  // The file that turns off the switch at `keys`, by giving it the value `off`. Each of `layers`
  // overrides those before it.
  std::optional<Path> switched_off_in(const std::vector<Path>& layers,
                                      std::initializer_list<std::string_view> keys, bool off) const;
};

// Why a harness runs no hooks.
struct Obstacle {
  std::string message;
  std::string fix;
  bool is_usual = false;  // It holds in most folders, where nobody may mean to run the harness.

  static Obstacle switched_off(const std::filesystem::path& file, std::string_view setting);
  static Obstacle managed_only(const std::filesystem::path& file, std::string_view setting);
};

// Where one of rollcall's hooks stands in a harness's settings.
struct HookPlace {
  std::string_view event;
  size_t entry = 0;
  std::optional<size_t> handler;  // If the entry is a group of them.
};

}  // namespace rollcall
