// What differs between harnesses: how their hooks speak, and where their settings are.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/json/json.h"
#include "core/os/files.h"

namespace rollcall {

struct HarnessFiles {
  Path folder;  // If it exists, the harness is taken to be installed.
  Path hooks;
  Path servers;  // Where MCP servers are listed: JSON, or TOML if it ends so.
};

struct Adapter {
  std::string_view name;
  std::string_view title;
  std::string_view program;
  bool shares_process = false;  // One process serves all its conversations.

  // The fields of a report that a hook's payload gives: `kind`, `event_type`, `event_data` and so
  // on, with texts untrimmed and paths as sent. Null if there is nothing to report.
  Json (*translate)(const Json& payload) = nullptr;
  // What the hook prints to put `text` before the model.
  Json (*context_output)(const Json& payload, const std::string& text) = nullptr;

  HarnessFiles (*files)(const Path& user_home) = nullptr;
  std::vector<std::string_view> hook_events;
  int hook_timeout = 5;     // In the harness's own unit.
  bool flat_hooks = false;  // Handlers stand directly under their event, not in groups.
  std::string_view hook_suffix;
  bool has_status_line = false;
  bool (*hooks_are_off)(const Json& settings) = nullptr;
  std::string_view left_to_do;
};

std::span<const Adapter> adapters();
// By name or program, in any letter case.
const Adapter* find_adapter(std::string_view name);

Adapter claude_adapter();
Adapter codex_adapter();
Adapter gemini_adapter();
Adapter cursor_adapter();

// The pieces that translations are made of.
namespace translation {

Json start(const std::string& cause);
Json end(const std::string& reason);
Json event(std::string_view type, Json data);
Json prompt(std::string_view text);
Json turn_ended(std::string_view outcome);
// The tool, its call id, its command and its files: never contents, and never output.
Json tool_data(const Json& payload);
Json tool_finished(const Json& payload, bool ok);
Json input_requested(std::string_view reason, const Json& payload);
// For events after which the harness shows a hook's context to the model.
Json taking_messages(Json report);

// Claude Code's vocabulary, which Codex shares.
Json from_claude_style(const Json& payload);
Json hook_specific_output(const Json& payload, const std::string& text);

}  // namespace translation
}  // namespace rollcall
