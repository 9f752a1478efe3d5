// rollcall's entries in a harness's settings: putting them in, and taking them out. No I/O.
#pragma once

#include <set>

#include "core/harness/harness.h"
#include "core/os/spawn.h"

namespace rollcall {

struct Installation {
  const Harness& harness;
  Path program;
  Path home;
  bool hooks = false;                         // Whether the file in hand holds the hooks,
  bool servers = false;                       // and whether the MCP servers.
  bool no_mcp = false;                        // The bridge is not wanted among them.
  std::set<std::string_view> trusted_events;  // Those whose present hooks the harness trusts.
  std::string_view script;                    // If the file is one of a plugin's, its text.
  bool managed = false;  // It is for every user, so it names no home and has hooks alone.
};

// What a hook runs, for a shell.
std::string hook_command(const Installation& installation);

// Entries that are there already are updated where they stand.
Status add_entries(Json& settings, const Installation& installation);
// Also drops the lists and objects that held nothing else.
void remove_entries(Json& settings, const Installation& installation);

std::optional<HookPlace> place_of_our_hook(const Json& settings, std::string_view event);
// The programs that rollcall's hooks, status line and server name by their full path.
Words programs_named_in(const Json& settings, const Harness& harness);
bool lists_our_server(const Json& settings, const Harness& harness);
// Whether the status line is another program's, whose command runs ours.
bool has_wrapped_status_line(const Json& settings);

std::string plugin_for(const Installation& installation);
// Whether setup wrote this script, in this release or an earlier one.
bool is_our_plugin(std::string_view text, const Harness& harness);
// The one that it runs, if this is the script that names it.
Words program_of_plugin(std::string_view text);

// Adding and removing in Codex's config.toml, as text, so that its comments and layout survive.
Result<std::string> add_toml_entry(const std::string& text, const Installation& installation);
Result<std::string> remove_toml_entry(const std::string& text);

}  // namespace rollcall
