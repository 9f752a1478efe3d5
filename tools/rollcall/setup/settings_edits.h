// rollcall's entries in a harness's settings: putting them in, and taking them out. No I/O.
#pragma once

#include "core/harness/harness.h"
#include "core/os/spawn.h"

namespace rollcall {

struct Installation {
  const Harness& harness;
  Path program;
  Path home;
  bool hooks = false;    // Whether the file in hand holds the hooks,
  bool servers = false;  // and whether the MCP servers.
};

// Entries that are there already are updated where they stand.
Status add_entries(Json& settings, const Installation& installation);
// Also drops the lists and objects that held nothing else.
void remove_entries(Json& settings, const Installation& installation);

// The same for Codex's config.toml, as text, so that its comments and layout survive.
Result<std::string> add_toml_entry(const std::string& text, const Installation& installation);
Result<std::string> remove_toml_entry(const std::string& text);

}  // namespace rollcall
